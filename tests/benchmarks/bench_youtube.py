"""YouTube's quota, time, memory and storage, against a stand-in in a process of its own.

The baseline follows the specification literally: a task and a call for each channel update, and
for each synced channel a task that walks the playlist and asks videos.list, one call after another.
It shares Postbox's client, ledger and storing, so only the choice and order of calls differ.
"""

import multiprocessing
import os
import sys
import time
from concurrent.futures import ProcessPoolExecutor
from contextlib import contextmanager
from datetime import UTC, datetime, timedelta
from io import StringIO
from multiprocessing.managers import BaseManager

import psutil

from chalicelib.commands.runner import run_command
from chalicelib.commands.table import COMMANDS, TASKS
from chalicelib.commands.worker import run_task
from chalicelib.core import aws
from chalicelib.core.console import Console
from chalicelib.core.database import scalar
from chalicelib.core.runtime import Runtime
from chalicelib.platforms.youtube.api.client import Api
from chalicelib.platforms.youtube.channels.switches import enable_sync
from chalicelib.platforms.youtube.channels.sync_state import load_channels
from chalicelib.platforms.youtube.videos.playlists import walk_playlists
from chalicelib.platforms.youtube.videos.storing import read_details
from chalicelib.platforms.youtube.videos.sync import request_sync
from chalicelib.work.queues import QUEUES
from chalicelib.work.tasks import enqueue
from tests.benchmarks.harness import medians, report, seconds

WORKERS = 2
TIMED_UPDATES = 200  # The baseline's time for this many is scaled up to all channels.
START = datetime(2027, 3, 9, 8, tzinfo=UTC)  # A Pacific midnight.
SPAWN = multiprocessing.get_context("spawn")


class Remote:
    """The stand-in, as driven from outside its process. Its clock runs at real speed."""

    def __init__(self, channels, pro):
        from chalicelib.local.youtube.server import StandIn

        self.offset = START - datetime.now(UTC)
        self.youtube = StandIn.start(lambda: datetime.now(UTC) + self.offset)
        self.youtube.api.limits["shared"] = 10**9  # The baseline does not fit a real one.
        for number in range(channels):
            # From twice a day to once in five days, at all hours.
            every = timedelta(hours=12 + number * 7.3 % 108)
            traits = {"videos": 110, "upload_every": every} if number < pro else {}
            self.youtube.world.add_channel(**traits)

    def describe(self):
        return self.youtube.environment, self.youtube.settings, list(self.youtube.world.channels)

    def move(self, offset, feeds_down=False):
        """Return the videos that have been uploaded meanwhile."""
        self.offset, self.youtube.feeds_down = offset, feeds_down
        before = set(self.youtube.world.videos)
        self.youtube.world.grow()
        return list(set(self.youtube.world.videos) - before)

    def set_latency(self, latency):
        self.youtube.latency = latency

    def take_spent(self):
        spent = self.youtube.api.spent.copy()
        self.youtube.api.spent.clear()
        return spent


class Manager(BaseManager):
    pass


Manager.register("Remote", Remote)


def baseline_sync(rt, profile_id):
    api = Api(rt)
    (channel,) = load_channels(rt, [profile_id])
    walk_playlists(api, [channel])
    read_details(api, channel.listed)


def work(settings, offset):
    """A worker process's share of the due tasks, but for pictures. Returns its memory in MB."""
    from chalicelib.commands import worker

    rt = Runtime(settings, lambda: datetime.now(UTC) + offset)
    load, TASKS["baseline_sync"] = worker.load, "baseline"
    worker.load = lambda path: baseline_sync if path == "baseline" else load(path)
    due = (
        "select id, queue from tasks where status = 'waiting' and queue <> 'thumbnails'"
        " and run_at <= %s order by id limit 20"
    )
    try:
        while tasks := rt.db.execute(due, [rt.now()]).fetchall():
            for task_id, queue in tasks:
                run_task(rt, QUEUES[queue], task_id)
    finally:
        worker.load = load
        rt.database.close()
    return peak_megabytes()


def peak_megabytes():
    if sys.platform != "linux":
        return psutil.Process().memory_info().rss / 2**20
    with open("/proc/self/status") as status:  # noqa: PTH123
        return next(int(line.split()[1]) for line in status if line.startswith("VmHWM")) / 1024


class Installation:
    def __init__(self, rt, youtube, workers, pro):
        self.rt, self.youtube, self.workers, self.pro = rt, youtube, workers, pro
        self.peak = 0
        rt.clock = lambda: datetime.now(UTC) + self.offset

    def move_to(self, moment, feeds_down=False):
        self.offset = moment - datetime.now(UTC)
        return self.youtube.move(self.offset, feeds_down)

    def command(self, name):
        run_command(self.rt, COMMANDS[name], {}, Console(StringIO(), StringIO()))

    def drain(self, **settings):
        """Until nothing is left, so that a wait for the next minute's quota is counted."""
        settings, db = self.rt.settings.model_copy(update=settings), self.rt.db
        while scalar(db, "select count(*) from tasks where queue <> 'thumbnails'"):
            shares = [self.workers.submit(work, settings, self.offset) for _ in range(WORKERS)]
            self.peak = max(self.peak, *(share.result() for share in shares))
            stuck = "select count(*) from tasks where error is not null or run_at > %s"
            assert not scalar(db, stuck, [self.rt.now() + timedelta(minutes=2)])
            time.sleep(0.01)
        db.execute("delete from tasks")

    def run(self, name):
        self.command(name)
        self.drain()

    def baseline_updates(self, limit=None):
        ids = self.rt.db.execute("select id from social_profiles limit %s", [limit])
        payloads = [{"profile_ids": [profile_id], "again": True} for (profile_id,) in ids]
        enqueue(self.rt, "imports-youtube", "update_channels", payloads)
        self.drain(youtube_daily_quota=10**9)

    def baseline_sync(self):
        payloads = [{"profile_id": profile_id} for profile_id in self.pro]
        enqueue(self.rt, "imports-youtube-video", "baseline_sync", payloads)
        self.drain(youtube_daily_quota=10**9, youtube_http_concurrency=1)

    def readings_today(self):
        query = "select count(*) from youtube_video_daily_metrics where date = %s"
        return scalar(self.rt.db, query, [self.rt.today()])


@contextmanager
def installation(bench, channels, pro, **settings):
    """All channels due daily, and the first syncs done on the day before."""
    with Manager(ctx=SPAWN) as manager:
        youtube = manager.Remote(channels, pro)
        environment, addresses, channel_ids = youtube.describe()
        os.environ["YOUTUBE_API_KEYS"] = environment["YOUTUBE_API_KEYS"]
        with (
            bench.runtime(youtube_rotation_days=1, **addresses, **settings) as rt,
            # Like a Lambda worker, each has loaded an SQS client.
            ProcessPoolExecutor(WORKERS, SPAWN, aws.client, ("sqs",)) as workers,
        ):
            site = Installation(rt, youtube, workers, range(1, pro + 1))
            site.move_to(START)
            rt.db.execute(
                "insert into social_profiles (platform, external_id, created_at)"
                " select 'youtube', unnest(%s::text[]), %s",
                [channel_ids, START],
            )
            request_sync(rt, enable_sync(rt, site.pro, None, pro=True))
            site.drain()
            rt.db.execute("analyze")
            yield site
        del os.environ["YOUTUBE_API_KEYS"]


def quota_of_a_day(site, channels):
    """Each upload is pushed and fetched by itself. Feeds fail from 11:00 to 17:00 UTC."""
    rt, youtube, day = site.rt, site.youtube, START + timedelta(days=1)
    site.move_to(day - timedelta(hours=1))
    site.run("youtube:sync-video-stats")
    youtube.take_spent()
    new_videos = 0
    for half_hour in range(48):
        moment = day + timedelta(minutes=30 * half_hour)
        pushed = site.move_to(moment, feeds_down=6 <= half_hour < 18)
        new_videos += len(pushed)
        payloads = [{"video_ids": [video_id], "pushed": True} for video_id in pushed]
        enqueue(rt, "imports-youtube-video-priority", "fetch_videos", payloads)
        site.run("youtube:poll-rss-feeds")
        if moment.hour == 14 and not moment.minute:
            site.run("youtube:sync-video-stats")
            assert site.readings_today() >= 100 * len(site.pro)
        if moment.hour == 0 and not moment.minute:
            site.run("social:scrape-daily-followers")
    assert scalar(rt.db, "select count(*) from social_profile_daily_metrics") == channels
    ours = youtube.take_spent()
    site.baseline_updates()
    site.baseline_sync()
    baseline = youtube.take_spent()["shared"]
    print(f"{channels:,} channels, {len(site.pro):,} PRO, {new_videos:,} uploads")
    report("Baseline's shared units", baseline, "units")
    report("Postbox's shared units", ours["shared"], "units", at_most=10_000)
    report("Postbox's batchGetStats calls", ours["stats"], "calls", at_most=10_000)
    report("Shared units, of the baseline's", ours["shared"] / baseline, at_most=0.5)


def time_of_a_day(site, channels, rounds):
    def on_a_new_day(work):
        def measure():
            site.move_to(site.rt.now() + timedelta(days=1))
            return seconds(work)

        return measure

    def counted(sync):
        sync()
        assert site.readings_today() >= 100 * len(site.pro)

    site.youtube.set_latency(0.05)
    took = medians(
        rounds,
        videos=on_a_new_day(lambda: counted(lambda: site.run("youtube:sync-video-stats"))),
        baseline_videos=on_a_new_day(lambda: counted(site.baseline_sync)),
        channels=on_a_new_day(lambda: site.run("social:scrape-daily-followers")),
        baseline_channels=on_a_new_day(lambda: site.baseline_updates(TIMED_UPDATES)),
    )
    took["baseline_channels"] *= channels / TIMED_UPDATES
    for name, label in (("videos", "Video sync"), ("channels", "Channel updates")):
        baseline = took[f"baseline_{name}"]
        label += (
            f" at 50 ms, {WORKERS} workers: {took[name]:.1f} s, of the baseline's {baseline:.1f}"
        )
        report(label, took[name] / baseline, at_most=0.5)


def memory_at(bench, channels, pro):
    with installation(bench, channels, pro, youtube_daily_quota=100_000) as site:
        site.move_to(START + timedelta(days=1))
        site.run("social:scrape-daily-followers")
        site.run("youtube:sync-video-stats")
        report(f"The same with {channels:,} channels", site.peak, "MB", at_most=128)


def bytes_per_reading(bench, videos):
    """A month, each day in another order, as concurrent workers would write it."""
    with bench.runtime() as rt:
        rt.db.execute(
            "insert into social_profiles (platform, created_at) values ('youtube', %s)", [START]
        )
        rt.db.execute(
            "insert into youtube_videos (social_profile_id, video_id, published_at, created_at)"
            " select 1, n, %(at)s, %(at)s from generate_series(1, %(videos)s::integer) n",
            {"at": START, "videos": videos},
        )
        sizes = []
        for day in (START.date() + timedelta(days=n) for n in range(53, 84)):
            rt.db.execute("select ensure_video_reading_months(%s, %s)", [day, day])
            rt.db.execute(
                "insert into youtube_video_daily_metrics select id, %(day)s, id * 1000, id, id"
                " from youtube_videos order by md5((id / 50)::text || %(day)s), id",
                {"day": day},
            )
            sizes.append(
                scalar(
                    rt.db, "select pg_total_relation_size('youtube_video_daily_metrics_2027_05')"
                )
            )
        report(
            f"A reading with indexes: {videos:,} a day, worst of 28 to 31 days",
            max(sizes[days - 1] / videos / days for days in range(28, 32)),
            "bytes",
            at_most=100,
        )


def run(bench):
    channels, pro = (13_000, 1200) if bench.full else (650, 60)
    with installation(bench, channels, pro) as site:
        quota_of_a_day(site, channels)
        time_of_a_day(site, channels, rounds=1 if bench.full else 3)
        report("A worker's peak memory", site.peak, "MB", at_most=128)
    memory_at(bench, 10 * channels, pro)
    bytes_per_reading(bench, 120_000 if bench.full else 10_000)
