import random
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import psycopg
import pytest

from chalicelib.core.database import scalar
from chalicelib.imports.backfill import import_history
from chalicelib.imports.history import Reading
from chalicelib.platforms.links import Link
from tests.support.collector import Collector, add_profiles, handle_of
from tests.support.imports import import_handles, progress, watched


def test_overlapping_imports_and_collectors_settle_every_item_once(rt):
    handles = [f"h{number}" for number in range(150)]
    collectors = [Collector(rt, f"c{number}") for number in range(4)]
    imported = threading.Event()

    def collect(collector):
        with closing(rt.database):
            while True:
                last_round, job = imported.is_set(), collector.lease()
                while job:
                    if handle_of(job).endswith("0"):
                        reply = collector.fail(job, "not_found", lease_next=True)
                    else:
                        reply = collector.complete(job, lease_next=True)
                    assert reply.status == 200, reply
                    job = reply.json["next_job"]
                if last_round:
                    return

    def load(number):
        with closing(rt.database):
            for turn in range(4):
                shuffled = random.Random(number * 10 + turn).sample(handles, len(handles))
                import_handles(rt, *shuffled, workspace=f"w{turn}")
                found = [handle for handle in shuffled[:20] if not handle.endswith("0")]
                counts = [1, None, None, None, None]
                history = [Reading(1, Link("instagram", h), rt.today(), counts) for h in found]
                import_history(rt, history, f"w{turn}", pytest.fail)

    with ThreadPoolExecutor(7) as pool:
        collecting = [pool.submit(collect, collector) for collector in collectors]
        try:
            list(pool.map(load, range(3)))
        finally:
            imported.set()
        for future in collecting:
            future.result()
    assert progress(rt) == [("finished", 150, 135, 15)] * 12
    assert len(watched(rt)) == 4 * 135


def test_a_failure_while_settling_stores_nothing(rt):
    import_handles(rt, "a")
    rt.db.execute("alter table import_runs add check (done = 0)")
    with pytest.raises(psycopg.errors.CheckViolation), rt.db.transaction():
        add_profiles(rt, "a")
        rt.db.execute("update collector_jobs set status = 'completed', finished_at = created_at")
    assert scalar(rt.db, "select status from collector_jobs") == "queued"
    assert (watched(rt), progress(rt)) == (set(), [("running", 1, 0, 0)])


def test_settling_reads_a_few_rows_of_a_large_run_on_plans_made_for_a_small_one(rt):
    import_handles(rt, *(f"small{number}" for number in range(10)))
    rt.db.execute("analyze")
    collector = Collector(rt)
    collector.drain()
    import_handles(rt, *(f"h{number}" for number in range(5000)))
    job = collector.lease()
    rows_read = """
        select sum(pg_stat_get_xact_tuples_returned(oid)) from pg_class
        where relname ~ '^(import_|watchers|social_profiles)'"""
    with rt.db.transaction():
        rt.db.execute("set constraints all immediate")
        add_profiles(rt, "h0")
        before = scalar(rt.db, rows_read)
        rt.db.execute(
            "update collector_jobs set status = 'completed', finished_at = created_at,"
            " lease_expires_at = null where id = %s",
            [job["id"]],
        )
        assert 0 < scalar(rt.db, rows_read) - before < 20
    assert progress(rt)[1] == ("running", 5000, 1, 0)


def test_an_import_that_loses_a_deadlock_is_stored_once(rt):
    rt.db.execute("""
        create sequence tries;
        create function lose_once() returns trigger language plpgsql as $$
        begin
            if nextval('tries') = 1 then raise deadlock_detected; end if;
            return null;
        end $$;
        create trigger lose_once after insert on collector_jobs execute function lose_once()""")
    assert import_handles(rt, "a", "b").queued == 2
    assert progress(rt) == [("running", 2, 0, 0)]
