import io
from collections import defaultdict
from datetime import UTC, date, datetime, timedelta
from itertools import pairwise

import pytest

from chalicelib.core.database import scalar
from tests.support.collector import Collector, add_jobs, add_profiles, handle_of

PLAN = "social:queue-daily-instagram"


def open_jobs(rt):
    query = "select handle, priority from collector_jobs where finished_at is null"
    return dict(rt.db.execute(query).fetchall())


@pytest.fixture
def collector(rt, clock):
    assert (clock.now.date() - date(1970, 1, 1)).days % 3 == 1  # So today is profile 1's turn.
    return Collector(rt)


@pytest.mark.parametrize(
    ("days_ago", "expected"),
    [
        (0, {}),
        (1, {"today": 10}),
        (2, {"today": 10, "yesterday": 20}),
        (3, {"today": 10, "yesterday": 20, "two_days_ago": 20}),
        (4, {"today": 20, "yesterday": 20, "two_days_ago": 20}),
        (None, {"today": 20, "yesterday": 20, "two_days_ago": 20}),
    ],
)
def test_the_bucket_and_profiles_that_missed_their_turn_are_queued(
    rt, command, clock, collector, days_ago, expected
):
    read_at = None if days_ago is None else clock.now - timedelta(days=days_ago)
    add_profiles(rt, "today", "two_days_ago", "yesterday", last_scraped_at=read_at)
    assert command(PLAN, dry_run=True).counts == {"queued": len(expected)}
    assert open_jobs(rt) == {}
    assert command(PLAN).counts == {"queued": len(expected)}
    assert open_jobs(rt) == expected
    assert command(PLAN).counts == {"queued": 0}


@pytest.mark.parametrize(
    "change", ["tracking_enabled = false", "blocked_at = created_at", "sanitized_at = created_at"]
)
def test_untracked_blocked_and_sanitized_profiles_are_never_planned(rt, command, change):
    add_profiles(rt, "a")
    rt.db.execute(f"update social_profiles set {change}")
    assert command(PLAN).counts == {"queued": 0}


def test_every_profile_is_read_each_third_day_across_new_year(rt, command, clock, collector):
    clock.now = datetime(2027, 12, 27, 0, 5, tzinfo=UTC)
    add_profiles(rt, *"abcdefg", last_scraped_at=clock.now)
    days = defaultdict(list)
    for day in range(12):
        clock.advance(days=1)
        command(PLAN)
        for handle in collector.drain():
            days[handle].append(day)
    assert sorted(days) == list("abcdefg")
    assert {b - a for read in days.values() for a, b in pairwise(read)} == {3}


def test_a_permanent_failure_stays_one_for_the_day(rt, command, clock, collector):
    add_profiles(rt, "a")
    command(PLAN)
    collector.fail(collector.lease(), "not_found")
    clock.advance(hours=11)
    assert command(PLAN).counts == {"queued": 0}
    clock.advance(hours=1)
    assert command(PLAN).counts == {"queued": 1}


def test_planning_raises_leftovers_and_bonus_jobs_but_no_retry(rt, command, collector):
    add_jobs(rt, "retry", "leftover")
    add_jobs(rt, "bonus", priority=-10, job_type="bonus_scrape")
    collector.fail(collector.lease())
    command(PLAN)
    assert open_jobs(rt) == {"retry": 0, "leftover": 20, "bonus": 20}
    assert scalar(rt.db, "select count(*) from collector_jobs where job_type = 'daily_scrape'") == 3


@pytest.mark.parametrize("origins", [{"rotation"}, {"import"}, {"rotation", "import"}])
def test_rate_limited_work_returns_after_an_hour_three_times_a_day(
    rt, command, clock, collector, origins
):
    if "rotation" in origins:
        add_profiles(rt, "a")
    if "import" in origins:
        command("watchers:import", file=io.BytesIO(b"instagram.com/a"))
    leased_at = []
    for _ in range(28):
        assert command(PLAN, dry_run=True).counts == command(PLAN).counts
        if job := collector.lease():
            collector.fail(job, "rate_limited")
            leased_at.append(f"{clock.now:%H:%M}")
        clock.advance(minutes=30)
    assert leased_at == ["12:00", "13:00", "14:00", "15:00", "00:00", "01:00"]
    command(PLAN)
    assert collector.drain() == ["a"]
    assert scalar(rt.db, "select count(*) from watchers") == ("import" in origins)


def test_three_days_of_not_found_make_a_profile_missing_until_it_returns(
    rt, command, clock, collector
):
    add_profiles(rt, "a")
    tried = []
    for day in range(18):
        command(PLAN)
        if job := collector.lease():
            collector.fail(job, "not_found")
            tried.append(day)
        clock.advance(days=1)
    assert tried == [0, 1, 2, 9, 16]
    add_jobs(rt, "a")
    collector.drain()
    assert scalar(rt.db, "select missing_since from social_profiles") is None


def test_only_the_code_on_different_days_without_a_success_counts(rt, clock, collector):
    gone, unsure = ("not_found", ""), ("scrape_error", "element not found")
    for day in ([gone] * 3, [gone], [None], [gone], [unsure], [gone]):
        for failure in day:
            add_jobs(rt, "a")
            job = collector.lease()
            assert handle_of(job) == "a"
            collector.fail(job, *failure) if failure else collector.complete(job)
        assert scalar(rt.db, "select missing_since from social_profiles") is None
        clock.advance(days=1)
