import random
from concurrent.futures import ThreadPoolExecutor

from chalicelib.core.database import scalar
from tests.support.admin import Client
from tests.support.collector import Collector

HANDLES = [f"h{number}" for number in range(30)]

_MISCOUNTED_RUNS = """
    select count(*) from import_runs run where (done, failed) <> (
        select count(*) filter (where status = 'done'), count(*) filter (where status = 'failed')
        from import_items where run_id = run.id)
"""
_STRANDED_ITEMS = """
    select count(*) from import_items where status = 'waiting' and not exists (
        select from collector_jobs where handle = reference and finished_at is null and awaited)
"""


def some_change(chance):
    profile = f"/profiles/{chance.randint(1, 20)}"
    return chance.choice(
        [
            *[("/imports", {"text": "\n".join(chance.sample(HANDLES, 8)), "platform": "instagram"})]
            * 3,
            ("/cancel-jobs", {"status": chance.choice(["queued", "leased"])}),
            ("/retry-jobs", {"status": chance.choice(["failed", "cancelled"])}),
            (f"{profile}/rescrape", {}),
            (f"{profile}/block", {"blocked": chance.random() < 0.2}),
            (f"{profile}/tracking", {"enabled": chance.random() < 0.7}),
            (f"{profile}/handle", {"handle": f"h{chance.randrange(60)}"}),
        ]
    )


def test_admins_and_collectors_at_once_neither_deadlock_nor_lose_an_import(rt, clock):
    rt.settings.collector_lease_seconds = rt.settings.collector_rate_limit_per_minute = 10**8

    def administer(seed):
        chance, admin = random.Random(seed), Client.of(rt)
        for _ in range(80):
            clock.advance(hours=9)  # So that imports keep needing scrapes.
            path, body = some_change(chance)
            reply = admin.post(f"/api/admin{path}", **body)
            assert reply.status < 500, (path, reply.text)
        rt.database.close()

    def collect(seed):
        chance, collector = random.Random(seed), Collector(rt, f"collector {seed}")
        while not all(admin.done() for admin in admins):
            if job := collector.lease():
                code = chance.choice([None, None, "not_found", "rate_limited", "scrape_error"])
                reply = collector.fail(job, code) if code else collector.complete(job)
                assert reply.status in (200, 409)
        rt.database.close()

    with ThreadPoolExecutor(4) as pool:
        admins = [pool.submit(administer, seed) for seed in (1, 2)]
        for work in (*admins, *[pool.submit(collect, seed) for seed in (3, 4)]):
            work.result()
    assert scalar(rt.db, "select count(*) from import_items where status = 'done'")
    assert (scalar(rt.db, _MISCOUNTED_RUNS), scalar(rt.db, _STRANDED_ITEMS)) == (0, 0)
