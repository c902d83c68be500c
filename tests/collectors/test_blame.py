"""Which failures count against a collector, and when they count against the platform."""

import json

import pytest

from tests.support.collector import Collector, add_jobs

EVALUATE = "collector:evaluate-token-health"


def work(rt, collector, name, successes=0, failures=0, code="odd"):
    """Failures first, so that the collector's last jobs went well."""
    add_jobs(rt, *(f"{name}{n}" for n in range(successes + failures)))
    for _ in range(failures):
        collector.fail(collector.lease(), code)
    rt.clock.advance(seconds=1)
    for _ in range(successes):
        collector.complete(collector.lease())


def listed(command, *columns):
    rows = json.loads(command("collectors:list", format="json").out)
    return [tuple(row[column] for column in columns) for row in rows]


def test_profiles_that_are_not_found_are_left_out_of_the_rate(rt, command):
    work(rt, Collector(rt), "p", successes=20, failures=20, code="not_found")
    command(EVALUATE)
    assert listed(command, "state", "error_rate", "errors") == [("healthy", 0, 20)]


def test_a_job_that_another_collector_failed_first_is_left_out_of_the_rate(rt, command):
    first, second = Collector(rt, "first"), Collector(rt, "second")
    work(rt, second, "good", successes=20)
    work(rt, first, "bad", failures=4)
    for _ in range(4):
        second.fail(second.lease())
    command(EVALUATE)
    assert listed(command, "error_rate", "errors")[1] == (0, 4)


def test_a_retest_counts_neither_as_a_success_nor_as_an_error(rt, command, clock):
    collector = Collector(rt)
    work(rt, collector, "p", failures=20)
    command(EVALUATE)
    clock.advance(seconds=900)
    assert collector.complete(collector.lease()).status == 200
    assert collector.fail(collector.lease()).status == 200
    assert listed(command, "state", "successes", "errors") == [("suspended", 0, 20)]


@pytest.mark.parametrize(
    ("failures", "is_the_platform", "suspended"),
    [((9, 7, 0), True, 0), ((9, 6, 0), False, 1), ((9, 9, 0, 0), False, 2)],
)
def test_the_platform_is_blamed_when_most_collectors_fail_over_thirty_percent(
    rt, command, failures, is_the_platform, suspended
):
    for name, count in zip("abcd", failures, strict=False):
        work(rt, Collector(rt, name), name, 20 - count, count)
    command(EVALUATE)
    alerts = [row["key"] for row in json.loads(command("alerts:list", format="json").out)]
    assert ("platform:instagram" in alerts) == is_the_platform
    assert listed(command, "state").count(("suspended",)) == suspended


def test_during_a_platform_problem_a_retry_waits_fifteen_minutes(rt, command, clock):
    fleet = {name: Collector(rt, name) for name in "ab"}
    for name, collector in fleet.items():
        work(rt, collector, name, successes=11, failures=9, code="rate_limited")
    command(EVALUATE)
    add_jobs(rt, "retried")
    fleet["a"].fail(job := fleet["a"].lease())
    clock.advance(minutes=15, seconds=-1)
    assert fleet["b"].lease() is None
    clock.advance(seconds=1)
    assert fleet["b"].lease()["id"] == job["id"]
