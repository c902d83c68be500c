"""Voiding and merging while collectors and imports write."""

from concurrent.futures import ThreadPoolExecutor

from chalicelib.core.database import scalar
from tests.support.admin import Client, add_profile
from tests.support.collector import Collector, add_jobs

HANDLES = [f"p{number}" for number in range(40)]

EVERY_COUNT = """select array(
    select followers_count::bigint from social_profile_daily_metrics
    union all select followers_count from set_aside_readings order by 1)"""

OUT_OF_STEP = """select count(*) from social_profiles p left join newest_reading(p.id) on true
    where last_scraped_at is distinct from taken_at"""


def at_once(rt, *jobs):
    """Each thread has a connection of its own."""

    def run(job):
        try:
            job()
        finally:
            rt.database.close()

    with ThreadPoolExecutor(len(jobs)) as pool:
        list(pool.map(run, jobs))


def test_voiding_while_collectors_write_loses_no_reading(rt, clock):
    admin, faulty = Client.of(rt), Collector(rt, "faulty")
    add_jobs(rt, *HANDLES)
    faulty.drain(followers_count=1000, thumbnail_url=None)
    clock.advance(hours=1)
    add_jobs(rt, *HANDLES)
    sound = [Collector(rt, name) for name in "ab"]

    def correct():
        for verb in ("void", "restore") * 5 + ("void",):
            admin.change(f"/{verb}-readings", collector="faulty")

    drains = [lambda c=c: c.drain(followers_count=1001, thumbnail_url=None) for c in sound]
    at_once(rt, correct, *drains)
    assert scalar(rt.db, EVERY_COUNT) == [1000] * 40 + [1001] * 40
    assert {row["followers_count"] for row in admin.rows("/api/v1/readings")} == {1001}
    assert scalar(rt.db, OUT_OF_STEP) == 0


def test_merges_that_race_an_import_leave_one_profile_each(rt):
    admin, importer, collector = Client.of(rt), Client.of(rt), Collector(rt)
    pairs = [(add_profile(rt, f"{h}.old"), add_profile(rt, h)) for h in HANDLES[:12]]

    def merge():
        for old, new in pairs:
            admin.change(f"/profiles/{old}/merge", into=new)

    def import_and_read():
        for handle in reversed(HANDLES[:12]):
            importer.change("/imports", text=f"instagram.com/{handle}.old")
            while job := collector.lease():
                assert collector.complete(job, thumbnail_url=None).status in (200, 409)

    at_once(rt, merge, import_and_read)
    watched = admin.rows("/api/v1/profiles", workspace="default")
    assert sorted(row["handle"] for row in watched) == sorted(HANDLES[:12])
    assert scalar(rt.db, "select count(*) from social_profiles") == 12
    assert scalar(rt.db, "select sum(done) from import_runs") == 12
