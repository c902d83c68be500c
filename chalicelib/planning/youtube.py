"""Queues the day's channel updates. It runs hourly, and a rerun adds only what is new."""

from chalicelib.planning import rotation
from chalicelib.planning.priority import priority_ids
from chalicelib.platforms.youtube.api.keys import youtube_is_off
from chalicelib.platforms.youtube.batches import batches
from chalicelib.platforms.youtube.queues import CHANNEL_QUEUE, PRIORITY_CHANNEL_QUEUE
from chalicelib.profiles.columns import PLANNABLE
from chalicelib.work.run import Run
from chalicelib.work.tasks import enqueue

HAS_ID = "p.external_id is not null"

# Read every day, and first. Needs `priority_ids`.
_PRIORITY = f"(p.pro_enabled and p.missing_since is null or {rotation.IS_PRIORITY})"

# Once a day, so that a channel that is gone costs one try. Only an outage earns another.
_WANTED = f"""
    select p.id, {_PRIORITY} as is_priority
    from social_profiles p
    left join youtube_channel_updates planned on planned.social_profile_id = p.id
    where p.platform = 'youtube' and {HAS_ID}
      and {PLANNABLE} and {rotation.UNREAD_TODAY}
      and ({_PRIORITY} or {rotation.DUE})
      and (planned.date = %(today)s and planned.outcome <> 'unavailable') is not true
    order by p.last_scraped_at nulls first, p.id
"""

_NOTE_PLANNED = """
    insert into youtube_channel_updates (social_profile_id, date) select unnest(%s::bigint[]), %s
    on conflict (social_profile_id) do update set date = excluded.date, outcome = 'queued'
"""


def queue_daily(run: Run, dry_run: bool) -> None:
    rt = run.rt
    if youtube_is_off(run):
        return
    values = rotation.parameters(rt, "youtube")
    values["priority_ids"] = priority_ids(rt, "youtube")
    wanted = rt.db.execute(_WANTED, values).fetchall()
    priority = [profile_id for profile_id, is_priority in wanted if is_priority]
    regular = [profile_id for profile_id, is_priority in wanted if not is_priority]
    if not dry_run:
        with rt.db.transaction():
            rt.db.execute(_NOTE_PLANNED, [priority + regular, values["today"]])
            for queue, ids in ((PRIORITY_CHANNEL_QUEUE, priority), (CHANNEL_QUEUE, regular)):
                enqueue(rt, queue, "update_channels", ({"profile_ids": b} for b in batches(ids)))
    run.counts.update(queued=len(wanted), priority=len(priority))
    verb = "Would queue" if dry_run else "Queued"
    run.console.result(f"{verb} {len(wanted)} YouTube channels, {len(priority)} with priority.")
