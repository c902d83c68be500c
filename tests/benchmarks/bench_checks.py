"""What judging each result costs a collector's cycle."""

import statistics
from unittest import mock

from chalicelib.core.database import scalar
from chalicelib.platforms.instagram import results
from tests.benchmarks.bench_collector import SETTINGS, fill
from tests.benchmarks.harness import report, seconds
from tests.support.collector import Collector, handle_of

# complete_instagram_job without the call of judge_result.
_UNCHECKED = """
    create function complete_unchecked(
        p_client uuid, p_job uuid, p_handle text, p_result jsonb, p_now timestamptz, p_posts jsonb
    ) returns text language plpgsql set enable_seqscan = off as $$
    declare
        v_outcome text := complete_job(p_client, p_job, p_handle, p_result, p_now);
        v_profile bigint;
    begin
        if v_outcome = 'completed' then
            v_profile := store_result('instagram', p_handle, p_client, p_result, p_now);
        end if;
        return v_outcome;
    end $$
"""

_CALL = "complete_unchecked(client_id, %(job)s, %(handle)s, %(result)s, %(now)s, %(posts)s)"

# Day by day, as real readings lie on disk.
_HISTORY = """
    insert into social_profile_daily_metrics (social_profile_id, date, taken_at, followers_count)
    select id, current_date - age, now() - age * interval '1 day', 15000
    from generate_series(30, 3, -3) age, social_profiles order by age desc, id
"""


def run(bench):
    profiles, rounds = (100_000, 1500) if bench.full else (20_000, 400)
    with bench.runtime(**SETTINGS) as rt:
        fill(rt, profiles)
        rt.db.execute("update social_profiles set external_id = id::text")
        for statement in (_HISTORY, _UNCHECKED, "vacuum analyze", "checkpoint"):
            rt.db.execute(statement)
        collector = Collector(rt)
        unchecked = {"_COMPLETE": results.queue.reporting(_CALL), "_to_judge": lambda *_: {}}

        def cycles():
            for _ in range(5):
                job = collector.lease()
                reply = collector.complete(job, external_id=handle_of(job).removeprefix("user"))
                assert reply.status == 200

        # In short turns, so that noise hits both alike.
        checked_times, unchecked_times = [], []
        for _ in range(rounds):
            checked_times.append(seconds(cycles))
            with mock.patch.multiple(results, **unchecked):
                unchecked_times.append(seconds(cycles))
        assert scalar(rt.db, "select count(*) from set_aside_readings") == 0
    checked, bare = statistics.median(checked_times), statistics.median(unchecked_times)
    report("lease + complete with the checks", checked / 5 * 1000, "ms")
    report("lease + complete with the checks, against without", checked / bare, at_most=1.1)
