"""Spends spare YouTube quota on channels from the coming days' buckets."""

from chalicelib.core.runtime import Runtime
from chalicelib.planning import bonus
from chalicelib.planning.youtube import HAS_ID
from chalicelib.platforms.youtube.api import quota
from chalicelib.platforms.youtube.api.keys import youtube_is_off
from chalicelib.platforms.youtube.api.reserve import spare_units
from chalicelib.platforms.youtube.batches import IDS_PER_CALL, batches
from chalicelib.platforms.youtube.queues import CHANNEL_QUEUE, PRIORITY_CHANNEL_QUEUE
from chalicelib.work.run import Run
from chalicelib.work.tasks import enqueue

_RECHECK_EVERY = 100  # Channels.

# An import's task does not say how many channels it holds, and counts as one.
_CHANNELS = "coalesce(jsonb_array_length(payload -> 'profile_ids'), 1)"
_WAITING = f"""
    select coalesce(sum({_CHANNELS}) filter (where queue = '{PRIORITY_CHANNEL_QUEUE}'), 0),
        coalesce(sum({_CHANNELS}) filter (where queue = '{CHANNEL_QUEUE}'), 0)
    from tasks where status <> 'dead'
"""

_NOT_DUTY = f"""{HAS_ID} and not p.pro_enabled and not exists (
    select from youtube_channel_updates where social_profile_id = p.id and date = %(today)s)"""


def queue_bonus(run: Run, dry_run: bool) -> None:
    rt = run.rt
    if youtube_is_off(run):
        return
    if reason := bonus.obstacle(rt, *rt.database.fetch(_WAITING, {})):
        run.console.result(f"No bonus updates: {reason}.")
        return
    queued = promised = 0
    for chunk in batches(bonus.candidates(rt, "youtube", _NOT_DUTY), _RECHECK_EVERY):
        if not (calls := _affordable_calls(rt, promised)):
            run.console.note("The rest of YouTube's quota is kept for duty work.")
            break
        chosen = chunk[: calls * IDS_PER_CALL]
        if not dry_run:
            chosen = _queue(rt, chosen)
        queued += len(chosen)
        promised += len(batches(chosen))
    run.counts["queued"] = queued
    verb = "Would queue" if dry_run else "Queued"
    run.console.result(f"{verb} {queued} YouTube bonus updates.")


def _affordable_calls(rt: Runtime, promised: int) -> int:
    """`promised` is what this run's tasks will cost: the ledger knows it only once they run."""
    limit, left = quota.pool_quota(rt, "shared")
    floor = limit * rt.settings.bonus_scraping_min_quota_percent // 100
    return max(0, min(left - floor, spare_units(rt)) - promised)


def _queue(rt: Runtime, profile_ids: list[int]) -> list[int]:
    with rt.db.transaction():
        claimed = bonus.claim(rt, profile_ids)
        payloads = ({"profile_ids": batch, "optional": True} for batch in batches(claimed))
        enqueue(rt, CHANNEL_QUEUE, "update_channels", payloads)
    return claimed
