"""Reading one profile at a time, and looking at what became of it."""

from chalicelib.core.database import scalar
from tests.support.collector import add_jobs, handle_of


def answer(collector, handle, followers=309_000, **changes):
    """Complete the collector's next job, which must be for this handle."""
    job = collector.lease()
    assert job and handle_of(job) == handle, job
    changes = {"followers_count": followers, "thumbnail_url": None} | changes
    assert collector.complete(job, **changes).status == 200


def read(rt, collector, handle, followers=309_000, **changes):
    add_jobs(rt, handle, priority=40)
    answer(collector, handle, followers, **changes)


def id_of(rt, handle):
    return scalar(rt.db, "select profile_id_of('instagram', %s)", [handle])


def history(rt, profile):
    """The follower counts of a handle or a profile's id, by day."""
    query = """select array(select followers_count::bigint from social_profile_daily_metrics
        where social_profile_id = %s order by date)"""
    return scalar(rt.db, query, [id_of(rt, profile) if isinstance(profile, str) else profile])


def set_aside(rt):
    return rt.db.execute(
        "select state::text, doubt::text from set_aside_readings order by id"
    ).fetchall()


def decide(rt, verb):
    """Accept or reject the newest set-aside reading, as an admin."""
    query = f"select {verb}_reading((select max(id) from set_aside_readings), 'admin', %s)"
    return scalar(rt.db, query, [rt.now()])
