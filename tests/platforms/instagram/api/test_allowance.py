import random
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest

from chalicelib.local.instagram.server import GraphError
from chalicelib.platforms.instagram.api import allowance
from chalicelib.platforms.instagram.api.status import api_status
from tests.support.collector import add_jobs
from tests.support.instagram import busiest_hour


def add_many_jobs(rt, count):
    add_jobs(rt, *(f"creator{number}" for number in range(count)))


@pytest.mark.parametrize("sends_usage", [True, False])
def test_no_rolling_hour_holds_more_than_the_allowance(rt, meta, read, clock, sends_usage):
    rt.settings.instagram_calls_per_hour = meta.hourly_limit = 20
    meta.sends_usage = sends_usage
    add_many_jobs(rt, 100)
    chance, end = random.Random(1), clock().replace(hour=15, minute=30)
    while clock() < end:
        read()
        clock.advance(seconds=chance.randint(1, 600))
    assert busiest_hour(time for time, _ in meta.calls) == 20
    assert len(meta.calls) == 80


def test_the_allowance_holds_across_connections(rt):
    rt.settings.instagram_calls_per_hour = 25

    def spend_all(_):
        calls = 0
        with closing(rt.database), pytest.raises(allowance.AllowanceSpent):
            while allowance.spend(rt):
                calls += 1
        return calls

    with ThreadPoolExecutor(4) as pool:
        assert sum(pool.map(spend_all, range(4))) == 25


def test_it_stops_when_meta_counts_calls_that_others_made(rt, started, read, clock):
    add_many_jobs(rt, 10)
    started.calls += [(clock(), "another program")] * 177
    assert read() == {"read": 3, "calls": 3}
    assert "90% of its hourly limit" in api_status(rt).message
    clock.advance(minutes=5)
    assert read() == {}


def test_a_backlog_leaves_calls_for_the_check(rt, meta, read, command):
    add_many_jobs(rt, 210)
    assert read() == {"read": 196, "calls": 198}
    status = api_status(rt)
    assert (status.state, status.left) == ("spent", 2) and "13:00 UTC" in status.message
    assert "works" in command("instagram:check").out


def test_a_profile_that_outlasts_the_allowance_waits_for_enough_calls(rt, started, read, clock):
    rt.settings.instagram_calls_per_hour = 5
    add_many_jobs(rt, 3)
    started.faults.extend([GraphError(100)] * 4)
    assert read() == {"calls": 3}
    rt.settings.instagram_calls_per_hour = 6
    clock.advance(minutes=1)
    assert read() == {}
    clock.advance(hours=1)
    assert read() == {"read": 3, "calls": 4}
