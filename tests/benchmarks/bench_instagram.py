"""The API reader over a simulated day, and what posts cost a collector's result."""

import os
import time
from collections import Counter
from datetime import timedelta
from unittest import mock

from chalicelib.core.database import scalar
from chalicelib.local.instagram.server import TOKEN, USER_ID, StandIn
from chalicelib.platforms.instagram.api.reader import read_waiting_jobs
from tests.benchmarks.bench_collector import SETTINGS, fill
from tests.benchmarks.harness import medians, report
from tests.support.clock import FakeClock
from tests.support.collector import Collector, add_jobs, handle_of
from tests.support.instagram import busiest_hour, post

RESULTS_A_ROUND = 200
CAPTION = "A caption of a usual length, with some #tags, an @mention and an emoji 🌍. " * 4


def simulated_day(bench):
    clock, counts = FakeClock(), Counter()
    meta = StandIn.start(clock)
    settings = {"instagram_api_url": meta.environment["INSTAGRAM_API_URL"]}
    with (
        bench.runtime(instagram_user_id=USER_ID, **settings) as rt,
        mock.patch.dict(os.environ, INSTAGRAM_ACCESS_TOKEN=TOKEN),
    ):
        rt.clock, allowance = clock, rt.settings.instagram_calls_per_hour
        fill(rt, 25 * allowance)

        def half_a_second_passes():
            clock.advance(seconds=0.5)
            return False

        end = clock() + timedelta(days=1)
        while clock() < end:
            read_waiting_jobs(rt, counts, half_a_second_passes)
            clock.now = clock().replace(second=0, microsecond=0) + timedelta(minutes=1)
        read = scalar(rt.db, "select count(distinct social_profile_id) from instagram_posts")
    assert read == counts["read"]
    report(
        "API calls for a profile with its posts", round(len(meta.calls) / read, 2), "", at_most=1
    )
    report("Profiles read in a day, of 24 allowances", 100 * read / 24 / allowance, "%", 95)
    busiest = busiest_hour(called_at for called_at, _ in meta.calls)
    report("Calls in the busiest rolling hour", busiest, "calls", at_most=allowance)


def posts_in_results(bench):
    with bench.runtime(**SETTINGS) as rt:
        fill(rt, 100_000 if bench.full else 20_000)
        collector, with_posts = Collector(rt), []
        twelve = [post(rt.now(), days, caption=CAPTION) for days in range(1, 13)]

        def seconds_a_result(**changes):
            jobs = [collector.lease() for _ in range(RESULTS_A_ROUND)]
            start = time.perf_counter()
            assert all(collector.complete(job, **changes).status == 200 for job in jobs)
            elapsed = time.perf_counter() - start
            with_posts[:] = map(handle_of, jobs)
            return elapsed / RESULTS_A_ROUND

        def again():
            add_jobs(rt, *with_posts, priority=100)
            return seconds_a_result(posts=twelve)

        times = medians(
            11, bare=seconds_a_result, new=lambda: seconds_a_result(posts=twelve), known=again
        )
    report("A result without posts", times["bare"] * 1000, "ms")
    report("With 12 new posts", times["new"] / times["bare"], at_most=2)
    report("With 12 known posts", times["known"] / times["bare"], at_most=2)


def run(bench):
    simulated_day(bench)
    posts_in_results(bench)
