"""Finds events by comparing each profile with how it was last seen. Collectors pay nothing."""

from collections.abc import Iterable, Iterator
from datetime import datetime

from psycopg.types.json import Jsonb

from chalicelib.analytics.events import rules
from chalicelib.analytics.events.rules import News, Reading, Standing
from chalicelib.core.database import scalar
from chalicelib.core.runtime import Runtime
from chalicelib.work.run import Run

# The name and the privacy change only with a reading.
_CHANGED = """
    select array(select id from present_standings() present
        left join event_baselines seen on seen.social_profile_id = present.id
        where (present.read_at, present.is_missing, present.has_lost_handle, present.handle)
            is distinct from (seen.read_at, seen.is_missing, seen.has_lost_handle, seen.handle)
        order by id)
"""

# An erasure or a merge ends first, or else waits and takes the new events along.
_HOLD = """
    select tracking_enabled and is_visible(p) from social_profiles p where id = %s for key share
"""

_PRESENT = """
    select read_at, is_private, is_missing, has_lost_handle, handle, title
    from present_standings() where id = %s
"""

_SEEN = """
    delete from event_baselines where social_profile_id = %s
    returning read_at, is_private, is_missing, has_lost_handle, handle, title
"""

_REMEMBER = "insert into event_baselines values (%s, %s, %s, %s, %s, %s, %s)"

_READINGS = """
    select date, taken_at, followers_count::bigint,
        coalesce(rounding_step(platform, 'followers_count', followers_count), 0),
        reading_source(collector_client_id, taken_at) = 'history_file'
    from social_profiles p, lateral (
        select * from social_profile_daily_metrics
        where social_profile_id = p.id and followers_count is not null and taken_at <= %s
        order by date desc limit %s) newest
    where p.id = %s order by date
"""

_REACHED_BEFORE = """
    select exists (select from social_profile_daily_metrics
        where social_profile_id = %s and taken_at < %s and followers_count >= %s)
"""

# An event of a voided reading must not keep the true one from being told.
_DELETE_VOIDED = """
    delete from events
    where social_profile_id = %s and kind = %s and key = %s and is_voided(events)
"""

_RAISE = """
    insert into events (social_profile_id, kind, key, occurred_at, summary, details, raised_at)
    values (%s, %s, %s, %s, %s, %s, %s) on conflict do nothing
"""


def detect_changes(run: Run) -> None:
    """What is left when time runs out is still a change at the next run."""
    rt = run.rt
    for profile_id in scalar(rt.db, _CHANGED):
        if run.out_of_time:
            return
        with rt.db.transaction():
            run.counts["events"] += raise_events(rt, profile_id, _news_of(rt, profile_id))


def raise_events(rt: Runtime, profile_id: int, found: Iterable[News]) -> int:
    """Call in a transaction. Returns how many were new. A profile that is not tracked has none."""
    is_tracked = scalar(rt.db, _HOLD, [profile_id])
    if is_tracked is None:
        return 0
    raised = 0
    for kind, key, occurred_at, summary, details in found:
        if is_tracked:
            rt.db.execute(_DELETE_VOIDED, [profile_id, kind, key])
            row = [profile_id, kind, key, occurred_at, summary, Jsonb(details), rt.now()]
            raised += rt.db.execute(_RAISE, row).rowcount
    return raised


def _news_of(rt: Runtime, profile_id: int) -> Iterator[News]:
    new = Standing(*rt.db.execute(_PRESENT, [profile_id]).fetchone() or ())
    old = Standing(*rt.db.execute(_SEEN, [profile_id]).fetchone() or ())
    if old.is_missing and new.read_at == old.read_at:
        # An admin's new handle ends the mark, but only a reading shows that the profile is back.
        new = new._replace(is_missing=True)
    # A reading that lacks a detail does not say that it has changed.
    is_private = old.is_private if new.is_private is None else new.is_private
    new = new._replace(is_private=is_private, title=new.title or old.title)
    rt.db.execute(_REMEMBER, [profile_id, *new])
    yield from rules.standing_news(old, new, rt.now())
    if new.read_at != old.read_at:
        yield from _count_news(rt, profile_id, old.read_at, new.read_at)


def _count_news(
    rt: Runtime, profile_id: int, after: datetime | None, until: datetime | None
) -> Iterator[News]:
    rows = rt.db.execute(_READINGS, [until, 2 * rules.USUAL_READINGS, profile_id])
    readings = [Reading(*row) for row in rows]
    for place, reading in enumerate(readings):
        if after is None or reading.taken_at > after:
            for news in rules.count_news(readings[: place + 1], rt.settings):
                is_regained = news.kind == "milestone" and scalar(
                    rt.db, _REACHED_BEFORE, [profile_id, reading.taken_at, int(news.key)]
                )
                if not is_regained:
                    yield news
