import pytest

from chalicelib.core.database import scalar
from tests.support.collector import Collector, add_jobs

ROWS_READ = """
    select sum(pg_stat_get_xact_tuples_returned(oid)) from pg_class
    where relname ^@ 'collector_jobs' or relname ^@ 'social_profile'
"""


def every_call(collector, clock):
    collector.lease()
    clock.advance(seconds=300)
    job = collector.lease()
    assert collector.complete(job, handle="wrong").status == 422
    job = collector.complete(job, lease_next=True).json["next_job"]
    job = collector.fail(job, lease_next=True).json["next_job"]
    assert collector.fail(job, "not_found").status == 200
    assert collector.complete(job).status == 409


@pytest.mark.parametrize("statistics", ["fresh", "stale"])
def test_calls_stay_on_their_indexes_when_a_short_queue_grows_long(rt, clock, statistics):
    rt.db.execute("alter table collector_jobs set (autovacuum_enabled = off)")
    collector = Collector(rt)
    add_jobs(rt, *(f"early{n}" for n in range(30)))
    rt.db.execute("vacuum analyze")
    for _ in range(8):  # Postgres settles on a cached plan after five calls.
        every_call(collector, clock)
    add_jobs(rt, *(f"user{n}" for n in range(30_000)))
    if statistics == "fresh":
        rt.db.execute("analyze")
    with rt.db.transaction():
        before = scalar(rt.db, ROWS_READ)
        every_call(collector, clock)
        assert 0 < scalar(rt.db, ROWS_READ) - before < 150
