"""Bonus scrapes: spare capacity reads profiles ahead of their turn."""

from chalicelib.core.database import lock_until_commit, scalar
from chalicelib.core.plurals import counted
from chalicelib.core.runtime import Runtime
from chalicelib.planning import rotation
from chalicelib.planning.priority import priority_ids
from chalicelib.platforms.interface import NoSpareCapacity, Reads
from chalicelib.platforms.registry import PLATFORMS
from chalicelib.work.run import Run

# The nearest bucket first, then the most followers. Whatever is duty today is left out.
# Followers are looked up only for the buckets that fit into the room.
_CANDIDATES = """
    with nearest as (
        select (profile).id, days_until_turn(profile, %(bucket)s, %(rotation_days)s) as days
        from {standing}(%(day_start)s)
        where is_plannable(profile) and is_unread_since(profile, %(day_start)s)
          and (profile).missing_since is null and not tried and not read_daily
          and (profile).id not in (select unnest(%(priority_ids)s::bigint[]))
          and not is_due(profile, %(day_start)s, %(bucket)s, %(rotation_days)s, %(missing_days)s)
          and not exists (
            select from bonus_scrapes where date = %(today)s and social_profile_id = (profile).id)
        order by days fetch first (%(room)s) rows with ties)
    select id from nearest
    order by days, (select followers_count from newest_reading(nearest.id)) desc nulls last, id
    limit %(room)s
"""

_COUNT_AGAINST_CAP = """
    insert into bonus_scrapes select %s, unnest(%s::bigint[])
    on conflict do nothing returning social_profile_id
"""


def queue_bonus(run: Run, platform: str, dry_run: bool) -> None:
    rt = run.rt
    reads = PLATFORMS[platform].reads(rt)
    if reason := reads.why_off():
        run.console.result(reason)
        return
    if reason := _obstacle(rt, reads):
        run.console.result(f"No bonus {reads.unit}: {reason}.")
        return
    queued = 0
    try:
        for batch in reads.bonus_batches(_candidates(rt, platform)):
            queued += len(batch) if dry_run else _queue(rt, reads, batch)
    except NoSpareCapacity as shortage:
        run.console.note(str(shortage))
    run.counts["queued"] = queued
    verb = "Would queue" if dry_run else "Queued"
    noun = f"{PLATFORMS[platform].label} bonus {reads.unit.removesuffix('s')}"
    run.console.result(f"{verb} {counted(queued, noun)}.")


def count_against_cap(rt: Runtime, profile_ids: list[int]) -> list[int]:
    """Return those that fit under today's cap. Call it in the transaction that queues them."""
    lock_until_commit(rt.db, "bonus cap")
    counted = rt.db.execute(_COUNT_AGAINST_CAP, [rt.today(), profile_ids[: _room_today(rt)]])
    return [profile_id for (profile_id,) in counted]


def _obstacle(rt: Runtime, reads: Reads) -> str | None:
    """Why no bonus work may be queued now, if anything stands against it."""
    settings = rt.settings
    if not settings.bonus_scraping_enabled:
        return "BONUS_SCRAPING_ENABLED is off"
    if rt.now().hour < settings.bonus_scraping_min_hour_utc:
        return f"it is before {settings.bonus_scraping_min_hour_utc:02}:00 UTC"
    priority_waiting, others_waiting = reads.backlog()
    if (
        priority_waiting >= settings.bonus_scraping_idle_threshold_priority
        or others_waiting >= settings.bonus_scraping_idle_threshold_lowprio
    ):
        return f"{priority_waiting:,} priority and {counted(others_waiting, 'other profile')} wait"
    if not _room_today(rt):
        return f"today's cap of {settings.bonus_scraping_max_daily_jobs} is reached"
    return None


def _room_today(rt: Runtime) -> int:
    used = scalar(rt.db, "select count(*) from bonus_scrapes where date = %s", [rt.today()])
    return max(0, rt.settings.bonus_scraping_max_daily_jobs - int(used))


def _candidates(rt: Runtime, platform: str) -> list[int]:
    priority = priority_ids(rt, platform)
    query = rotation.with_standing(rt, platform, _CANDIDATES)
    rows = rotation.select(rt, platform, query, priority_ids=priority, room=_room_today(rt))
    return [profile_id for (profile_id,) in rows]


def _queue(rt: Runtime, reads: Reads, profile_ids: list[int]) -> int:
    with rt.db.transaction():
        counted = count_against_cap(rt, profile_ids)
        reads.queue_bonus(counted)
    return len(counted)
