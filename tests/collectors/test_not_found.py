"""One collector's word that a profile is gone is checked."""

import io
from datetime import timedelta

import pytest

from chalicelib.commands.status import run_checks
from chalicelib.core.database import scalar
from tests.support.collector import Collector, add_jobs, add_profiles, handle_of
from tests.support.doubts import answer, read

EVALUATE, PLAN = "collector:evaluate-token-health", "social:queue-daily-instagram"
MISSING = "select count(missing_since) from social_profiles"
SUSPENDED = "select array(select name from collector_clients where suspended_at is not null)"


def work(collector, finds):
    while job := collector.call("POST", "/api/collector/jobs/lease").json.get("job"):
        if finds(handle_of(job)):
            collector.complete(job, thumbnail_url=None)
        else:
            collector.fail(job, "not_found")


@pytest.mark.parametrize(("was_read", "is_asked"), [(True, True), (False, False)])
def test_another_collector_is_asked_about_a_profile_that_has_been_read(rt, was_read, is_asked):
    a, b = Collector(rt, "a"), Collector(rt, "b")
    if was_read:
        read(rt, a, "ada")
    add_jobs(rt, "ada")
    assert a.fail(a.lease(), "not_found").json["job"]["status"] == "failed"
    assert a.lease() is None
    if is_asked:
        answer(b, "ada")
        assert scalar(rt.db, "select not_found_days from social_profiles") == 0
    assert b.lease() is None


@pytest.mark.parametrize("healthy", [0, 2])
def test_a_collector_that_finds_nobody_is_suspended_and_makes_nobody_missing(
    rt, clock, command, healthy
):
    add_profiles(rt, *(f"p{n}" for n in range(75)), last_scraped_at=rt.now() - timedelta(days=1))
    signed_out = Collector(rt, "signed out")
    others = [Collector(rt, f"healthy {n}") for n in range(healthy)]
    for _ in range(9):
        command(PLAN)
        work(signed_out, lambda handle: False)
        for collector in others:
            work(collector, lambda handle: True)
        command(EVALUATE)
        clock.advance(hours=23)
    assert scalar(
        rt.db,
        "select array(select name from collector_clients, alerts"
        " where key = 'collector:' || collector_clients.id and level = 'critical' group by name)",
    ) == ["signed out"]
    assert scalar(rt.db, MISSING) == 0


def test_many_dead_profiles_suspend_nobody_and_fail_a_check_for_three_days(rt, clock, command):
    handles = [f"p{n}" for n in range(10)] + [f"dead{n}" for n in range(30)]
    fleet = [Collector(rt, name) for name in "ab"]
    states = []
    add_profiles(rt, *handles, last_scraped_at=rt.now() - timedelta(days=4))
    for _ in range(7):
        command(PLAN)
        for collector in fleet * 2:
            read(rt, collector, "p0", 15420)
            work(collector, lambda handle: handle.startswith("p"))
        command(EVALUATE)
        assert scalar(rt.db, SUSPENDED) == []
        states += [check.state for check in run_checks(rt, ["missing_profiles"])]
        clock.advance(days=1)
    assert states == ["ok"] * 2 + ["failing"] * 3 + ["ok"] * 2
    assert scalar(rt.db, MISSING) == 30


def test_a_job_that_only_a_404_phrase_ended_is_planned_once_more(rt, clock, command):
    add_profiles(rt, "ada")
    collector, planned = Collector(rt), []
    for _ in range(3):
        planned.append(command(PLAN).counts["queued"])
        if job := collector.lease():
            assert (
                collector.fail(job, message="Element not found").json["job"]["status"] == "failed"
            )
        clock.advance(hours=1)
    assert planned == [1, 1, 0]
    assert scalar(rt.db, "select not_found_days from social_profiles") == 0


def test_an_import_that_only_a_404_phrase_ended_is_planned_once_more(rt, clock, command):
    command("watchers:import", file=io.BytesIO(b"instagram.com/ada"))
    collector, outcomes = Collector(rt), []
    for _ in range(2):
        collector.fail(collector.lease(), message="Element not found")
        outcomes.append(scalar(rt.db, "select status::text from import_items"))
        clock.advance(hours=1)
        command(PLAN)
    assert outcomes == ["deferred", "failed"] and collector.lease() is None
