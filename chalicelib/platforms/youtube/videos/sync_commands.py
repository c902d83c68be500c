"""The commands that start, stop and feed the video sync."""

from chalicelib.access.tokens import COMMAND_LINE_USER
from chalicelib.core.database import scalar
from chalicelib.platforms.youtube.api.client import Api
from chalicelib.platforms.youtube.api.keys import youtube_is_off
from chalicelib.platforms.youtube.batches import batches
from chalicelib.platforms.youtube.channels import switches
from chalicelib.platforms.youtube.channels.eligibility import check_channel
from chalicelib.platforms.youtube.channels.sync_state import SyncedChannel, load_channels
from chalicelib.platforms.youtube.feeds.reading import read_feeds, save_feed_state
from chalicelib.platforms.youtube.queues import PRIORITY_VIDEO_QUEUE
from chalicelib.platforms.youtube.videos.storing import unknown
from chalicelib.platforms.youtube.videos.sync import request_sync
from chalicelib.work.run import Run
from chalicelib.work.tasks import enqueue

_FEEDS_AT_ONCE = 100
_SECONDS_FOR_THEM = 240

# A failure counts as a turn, or channels that always fail would hold the first places.
_NEXT_IN_TURN = """
    select c.id from syncing_channel_ids() c
    join youtube_video_syncs s on s.social_profile_id = c.id where c.id = coalesce(%s, c.id)
    order by greatest(s.last_sync_at, s.last_failed_on) nulls first, c.id limit %s
"""

_MARK_RUN = """
    insert into youtube_video_sync_runs as run values (%s, %s, %s, %s)
    on conflict (date) do update
    set channels = excluded.channels, tasks = excluded.tasks, ran_at = excluded.ran_at
"""


def enable_sync(run: Run, profile_id: int, pro: bool) -> None:
    rt = run.rt
    check_channel(rt, profile_id, tracked=True)
    with rt.db.transaction():
        request_sync(rt, switches.enable_sync(rt, [profile_id], COMMAND_LINE_USER, pro))
    is_pro = scalar(rt.db, "select pro_enabled from social_profiles where id = %s", [profile_id])
    run.console.result(f"Profile {profile_id} syncs its videos{' as PRO' if is_pro else ''}.")
    youtube_is_off(run)


def disable_sync(run: Run, profile_id: int) -> None:
    check_channel(run.rt, profile_id)
    switches.disable_sync(run.rt, profile_id)
    run.console.result(f"Profile {profile_id} no longer syncs its videos and is not PRO.")


def sync_video_stats(run: Run, profile_id: int | None, max_profiles: int | None) -> None:
    rt = run.rt
    if youtube_is_off(run):
        return
    check_channel(rt, profile_id, tracked=True, syncing=True)
    limit = rt.settings.youtube_max_profiles_per_run if max_profiles is None else max_profiles
    ids = [channel for (channel,) in rt.db.execute(_NEXT_IN_TURN, [profile_id, limit or None])]
    with rt.db.transaction():
        tasks = request_sync(rt, ids, manual=profile_id is not None)
        if profile_id is None:  # One channel's sync must not hide that the day's did not run.
            rt.db.execute(_MARK_RUN, [rt.today(), len(ids), tasks, rt.now()])
    run.counts.update(channels=len(ids), tasks=tasks)
    run.console.result(f"Queued the video sync of {len(ids)} channels in {tasks} tasks.")


def poll_rss_feeds(run: Run, batch_size: int | None, profile_id: int | None) -> None:
    rt, counts = run.rt, run.counts
    if youtube_is_off(run):
        return
    check_channel(rt, profile_id, tracked=True, syncing=True)
    left = max(0, (batch_size or rt.settings.youtube_rss_batch_size) - counts["polled"])
    channels = load_channels(rt, None if profile_id is None else [profile_id], at_most=left)
    with run.console.progress("Polling", len(channels)) as advance:
        while channels:
            run.pause_if_out_of_time()
            chunk, channels = channels[:_FEEDS_AT_ONCE], channels[_FEEDS_AT_ONCE:]
            _poll(run, chunk)
            advance(len(chunk))
    run.console.result(
        f"Polled {counts['polled']} feeds: {counts['new']} new videos, {counts['failed']} failed."
    )


def _poll(run: Run, channels: list[SyncedChannel]) -> None:
    rt, started = run.rt, run.rt.now()
    read_feeds(Api(rt, _SECONDS_FOR_THEM), channels)
    # A first sync that is still to come fetches them anyway.
    listed = [video for channel in channels if channel.first_sync_at for video in channel.listed]
    new = unknown(rt, list(dict.fromkeys(listed)))
    shorts = {video_id for channel in channels for video_id in channel.shorts}
    payloads = [{"video_ids": ids, "shorts": sorted(shorts & set(ids))} for ids in batches(new)]
    with rt.db.transaction():
        enqueue(rt, PRIORITY_VIDEO_QUEUE, "fetch_videos", payloads)
        save_feed_state(rt, channels)
    failed = sum(channel.feed_failed for channel in channels)
    polled = sum(c.rss_last_poll_at is not None and c.rss_last_poll_at >= started for c in channels)
    run.counts.update(polled=polled, new=len(new), failed=failed)
