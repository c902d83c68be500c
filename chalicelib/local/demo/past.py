"""Gives the demo its ninety days: profiles, readings, videos and the tokens' usage."""

import random
from collections.abc import Iterable, Sequence
from datetime import datetime, timedelta
from typing import Any

from chalicelib.access.tokens import COMMAND_LINE_USER
from chalicelib.core.database import scalar
from chalicelib.core.runtime import Runtime
from chalicelib.local.demo import creators
from chalicelib.local.youtube.world import Channel, World
from chalicelib.platforms.youtube.channels.switches import enable_sync
from chalicelib.platforms.youtube.related.search import request_related
from chalicelib.profiles.workspaces import ensure_workspace

DAYS = 90
VIDEO_DAYS = 30
INSTAGRAM_NAMES = creators.NAMES[:260]
CHANNEL_NAMES = creators.NAMES[260:290]
SPARE_NAMES = creators.NAMES[290:]
WORKSPACES = ("Food and travel", "Music and sport", "Prospects")

_READINGS = "social_profile_daily_metrics (social_profile_id, date, taken_at, followers_count, {})"

_USAGE = """
    insert into api_token_usage_logs
    select id, hour, (300 + 120 * random()) * (1.3 + sin((extract(hour from hour) - 8) / 3.82))
    from personal_access_tokens, generate_series(
        date_trunc('hour', %(now)s) - interval '30 days', %(now)s, '1 hour') hour
    where collector_client_id is not null
"""


def invent(rt: Runtime, world: World) -> None:
    with rt.db.transaction():
        for name in INSTAGRAM_NAMES:
            _add_instagram_profile(rt, creators.handle_of(name))
        first_day = rt.today() - timedelta(days=VIDEO_DAYS)
        rt.db.execute("select ensure_video_reading_months(%s, %s)", [first_day, rt.today()])
        channels = [_add_channel(rt, world, creators.handle_of(name)) for name in CHANNEL_NAMES]
        enable_sync(rt, channels[:6], COMMAND_LINE_USER, pro=True)
        enable_sync(rt, channels[6:], COMMAND_LINE_USER)
        rt.db.execute(
            "update youtube_video_syncs set first_sync_at = %s, video_tracking_start_date = %s",
            [rt.now(), first_day],
        )
        request_related(rt, channels)
        rt.db.execute(_USAGE, {"now": rt.now()})
    rt.db.execute("analyze")


def _copy(rt: Runtime, table: str, rows: Iterable[Sequence[Any]]) -> None:
    with rt.db.cursor().copy(f"copy {table} from stdin") as copy:
        for row in rows:
            copy.write_row(row)


def _reading_times(rt: Runtime, seed: str) -> list[datetime]:
    """Up to yesterday. One profile in three has a week without readings."""
    chance = random.Random(seed)
    gap = chance.randint(35, DAYS - 15) if chance.random() < 1 / 3 else DAYS + 1
    return [rt.now() - timedelta(days=n) for n in range(DAYS, 0, -1) if not gap <= n < gap + 7]


def _add_profile(
    rt: Runtime, platform: str, handle: str, read_at: datetime, external_id: str | None = None
) -> int:
    created_at = rt.now() - timedelta(days=DAYS)
    profile_id: int = scalar(
        rt.db,
        "insert into social_profiles (platform, handle, external_id, title, created_at,"
        " last_scraped_at) values (%s, %s, %s, %s, %s, %s) returning id",
        [platform, handle, external_id, creators.title_of(handle), created_at, read_at],
    )
    rt.db.execute(
        "insert into watchers (workspace_id, social_profile_id, created_at) values (%s, %s, %s)",
        [ensure_workspace(rt, WORKSPACES[profile_id // 3 % 2]), profile_id, created_at],
    )
    return profile_id


def _add_instagram_profile(rt: Runtime, handle: str) -> None:
    # Today's work is half done, so that today's boards differ from yesterday's.
    times = _reading_times(rt, handle) + [rt.now()] * (len(handle) % 2)
    profile_id = _add_profile(rt, "instagram", handle, times[-1])
    counts = ("followers_count", "following_count", "post_count")
    rows = (
        (profile_id, time.date(), time, *map(creators.instagram_result(handle, time).get, counts))
        for time in times
    )
    _copy(rt, _READINGS.format("following_count, post_count"), rows)


def _add_channel(rt: Runtime, world: World, handle: str) -> int:
    channel = world.add_lively_channel(handle=handle, title=creators.title_of(handle))
    times = _reading_times(rt, handle)
    profile_id = _add_profile(rt, "youtube", handle, times[-1], channel.id)
    chance = random.Random(handle)
    usual_hour = chance.randint(8, 20)
    for video in channel.videos[1:]:
        hour = usual_hour + chance.choice((-1, 0, 0, 0, 1, 3))
        video.published_at = video.published_at.replace(hour=hour) - timedelta(days=1)

    def reading(time: datetime) -> tuple[Any, ...]:
        videos = [video for video in channel.videos if video.published_at <= time]
        views = sum(video.views(time) for video in videos)
        return profile_id, time.date(), time, channel.subscribers_at(time), len(videos), views

    _copy(rt, _READINGS.format("video_count, view_count"), map(reading, times))
    _add_videos(rt, profile_id, channel)
    return profile_id


def _add_videos(rt: Runtime, profile_id: int, channel: Channel) -> None:
    times = [rt.now() - timedelta(days=age) for age in range(VIDEO_DAYS, 0, -1)]
    readings = []
    for video in channel.videos:
        chance = random.Random(video.id)
        shares = (1, chance.uniform(0.01, 0.06), chance.uniform(0.001, 0.004))
        counts = {time: [int(video.views(time) * share) for share in shares] for time in times}
        key = scalar(
            rt.db,
            "insert into youtube_videos (social_profile_id, video_id, title, published_at,"
            " created_at, details_read_at, stats_read_at, duration_seconds, is_vertical,"
            " view_count, like_count, comment_count, taken_by_first_sync)"
            " values (%s, %s, %s, %s, %s, %s, %s, %s, %s, %s, %s, %s, true) returning id",
            [
                *(profile_id, video.id, video.title, video.published_at, video.published_at),
                *(times[-1], times[-1], video.seconds, video.vertical, *counts[times[-1]]),
            ],
        )
        readings += [
            (key, time.date(), *counts[time])
            for time in times
            if video.published_at <= time and chance.random() > 0.02
        ]
    columns = "youtube_video_id, date, view_count, like_count, comment_count"
    _copy(rt, f"youtube_video_daily_metrics ({columns})", readings)
