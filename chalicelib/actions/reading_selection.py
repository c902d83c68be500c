"""How an admin chooses readings, and what is said about a change to them."""

from datetime import date, datetime
from typing import Literal
from uuid import UUID

from pydantic import Field

from chalicelib.access.viewers import Viewer
from chalicelib.actions.models import Done, Id
from chalicelib.actions.profiles import find_profile
from chalicelib.core.errors import PostboxError, UsageError
from chalicelib.core.fields import Model, ShortText
from chalicelib.core.plurals import counted
from chalicelib.core.refusals import NotFound
from chalicelib.profiles.columns import Platform
from chalicelib.profiles.voiding import Affected, Selection

# The `details` of a list of stored or set-aside readings.
WITH_SOURCE = """
    select page.*, profile.*, social_profile_id as profile_id, collector_client_id as collector_id,
        reading_source(collector_client_id, taken_at) as source,
        (select name from collector_clients where id = collector_client_id) as collector
    from page, lateral (
        select platform, title, coalesce(handle, lost_handle, external_id) as handle
        from social_profiles where id = social_profile_id offset 0) profile
"""

_COLLECTORS = """
    select id from collector_clients where lower(%(text)s) in (id::text, lower(name))
    order by created_at
"""


class ReadingSelection(Model):
    profile_id: Id | None = None
    collector: ShortText | None = Field(None, description="A collector's name or id.")
    since: date | None = Field(None, description="The first day (UTC).")
    until: date | None = Field(None, description="The last day.")


class ReadingChange(ReadingSelection):
    dry_run: bool = Field(False, description="Only count the readings that would change.")
    expected: int | None = Field(
        None, ge=0, description="Change nothing unless this many would, as a dry run said."
    )


class SourcedReading(Model):
    profile_id: int
    platform: Platform
    handle: str | None
    title: str | None
    date: date
    taken_at: datetime
    followers_count: int | None
    following_count: int | None
    post_count: int | None
    video_count: int | None
    view_count: int | None
    source: Literal["collector", "platform_api", "history_file"]
    collector_id: UUID | None
    collector: str | None


class ReadingsChanged(Done):
    readings: int
    profiles: int
    first_day: date | None
    last_day: date | None


def resolve(viewer: Viewer, chosen: ReadingSelection) -> Selection:
    if chosen.since and chosen.until and chosen.since > chosen.until:
        raise UsageError(f"The days are reversed: from {chosen.since} to {chosen.until}.")
    if chosen.profile_id:
        find_profile(viewer, chosen.profile_id)
    collector_id = _collector_id(viewer, chosen.collector) if chosen.collector else None
    return Selection(chosen.profile_id, collector_id, chosen.since, chosen.until)


def resolve_narrow(viewer: Viewer, chosen: ReadingSelection) -> Selection:
    """For changes, where a forgotten option must not choose every reading."""
    if not (chosen.profile_id or chosen.collector):
        raise UsageError("Choose the readings by a profile or by a collector.")
    return resolve(viewer, chosen)


def _collector_id(viewer: Viewer, text: str) -> UUID:
    ids: list[UUID] = [id for (id,) in viewer.rt.db.execute(_COLLECTORS, {"text": text})]
    if not ids:
        raise NotFound("collector")
    if len(ids) > 1:
        choices = ", ".join(map(str, ids))
        raise UsageError(
            f"Several collectors have this name. Give one id, oldest first: {choices}."
        )
    return ids[0]


def require_as_seen(change: ReadingChange, affected: Affected) -> None:
    """Call inside the change's transaction, which the refusal undoes."""
    if change.expected not in (None, affected.readings):
        raise PostboxError(
            f"This would now change {counted(affected.readings, 'reading')}, not"
            f" {change.expected:,}. Nothing was changed: look again."
        )


def outcome(verb: str, affected: Affected, *remarks: str) -> ReadingsChanged:
    """`verb` starts the sentence, as in "Voided" or "Would void"."""
    readings, profiles, first, last = affected
    days = f"on {first}" if first == last else f"from {first} to {last}"
    what = f"{counted(readings, 'reading')} of {counted(profiles, 'profile')}, {days}"
    sentences = [f"{verb} {what if readings else 'no reading'}.", *filter(None, remarks)]
    return ReadingsChanged(message=" ".join(sentences), **affected._asdict())
