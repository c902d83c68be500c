"""Profiles that fail day after day gather at the head of the queue. Nobody is blamed for them."""

from datetime import timedelta
from itertools import cycle

import pytest

from chalicelib.core.database import scalar
from tests.support.collector import Collector, add_jobs, add_profiles, handle_of

PLAN, EVALUATE = "social:queue-daily-instagram", "collector:evaluate-token-health"
TWENTY = [f"p{n}" for n in range(20)]
CRITICAL = "select array(select key from alerts where level = 'critical')"


@pytest.mark.parametrize("names", ["a", "ab"])
@pytest.mark.parametrize("message", ["HTTP 404", "Element not found", "This profile is restricted"])
def test_a_few_dead_profiles_raise_no_alarm_however_they_are_reported(
    rt, command, clock, names, message
):
    midnight = clock.now = clock.now.replace(hour=0, minute=5)
    handles = [f"dead{n}" if n % 7 == 0 else f"p{n}" for n in range(120)]
    add_profiles(rt, *handles, last_scraped_at=midnight - timedelta(days=1))
    fleet = cycle([Collector(rt, name) for name in names])
    for day in range(5):
        clock.now = midnight + timedelta(days=day)
        command(PLAN)
        for turn, collector in enumerate(fleet, 1):
            if (job := collector.lease()) is None:
                break
            if handle_of(job).startswith("dead"):
                collector.fail(job, "scrape_error", message)
            else:
                collector.complete(job, thumbnail_url=None)
            clock.advance(seconds=60)
            if turn % 5 == 0:
                command(EVALUATE)
    failed = "select count(distinct handle) from collector_jobs where status = 'failed'"
    assert scalar(rt.db, failed) == 18
    assert scalar(rt.db, CRITICAL) == []


@pytest.mark.parametrize(
    ("read_meanwhile", "is_suspended_again"),
    [([], True), (["other"], False), (["other", *TWENTY], True)],
    ids=["nothing", "another profile", "the same profiles"],
)
def test_yesterdays_failures_excuse_todays_only_if_just_others_were_read(
    rt, command, clock, read_meanwhile, is_suspended_again
):
    collector = Collector(rt)

    def is_suspended_for_failing_all():
        clock.advance(days=1)
        add_jobs(rt, *TWENTY)
        while job := collector.lease():
            collector.fail(job, message="HTTP 404")
        return command(EVALUATE).counts.get("suspended") == 1

    assert is_suspended_for_failing_all()
    command("collectors:reinstate", name="collector")
    clock.advance(hours=1)
    add_jobs(rt, *read_meanwhile)
    collector.drain(thumbnail_url=None)
    assert is_suspended_for_failing_all() == is_suspended_again


def test_a_missing_profile_stays_weekly_whatever_its_try_fails_with(rt, command, clock):
    add_profiles(rt, "gone")
    collector, tried = Collector(rt), []
    for day in range(17):
        command(PLAN)
        if job := collector.lease():
            collector.fail(job, "not_found" if day < 3 else "scrape_error", "HTTP 404")
            tried.append(day)
        clock.advance(days=1)
    assert tried == [0, 1, 2, 9, 16]


def test_a_missing_profile_whose_leases_all_run_out_waits_a_week(rt, clock, command):
    add_jobs(rt, "gone")
    rt.db.execute(
        "update social_profiles set missing_since = %(then)s, last_not_found_on = %(then)s",
        {"then": clock() - timedelta(days=7)},
    )
    collector = Collector(rt)
    while collector.lease():
        clock.advance(minutes=6)
    for days, queued in ((1, 0), (5, 0), (1, 1)):
        clock.advance(days=days)
        assert command("social:queue-daily-instagram").counts["queued"] == queued
