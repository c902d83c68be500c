import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from datetime import timedelta

import pytest

from chalicelib.core.database import scalar
from chalicelib.core.runtime import Runtime
from chalicelib.planning import bonus, rotation
from chalicelib.planning.progress import platform_progress
from chalicelib.platforms.youtube.api import quota
from chalicelib.platforms.youtube.api.keys import configured_keys
from chalicelib.platforms.youtube.api.reserve import duty_reserve
from tests.support.boards import STEPS, Profile, store
from tests.support.collector import Collector, add_jobs, handle_of
from tests.support.tasks import drain_tasks
from tests.support.youtube import column, track

INSTAGRAM = "social:bonus-instagram-scrapes"
YOUTUBE = "social:bonus-youtube-scrapes"


def read_yesterday(rt, count):
    """Profiles p1, p2, … whose ids are their numbers, with more followers the higher it is."""
    yesterday = rt.today() - timedelta(days=1)
    store(rt, *(Profile(f"p{n}", {yesterday: n}) for n in range(1, count + 1)))


def channels_read_yesterday(rt, youtube, count, **options):
    ids = track(rt, *(youtube.world.add_channel() for _ in range(count)), **options)
    query = "update social_profiles set last_scraped_at = %s where id = any(%s)"
    rt.db.execute(query, [rt.now() - timedelta(days=1), ids])
    return ids


def spend_down_to(rt, left):
    units = quota.pool_quota(rt, "shared").left - left
    assert quota.spend(rt, configured_keys(rt), "shared", units, 0)[1] == units


def test_the_nearest_bucket_goes_first_and_in_it_the_largest_profile(rt, command):
    read_yesterday(rt, 9)
    assert rotation.parameters(rt, "instagram")["bucket"] == 1
    rt.settings.bonus_scraping_chunk_size = 4
    assert command(INSTAGRAM, dry_run=True).counts == {"queued": 4}
    assert scalar(rt.db, "select count(*) from bonus_scrapes") == 0
    assert [command(INSTAGRAM).counts["queued"] for _ in range(3)] == [4, 2, 0]
    assert Collector(rt).drain() == ["p8", "p5", "p2", "p9", "p6", "p3"]


def test_a_bonus_job_waits_behind_duty_and_is_tried_once_a_day(rt, command):
    read_yesterday(rt, 2)
    command(INSTAGRAM)
    command("social:queue-daily-instagram")
    collector = Collector(rt)
    duty, extra = collector.lease(), collector.lease()
    assert (handle_of(duty), handle_of(extra)) == ("p1", "p2")
    assert extra["payload"].items() >= {"job_type": "bonus_scrape", "low_priority": True}.items()
    assert column(rt, "select priority from collector_jobs order by handle") == [10, -10]
    collector.fail(extra, "rate_limited")
    assert command(INSTAGRAM).counts["queued"] == 0
    assert platform_progress(rt, "instagram")[2:6] == (1, 0, 0, 1)


@pytest.mark.parametrize(
    "change",
    [
        "blocked_at = created_at",
        "tracking_enabled = false",
        "missing_since = created_at, last_not_found_on = created_at",
        "last_scraped_at = created_at",
        "last_scraped_at = null",
    ],
)
def test_blocked_missing_fresh_and_overdue_profiles_get_no_bonus(rt, command, change):
    read_yesterday(rt, 3)
    rt.db.execute(f"update social_profiles set {change} where id = 2")
    command(INSTAGRAM)
    assert Collector(rt).drain() == ["p3"]


def test_leaders_are_left_to_the_planner(rt, command):
    rt.settings.leaderboard_leader_places, rt.settings.leaderboard_candidate_limit = 1, 0
    read_yesterday(rt, 3)
    command(STEPS[1])
    command(INSTAGRAM)
    assert Collector(rt).drain() == ["p2"]


@pytest.mark.parametrize(
    ("priority", "waiting", "queued"), [(20, 4, 1), (20, 5, 0), (10, 19, 1), (10, 20, 0)]
)
def test_only_idle_collectors_get_bonus_jobs(rt, command, priority, waiting, queued):
    read_yesterday(rt, 2)
    add_jobs(rt, *(f"duty{n}" for n in range(waiting)), priority=priority)
    assert command(INSTAGRAM).counts.get("queued", 0) == queued


@pytest.mark.parametrize("name", [INSTAGRAM, YOUTUBE])
def test_nothing_is_queued_too_early_or_when_switched_off(rt, youtube, command, clock, name):
    read_yesterday(rt, 2)
    channels_read_yesterday(rt, youtube, 2)
    clock.now = clock.now.replace(hour=7, minute=59)
    assert "before 08:00 UTC" in command(name).out
    clock.advance(minutes=1)
    rt.settings.bonus_scraping_enabled = False
    assert "BONUS_SCRAPING_ENABLED is off" in command(name).out
    rt.settings.bonus_scraping_enabled = True
    assert command(name).counts["queued"] == 1


def test_both_platforms_share_one_cap_which_is_new_each_day(rt, youtube, command, clock):
    rt.settings.bonus_scraping_max_daily_jobs = 10
    read_yesterday(rt, 9)
    channels_read_yesterday(rt, youtube, 30)
    assert command(INSTAGRAM).counts["queued"] == 6
    assert command(YOUTUBE).counts["queued"] == 4
    assert "cap of 10 is reached" in command(INSTAGRAM).out
    drain_tasks(rt)
    clock.advance(days=1)
    assert command(YOUTUBE).counts["queued"] == 10


def test_the_cap_holds_when_many_claim_at_once(rt):
    rt.settings.bonus_scraping_max_daily_jobs = 50
    start = threading.Barrier(8)

    def claim(first):
        own = Runtime(rt.settings, rt.now)
        with closing(own.database), own.db.transaction():
            start.wait(30)
            claimed = bonus.count_against_cap(own, list(range(first, first + 15)))
            own.db.execute("select pg_sleep(0.02)")  # Uncommitted while the others count.
            return claimed

    with ThreadPoolExecutor(8) as pool:
        claimed = [n for ids in pool.map(claim, range(0, 800, 100)) for n in ids]
    assert len(claimed) == 50
    assert sorted(claimed) == column(rt, "select social_profile_id from bonus_scrapes order by 1")


def test_youtube_bonus_reads_future_buckets_and_leaves_progress_alone(rt, youtube, command):
    channels_read_yesterday(rt, youtube, 6)
    channels_read_yesterday(rt, youtube, 3, pro=True)
    before = platform_progress(rt, "youtube")
    assert command(YOUTUBE, dry_run=True).counts == {"queued": 4}
    command(YOUTUBE)
    assert column(rt, "select payload from tasks") == [
        {"profile_ids": [2, 5, 3, 6], "optional": True}
    ]
    drain_tasks(rt)
    assert scalar(rt.db, "select count(*) from social_profile_daily_metrics") == 4
    assert platform_progress(rt, "youtube") == before


def test_youtube_bonus_waits_for_the_days_updates(rt, youtube, command):
    channels_read_yesterday(rt, youtube, 60)
    command("social:scrape-daily-followers")
    assert "0 priority and 20 other profiles wait" in command(YOUTUBE).out
    drain_tasks(rt, "imports-youtube")
    assert command(YOUTUBE).counts["queued"] == 40


@pytest.mark.parametrize(("left", "queued"), [(2000, 0), (2001, 50), (2003, 150), (2004, 200)])
def test_youtube_bonus_stops_at_a_fifth_of_the_quota(rt, youtube, command, left, queued):
    rt.settings.youtube_upload_reserve_percent = 0
    channels_read_yesterday(rt, youtube, 300)
    spend_down_to(rt, left)
    assert command(YOUTUBE, dry_run=True).counts["queued"] == queued
    assert command(YOUTUBE).counts["queued"] == queued
    assert scalar(rt.db, "select count(*) from bonus_scrapes") == queued


def test_youtube_bonus_leaves_the_duty_reserve(rt, youtube, command):
    rt.settings.bonus_scraping_min_quota_percent = 0
    channels_read_yesterday(rt, youtube, 300)
    spend_down_to(rt, duty_reserve(rt) + 1)
    assert command(YOUTUBE).counts["queued"] == 50


def test_quota_that_others_spend_meanwhile_ends_the_run(rt, youtube, command, monkeypatch):
    channels_read_yesterday(rt, youtube, 300)
    claim = bonus.count_against_cap

    def claim_while_others_spend(rt, ids):
        spend_down_to(rt, 1000)
        return claim(rt, ids)

    monkeypatch.setattr(bonus, "count_against_cap", claim_while_others_spend)
    assert command(YOUTUBE).counts["queued"] == 100
