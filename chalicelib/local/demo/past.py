"""Gives the demo its ninety days, by running Postbox's own code with the clock set back."""

import io
import random
from collections import Counter
from collections.abc import Iterator
from contextlib import closing
from datetime import datetime, timedelta

from psycopg.types.json import Jsonb

from chalicelib.access.guard import Caller
from chalicelib.access.tokens import COMMAND_LINE_USER
from chalicelib.analytics.events.detection import detect_changes
from chalicelib.collectors.jobs import Priority, queue_profiles
from chalicelib.core.clock import system_clock
from chalicelib.core.console import Console
from chalicelib.core.runtime import Runtime
from chalicelib.imports.backfill import import_history
from chalicelib.imports.history import Reading
from chalicelib.local.demo import creators, stories
from chalicelib.local.demo.collectors import result_of
from chalicelib.local.instagram import accounts
from chalicelib.local.youtube.resources import stats_resource
from chalicelib.local.youtube.world import Channel, World
from chalicelib.platforms.instagram.api.reader import read_waiting_jobs
from chalicelib.platforms.links import Link
from chalicelib.platforms.youtube.api.client import Api
from chalicelib.platforms.youtube.api.resources import VideoCounts
from chalicelib.platforms.youtube.channels.switches import enable_sync
from chalicelib.platforms.youtube.channels.updates import fetch_channels, store_channels
from chalicelib.platforms.youtube.related.search import request_related
from chalicelib.platforms.youtube.videos.storing import read_details, store_counts
from chalicelib.platforms.youtube.videos.sync import request_sync
from chalicelib.work import claims
from chalicelib.work.run import Run

DAYS = 90
VIDEO_DAYS = 30
USAGE_DAYS = 7
WORKSPACES = ("Food and travel", "Music and sport", "Prospects")


class DemoClock:
    """The stand-ins follow it too, so that they answer with the figures of the day."""

    def __init__(self) -> None:
        self.set_back = timedelta()

    def __call__(self) -> datetime:
        return system_clock() - self.set_back


def invent(today: Runtime, clock: DemoClock, world: World, collector_tokens: list[str]) -> None:
    channels = [_add_channel(world, handle) for handle in creators.CHANNEL_HANDLES]
    rt = Runtime(today.settings, clock)
    with closing(rt.database):
        rt.db.execute("set synchronous_commit = off")  # The demo's data ends with its process.
        _import_readings(rt, clock, channels)
        _read_day_by_day(rt, clock)
        _read_channels(rt, clock, channels)
        _send_requests(rt, clock, collector_tokens)
        _read_instagram(rt, clock)
        rt.db.execute("analyze")


def _add_channel(world: World, handle: str) -> Channel:
    channel = world.add_lively_channel(handle=handle, title=accounts.name_of(handle))
    chance = random.Random(handle)
    usual_hour = chance.randint(8, 20)
    for video in channel.videos[1:]:
        hour = usual_hour + chance.choice((-1, 0, 0, 0, 1, 3))
        video.published_at = video.published_at.replace(hour=hour) - timedelta(days=1)
    return channel


def _import_readings(rt: Runtime, clock: DemoClock, channels: list[Channel]) -> None:
    histories = [_instagram_history(handle) for handle in creators.INSTAGRAM_HANDLES]
    histories += [_channel_history(channel) for channel in channels]
    clock.set_back = timedelta(days=DAYS)
    for workspace, share in ((WORKSPACES[0], histories[::2]), (WORKSPACES[1], histories[1::2])):
        readings = (reading for history in share for reading in history)
        import_history(rt, readings, workspace, lambda held_on_purpose: None)


def _reading_times(handle: str) -> list[datetime]:
    """Up to yesterday. One profile in three has a week without readings."""
    chance, now = random.Random(handle), system_clock()
    gap = chance.randint(35, DAYS - 15) if chance.random() < 1 / 3 else DAYS + 1
    return [now - timedelta(days=n) for n in range(DAYS, 0, -1) if not gap <= n < gap + 7]


def _instagram_history(handle: str) -> Iterator[Reading]:
    for time in _reading_times(handle):
        age = (system_clock() - time).days
        if age <= stories.LIVE_DAYS and handle in stories.LIVE_HANDLES:
            return
        account = accounts.invent(handle, time, posts=0)
        followers = stories.followers(handle, age, account["followers_count"])
        counts = [followers, account["follows_count"], account["media_count"]]
        yield Reading(0, Link("instagram", handle), time.date(), [*counts, None, None])


def _channel_history(channel: Channel) -> Iterator[Reading]:
    for time in _reading_times(channel.handle):
        videos = [video for video in channel.videos if video.published_at <= time]
        views = sum(video.views(time) for video in videos)
        counts = [channel.subscribers_at(time), None, None, len(videos), views]
        yield Reading(0, Link("youtube", channel.id), time.date(), counts)


def _read_day_by_day(rt: Runtime, clock: DemoClock) -> None:
    for age in range(stories.LIVE_DAYS, 0, -1):
        clock.set_back = timedelta(days=age)
        for handle in stories.LIVE_HANDLES:
            result = result_of(handle, clock()) | stories.details(handle, age)
            result["followers_count"] = stories.followers(handle, age, result["followers_count"])
            store = "select store_result('instagram', %s, null, %s, %s)"
            rt.db.execute(store, [handle, Jsonb(result), clock()])
        detect_changes(Run(rt, Console(io.StringIO(), io.StringIO())))


def _read_channels(rt: Runtime, clock: DemoClock, channels: list[Channel]) -> None:
    clock.set_back = timedelta(days=VIDEO_DAYS)
    fetched = list(fetch_channels(Api(rt), [channel.id for channel in channels]))
    profile_ids = sorted(store_channels(rt, fetched).values())
    enable_sync(rt, profile_ids[:6], COMMAND_LINE_USER, pro=True)
    enable_sync(rt, profile_ids[6:], COMMAND_LINE_USER)
    videos = [video for channel in channels for video in channel.videos]
    known: set[str] = set()
    for age in range(VIDEO_DAYS, 0, -1):
        clock.set_back = timedelta(days=age)
        now, chance = clock(), random.Random(age)
        new = [video.id for video in videos if video.published_at <= now and video.id not in known]
        read_details(Api(rt), new, first_sync=True)
        # A few readings are missed, so that the coverage report has something to show.
        counted = [video for video in videos if video.id in known and chance.random() > 0.02]
        store_counts(rt, [VideoCounts.model_validate(stats_resource(v, now)) for v in counted])
        known.update(new)
    # The pictures are copied today. Tasks that seemed a month overdue would raise an alert.
    while task := claims.claim(rt, "thumbnails", seconds=60, max_tries=1, task_id=None):
        claims.defer(rt, task, until=system_clock())
    clock.set_back = timedelta()
    request_sync(rt, profile_ids)
    request_related(rt, profile_ids)


def _send_requests(rt: Runtime, clock: DemoClock, collector_tokens: list[str]) -> None:
    """A few an hour and more by day, which gives the tokens' usage a shape."""
    for age in range(24 * USAGE_DAYS, 0, -1):
        clock.set_back = timedelta(hours=age)
        busiest = 4 if 8 <= clock().hour < 20 else 1
        for token in collector_tokens:
            for _ in range(random.randint(1, busiest)):
                Caller(rt, f"Bearer {token}", "127.0.0.1", "collector").run()


def _read_instagram(rt: Runtime, clock: DemoClock) -> None:
    """Details and posts. Half are read today, so that today's boards differ from yesterday's."""
    query = "select id from social_profiles where platform = 'instagram' and mod(id, 2) = %s"
    for age in (1, 0):
        clock.set_back = timedelta(days=age)
        half = [profile_id for (profile_id,) in rt.db.execute(query, [age])]
        queue_profiles(rt, half, Priority.ROTATION)
        read_waiting_jobs(rt, Counter(), is_out_of_time=lambda: False)
