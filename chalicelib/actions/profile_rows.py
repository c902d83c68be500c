"""Readings, videos and posts, by the profiles that they belong to and by their day."""

from datetime import date

from psycopg.sql import SQL, Composable, Identifier
from pydantic import Field

from chalicelib.access.viewers import Viewer
from chalicelib.actions.models import Id
from chalicelib.actions.profile_filters import ProfileCriteria
from chalicelib.actions.profile_matching import matching_profiles
from chalicelib.core.errors import UsageError

_ALL = SQL("select social_profile_id as profile_id, * from {table} where {in_period}")
# Profile by profile: a merge join would walk through all the other workspaces' rows.
_OWNED = SQL("""
    select p.id as profile_id, owned.* from ({profiles}) p, lateral (
        select * from {table} where social_profile_id = p.id and {in_period} offset 0) owned
""")


class RowFilter(ProfileCriteria):
    profile_id: Id | None = None
    since: date | None = Field(None, description="The first day (UTC) of reading or publishing.")
    until: date | None = Field(None, description="The last day.")


def matching_rows(viewer: Viewer, table: str, time_column: str, filters: RowFilter) -> Composable:
    """A query for the rows of `table` in the period whose profile, `profile_id`, matches."""
    since, until = filters.since, filters.until
    if since and until and since > until:
        raise UsageError(f"The period is reversed: it starts on {since} and ends on {until}.")
    limits: list[Composable] = [SQL("true")]
    if since:
        limits.append(SQL("{} >= {}").format(Identifier(time_column), since))
    if until:
        limits.append(SQL("{} < {} + 1").format(Identifier(time_column), until))
    parts = {"table": Identifier(table), "in_period": SQL(" and ").join(limits)}
    if viewer.is_admin and viewer.workspace_id is None and not filters.criteria():
        return _ALL.format(**parts)
    return _OWNED.format(profiles=matching_profiles(viewer, filters), **parts)
