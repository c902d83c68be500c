"""The video sync's tasks. Each takes several channels, so that its calls are full."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from datetime import timedelta
from math import ceil

from chalicelib.core.runtime import Runtime
from chalicelib.platforms.youtube.api import quota
from chalicelib.platforms.youtube.api.client import Api, ApiFailure
from chalicelib.platforms.youtube.batches import IDS_PER_CALL, batches
from chalicelib.platforms.youtube.channels.eligibility import video_limits
from chalicelib.platforms.youtube.channels.sync_state import SyncedChannel, load_channels
from chalicelib.platforms.youtube.channels.updates import fetch_channels
from chalicelib.platforms.youtube.feeds.reading import read_feeds, save_feed_state
from chalicelib.platforms.youtube.queues import PRIORITY_VIDEO_QUEUE, VIDEO_QUEUE
from chalicelib.platforms.youtube.videos.playlists import walk_playlists
from chalicelib.platforms.youtube.videos.storing import read_counts, read_details, unknown
from chalicelib.work.alerts import raise_alert
from chalicelib.work.tasks import enqueue

_CHANNELS_PER_TASK = 30
_CHANNELS_PER_FIRST_SYNC = 10

# The rows are locked in the order of the feed poll, which starts in the same minute.
_REQUEST = """
    update youtube_video_syncs set sync_requested_at = %s
    where social_profile_id = any(array(
        select social_profile_id from youtube_video_syncs where social_profile_id = any(%s)
        order by social_profile_id for no key update))
    returning social_profile_id, first_sync_at is null
"""

# A premiere or a live stream has no duration yet, which only videos.list gives reliably.
_UNREAD = """
    select v.video_id, v.removed_at is not null as is_removed,
        v.removed_at is null and (coalesce(v.duration_seconds, 0) = 0
            or (v.details_read_at > %(details_since)s) is not true) as is_outdated
    from syncing_channels(%(limit)s, %(pro_limit)s) c
    join youtube_video_syncs s on s.social_profile_id = c.id, lateral (
        select * from eligible_videos(c.id, c.start_date, c.video_limit)
        union all (
            select * from youtube_videos
            where social_profile_id = c.id and removed_at > %(removed_since)s
              and removed_at < s.sync_requested_at
            order by published_at desc limit c.video_limit)
    ) v
    where c.id = any(%(ids)s) and (v.stats_read_at >= s.sync_requested_at) is not true
"""

_WITHOUT_VIDEOS = """
    select c.external_id from syncing_channels(%(limit)s, %(pro_limit)s) c
    where c.id = any(%(ids)s)
      and not exists (select from eligible_videos(c.id, c.start_date, c.video_limit))
"""

# A request that came in meanwhile stays open for its own task.
_SETTLE = """
    update youtube_video_syncs set
        sync_requested_at = nullif(sync_requested_at, %(sync_requested_at)s),
        last_error = %(refusal)s,
        last_sync_at = case when %(failed)s then last_sync_at else %(now)s end,
        last_failed_on = case when %(failed)s then %(today)s end,
        fail_streak = case when not %(failed)s then 0
            else fail_streak + (last_failed_on is distinct from %(today)s)::integer end
    where social_profile_id = %(id)s
"""


def request_sync(rt: Runtime, profile_ids: Sequence[int], manual: bool = False) -> int:
    """Queue the sync of these channels and return the number of tasks."""
    with rt.db.transaction():
        requested = rt.db.execute(_REQUEST, [rt.now(), list(profile_ids)])
        is_first: dict[int, bool] = dict(requested.fetchall())
        first = batches([i for i in profile_ids if is_first.get(i)], _CHANNELS_PER_FIRST_SYNC)
        later = batches([i for i in profile_ids if is_first.get(i) is False], _CHANNELS_PER_TASK)
        enqueue(
            rt, PRIORITY_VIDEO_QUEUE, "first_video_sync", ({"profile_ids": ids} for ids in first)
        )
        payloads = ({"profile_ids": ids, "walk": manual} for ids in later)
        enqueue(rt, PRIORITY_VIDEO_QUEUE if manual else VIDEO_QUEUE, "sync_videos", payloads)
    return len(first) + len(later)


def first_video_sync(rt: Runtime, profile_ids: list[int]) -> None:
    """Task: take the newest uploads, however old. A large import must not starve duty work."""
    api = Api(rt)
    channels = [c for c in _requested(rt, profile_ids) if not c.first_sync_at]
    if channels and rt.settings.public_url:
        enqueue(rt, VIDEO_QUEUE, "subscribe_channels", [{"profile_ids": profile_ids}])
    while channels:
        # No more at once than the quota can finish: a walk that is cut off has to be paid again.
        units_each = 2 * ceil(max(channel.video_limit for channel in channels) / IDS_PER_CALL)
        size = max(1, (quota.pool_quota(rt, "shared").left - api.reserve) // units_each)
        group = channels[:size]
        # A channel that has just become PRO already has videos to count.
        with _counting_anyway(api, channels):
            walk_playlists(api, group, api.reserve)
            listed = [video_id for channel in group for video_id in channel.listed]
            read_details(api, listed, keep=api.reserve, first_sync=True)
        _read_eligible(api, group)
        _finish(api, group, first_sync=True)
        channels = channels[size:]


def sync_videos(rt: Runtime, profile_ids: list[int], walk: bool) -> None:
    """Task: find new videos, in the playlist with `walk`, and count the eligible ones."""
    api = Api(rt)
    channels = [c for c in _requested(rt, profile_ids) if c.first_sync_at]
    # On resuming, the feeds that were read since the request are not read again.
    unread = [c for c in channels if walk or not _feed_is_read(c)]
    with _counting_anyway(api, channels):
        if walk:
            walk_playlists(api, unread)
        else:
            read_feeds(api, unread)
        new = unknown(rt, [video_id for channel in unread for video_id in channel.listed])
        read_details(api, new, {video_id for channel in unread for video_id in channel.shorts})
    save_feed_state(rt, unread)
    _read_eligible(api, channels)
    _finish(api, channels)


def _requested(rt: Runtime, profile_ids: list[int]) -> list[SyncedChannel]:
    return [channel for channel in load_channels(rt, profile_ids) if channel.sync_requested_at]


@contextmanager
def _counting_anyway(api: Api, channels: list[SyncedChannel]) -> Iterator[None]:
    """If looking for new videos fails, still count the known ones.

    A day's reading cannot be made up later, and counts are paid from another quota bucket.
    """
    try:
        yield
    except (quota.QuotaWait, ApiFailure):
        _read_eligible(api, channels)
        raise


def _feed_is_read(channel: SyncedChannel) -> bool:
    polled_at, requested_at = channel.rss_last_poll_at, channel.sync_requested_at
    return bool(polled_at and requested_at and polled_at > requested_at)


def _read_eligible(api: Api, channels: list[SyncedChannel]) -> None:
    rt, settings = api.rt, api.rt.settings
    values = video_limits(rt) | {
        "ids": [channel.id for channel in channels],
        "details_since": rt.now() - timedelta(days=settings.youtube_details_refresh_days),
        "removed_since": rt.now() - timedelta(days=settings.youtube_removed_recheck_days),
    }
    unread = rt.db.execute(_UNREAD, values).fetchall()
    removed = {video_id for video_id, is_removed, _ in unread if is_removed}
    outdated = [video_id for video_id, _, is_outdated in unread if is_outdated]
    current = [video_id for video_id, _, is_outdated in unread if not is_outdated]
    try:
        # Fresh details are welcome, but not at the cost of duty work.
        read_details(api, outdated, keep=api.reserve if outdated else 0)
    except (quota.QuotaWait, ApiFailure):
        current += outdated
    read_counts(api, current, removed)


def _finish(api: Api, channels: list[SyncedChannel], first_sync: bool = False) -> None:
    rt, ids = api.rt, [channel.id for channel in channels]
    # No videos at all: the channel is either empty, which is fine, or gone.
    without_videos = rt.db.execute(_WITHOUT_VIDEOS, video_limits(rt) | {"ids": ids})
    empty = [channel_id for (channel_id,) in without_videos]
    gone = set(empty) - {channel.id for channel in fetch_channels(api, empty)}
    for channel in channels:
        if channel.external_id in gone:
            channel.refusal = "YouTube does not know the channel."
    when = {"now": rt.now(), "today": rt.today()}
    outcomes = [vars(c) | when | {"failed": c.refusal is not None} for c in channels]
    outcomes.sort(key=lambda outcome: outcome["id"])  # One lock order prevents deadlocks.
    with rt.db.transaction():
        rt.db.cursor().executemany(_SETTLE, outcomes)
        if first_sync:
            rt.db.execute(
                "update youtube_video_syncs set first_sync_at = last_sync_at"
                " where social_profile_id = any(%s) and last_error is null"
                " and sync_requested_at is null",  # A newer request may have raised the limit.
                [ids],
            )
        _switch_off_failing(rt, ids)


def _switch_off_failing(rt: Runtime, profile_ids: list[int]) -> None:
    failing = rt.db.execute(
        "update youtube_video_syncs set auto_sync_enabled = false"
        " where social_profile_id = any(%s) and fail_streak >= %s"
        " returning social_profile_id, fail_streak, last_error",
        [profile_ids, rt.settings.youtube_max_fail_streak],
    )
    for profile_id, days, error in failing.fetchall():
        message = f"The video sync of profile {profile_id} is off after {days} bad days: {error}"
        raise_alert(rt, f"youtube-sync:{profile_id}", "warning", message)
