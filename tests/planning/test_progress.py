import io
import json
from datetime import timedelta

from chalicelib.analytics.boards.refresh import refresh_is_queued
from chalicelib.planning.progress import platform_progress
from tests.support.boards import Profile, store
from tests.support.collector import Collector, add_jobs, add_profiles
from tests.support.tasks import drain_tasks
from tests.support.youtube import track

PLAN = "social:queue-daily-instagram"
RECORD = "social:record-daily-progress"


def counts(rt, platform="instagram"):
    progress = platform_progress(rt, platform)
    return progress.due, progress.done, progress.failed, progress.waiting


def test_progress_is_counted_per_platform_and_workspace(rt, command, clock):
    store(
        rt,
        Profile("shared", {}, workspaces=("us", "them")),
        Profile("dead", {}, workspaces=("us",)),
        Profile("theirs", {}, workspaces=("them",)),
    )
    assert counts(rt) == (3, 0, 0, 3)  # Before any planner has run.
    command(PLAN)
    collector = Collector(rt)
    collector.complete(collector.lease())
    collector.fail(collector.lease(), "not_found")
    collector.fail(collector.lease(), "scrape_error")
    clock.advance(minutes=10)

    def shown(**options):
        rows = json.loads(command("social:daily-progress", format="json", **options).out)
        return [tuple(row.values())[:7] for row in rows]

    ours = ("instagram", "us", 2, 1, 1, 0, "2027-03-10T12:00:00Z")
    assert shown() == [
        ("instagram", None, 3, 1, 1, 1, "2027-03-10T12:20:00Z"),
        ("youtube", None, 0, 0, 0, 0, None),
        ("instagram", "them", 2, 1, 0, 1, "2027-03-10T12:20:00Z"),
        ours,
    ]
    assert shown(workspace="us") == [ours]
    clock.advance(hours=1)
    assert platform_progress(rt, "instagram").estimated_finish is None


def test_bonus_work_and_imports_are_not_duty(rt, command, clock):
    add_profiles(rt, "duty", "bonus", last_scraped_at=clock.now - timedelta(days=1))
    add_jobs(rt, "bonus", priority=-10, job_type="bonus_scrape")
    command("watchers:import", file=io.BytesIO(b"instagram.com/imported"))
    command(PLAN)
    assert counts(rt) == (1, 0, 0, 1)
    assert len(Collector(rt).drain()) == 3
    assert counts(rt) == (1, 1, 0, 0)


def test_a_rate_limited_profile_counts_once(rt, command, clock):
    add_profiles(rt, "a")
    command(PLAN)
    collector = Collector(rt)
    collector.fail(collector.lease(), "rate_limited")
    assert counts(rt) == (1, 0, 1, 0)
    clock.advance(hours=1)
    command(PLAN)
    assert counts(rt) == (1, 0, 0, 1)
    collector.drain()
    assert counts(rt) == (1, 1, 0, 0)


def test_the_days_completion_queues_one_rebuild(rt, command):
    add_profiles(rt, "a", "b")
    command(PLAN)
    collector = Collector(rt)
    collector.complete(collector.lease())
    command(RECORD)
    assert not refresh_is_queued(rt)
    collector.fail(collector.lease(), "not_found")
    command(RECORD)
    assert command("dashboard:refresh").counts["rollups"] == 1
    command(RECORD)
    assert not refresh_is_queued(rt)


def test_youtube_progress_follows_the_channel_updates(rt, youtube, command):
    track(rt, *(youtube.world.add_channel() for _ in range(3)))
    youtube.world.channels.popitem()
    # Known by its handle alone, so no planner asks for it.
    rt.db.execute(
        "insert into social_profiles (platform, handle, created_at) values ('youtube', 'x', %s)",
        [rt.now()],
    )
    command("social:scrape-daily-followers")
    assert counts(rt, "youtube") == (3, 0, 0, 3)
    drain_tasks(rt)
    assert counts(rt, "youtube") == (3, 2, 1, 0)
    assert command(RECORD).counts == {"completed": 1}
    rows = json.loads(command("social:daily-progress", format="json", workspace="default").out)
    assert [(row["platform"], row["done"]) for row in rows] == [("youtube", 2)]
