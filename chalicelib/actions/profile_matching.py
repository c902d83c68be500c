"""The query for the profiles that meet some criteria, for the roster and whatever builds on it."""

import time
from collections.abc import Iterator
from typing import NamedTuple

from psycopg.sql import SQL, Composable, Identifier

from chalicelib.access.viewers import Viewer
from chalicelib.actions import field_matching
from chalicelib.actions.profile_filters import RANGES, ProfileCriteria
from chalicelib.actions.profile_search import search_condition, title_condition
from chalicelib.actions.scope import profiles_in_sight, workspace_in_sight
from chalicelib.analytics.roster.figures import catch_up
from chalicelib.core.errors import Refusal

_PATIENCE_SECONDS = 15  # API Gateway waits for 29.

# These expressions are those of the indexes social_profiles_name and social_profiles_unusual.
NAMED = SQL("""
    select *, coalesce(handle, external_id, '') as sort_name,
        case when sanitized_at is not null then 'erased' when blocked_at is not null then 'blocked'
            when not tracking_enabled then 'untracked' when missing_since is not null then 'missing'
            when pro_enabled then 'pro' end as standing
    from ({in_sight}) p
""")

# The conditions name the profile `p`, its row of roster_figures `f`, and a sorted field `sorted`.
_MATCHING = SQL("select p.*, {keys} from ({named}) p {joins} where {conditions}")
_FIGURES = SQL("join roster_figures f on f.social_profile_id = p.id")
_SORTED_FIELD = SQL("left join ({}) sorted on sorted.social_profile_id = p.id")

# The statistics of these columns tell the planner that this is nearly every profile.
_TRACKED = SQL("blocked_at is null and tracking_enabled and missing_since is null")
# The index social_profiles_unusual is only used if its condition is repeated.
_UNUSUAL = SQL("""
    standing = {} and (sanitized_at is not null or blocked_at is not null or not tracking_enabled
        or missing_since is not null or pro_enabled)
""")


class Sorted(NamedTuple):
    source: Composable  # Its rows have `unknown`, `sort_key` and `sort_id`.
    order: str


def matching_profiles(viewer: Viewer, criteria: ProfileCriteria) -> Composable:
    """A query for the rows of social_profiles that the viewer may see and that match.

    Each has its `url` too. The query needs no parameters, but must be run with some, if only {}.
    """
    return sorted_profiles(viewer, criteria, "handle").source


def sorted_profiles(viewer: Viewer, criteria: ProfileCriteria, sort: str) -> Sorted:
    workspace_id = workspace_in_sight(viewer, criteria.workspace)
    column, descends = sort.removeprefix("-"), sort.startswith("-")
    of_figures = list(_figure_conditions(viewer, criteria, workspace_id, descends))
    conditions = [*_profile_conditions(criteria), *of_figures]
    conditions += field_matching.conditions(viewer, workspace_id, criteria.model_extra or {})
    joins: list[Composable] = []
    if of_figures or column in RANGES.values():
        _catch_up(viewer)
        joins.append(_FIGURES)
    order = "sort_key desc, sort_id desc" if descends else "sort_key, sort_id"
    keys: Composable = SQL("0 as unknown, sort_name as sort_key, p.id as sort_id")
    if column in RANGES.values():
        keys = SQL("0 as unknown, {} as sort_key, f.social_profile_id as sort_id")
        keys = keys.format(_indexed(column, descends))
    elif column != "handle":
        name = column.removeprefix("field.")
        values, filler = field_matching.sort_values(viewer, workspace_id, name, descends)
        joins.append(_SORTED_FIELD.format(values))
        # One direction for all keys lets a page start from a single comparison.
        keys = SQL("(value is null) <> {} as unknown, coalesce(value, {}) as sort_key,")
        keys = keys.format(descends, filler) + SQL(" p.id as sort_id")
        order = f"unknown{' desc' * descends}, {order}"
    query = _MATCHING.format(
        keys=keys,
        named=NAMED.format(in_sight=profiles_in_sight(viewer, criteria.workspace)),
        joins=SQL(" ").join(joins),
        conditions=SQL(" and ").join([SQL("true"), *conditions]),
    )
    # The user's values are quoted into the query, where a percent sign would mark a parameter.
    return Sorted(SQL(query.as_string(viewer.rt.db).replace("%", "%%")), order)


def _profile_conditions(criteria: ProfileCriteria) -> Iterator[Composable]:
    if criteria.platform:
        yield SQL("platform = {}").format(criteria.platform)
    if criteria.state != "erased":
        yield SQL("sanitized_at is null")
    if criteria.state:
        yield _TRACKED if criteria.state == "tracked" else _UNUSUAL.format(criteria.state)


def _figure_conditions(
    viewer: Viewer, criteria: ProfileCriteria, workspace_id: int | None, descends: bool
) -> Iterator[Composable]:
    if criteria.q:
        yield search_condition(viewer.rt, workspace_id, criteria.q)
    if criteria.name:
        yield title_condition(viewer.rt, criteria.name)
    if criteria.country:
        codes = [code.strip() for code in criteria.country.upper().split(",")]
        yield SQL("f.country = any({})").format(codes)
    for column, chosen in (("is_private", criteria.private), ("is_verified", criteria.verified)):
        if chosen is not None:
            yield SQL("f.{}" if chosen else "f.{} is not true").format(Identifier(column))
    for name, column in RANGES.items():
        least, most = getattr(criteria, f"min_{name}"), getattr(criteria, f"max_{name}")
        if least is not None or most is not None:
            # An unknown figure is indexed as infinite, so an open end stops short of that.
            yield SQL("{} between {}::float8 and {}::float8").format(
                _indexed(column, descends),
                str(-1e308 if least is None else least),
                str(1e308 if most is None else most),
            )


def _indexed(column: str, descends: bool) -> Composable:
    last = "-infinity" if descends else "infinity"
    return SQL("coalesce(f.{}, {})").format(Identifier(column), last)


def _catch_up(viewer: Viewer) -> None:
    """A request is refused rather than answered from old figures. The command line waits."""
    deadline = time.monotonic() + _PATIENCE_SECONDS

    def give_up_if_late() -> None:
        if viewer.address and time.monotonic() > deadline:
            message = "Many profiles have changed, and their figures are still being worked out."
            raise Refusal(503, "figures_not_ready", f"{message} Try again shortly.", retry_after=30)

    catch_up(viewer.rt, give_up_if_late)
