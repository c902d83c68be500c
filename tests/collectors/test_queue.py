import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from chalicelib.collectors.models import FailReply, LeaseReply
from chalicelib.core.database import scalar
from tests.support.collector import JOBS, Collector, add_jobs, handle_of


@pytest.fixture
def first(rt):
    return Collector(rt, "first")


@pytest.fixture
def second(rt):
    return Collector(rt, "second")


def state(rt, job):
    query = "select status::text, priority, attempts, error_code from collector_jobs where id = %s"
    return rt.db.execute(query, [job["id"]]).fetchone()


def test_a_leased_job_has_the_specified_shape(rt, first):
    add_jobs(rt, "example")
    job = first.lease()
    LeaseReply(job=job)
    assert job == {
        "id": job["id"],
        "source": "instagram",
        "status": "leased",
        "priority": 10,
        "payload": {
            "job_type": "daily_scrape",
            "social_profile_id": 1,
            "input_url": "https://www.instagram.com/example/",
        },
        "lease_expires_at": "2027-03-10T12:05:00Z",
    }
    assert first.lease() is None


def test_a_lease_takes_only_its_source(rt, first):
    add_jobs(rt, "a")
    assert first.call("POST", f"{JOBS}/lease", {"source": "youtube"}).json == {"job": None}


def test_one_order_holds_across_queued_jobs_and_expired_leases(rt, first, second, clock):
    add_jobs(rt, "a", "b", "c")
    first.lease(), first.lease()
    add_jobs(rt, "urgent", priority=20)
    add_jobs(rt, "low", priority=0)
    clock.advance(seconds=300)
    assert second.drain() == ["urgent", "a", "b", "c", "low"]


def test_a_live_lease_is_not_given_away(rt, first, second, clock):
    add_jobs(rt, "a")
    job = first.lease()
    clock.advance(seconds=299)
    assert second.lease() is None
    assert first.complete(job).status == 200


def test_a_late_collector_cannot_overwrite_a_newer_attempt(rt, first, second, clock):
    add_jobs(rt, "a")
    job = first.lease()
    clock.advance(seconds=300)
    assert first.complete(job).refusal == (409, "lease_expired")
    assert second.lease()["id"] == job["id"]
    assert first.complete(job, followers_count=1).refusal == (409, "not_lease_holder")
    assert first.fail(job).refusal == (409, "not_lease_holder")
    assert second.complete(job, followers_count=2).status == 200
    assert first.complete(job, followers_count=1).refusal == (409, "not_lease_holder")
    assert second.complete(job, followers_count=3).refusal == (409, "already_completed")
    assert scalar(rt.db, "select followers_count from social_profile_daily_metrics") == 2


def test_a_recovered_lease_still_tells_its_holder_that_it_expired(rt, first, second, clock):
    add_jobs(rt, "a")
    job = first.lease()
    add_jobs(rt, "urgent", priority=20)
    clock.advance(seconds=300)
    assert handle_of(second.lease()) == "urgent"
    assert first.complete(job).refusal == (409, "lease_expired")


@pytest.mark.parametrize(
    "job_id", ["9c3f4a2b-0000-4000-8000-000000000000", "7", "x" * 5000, "\0", "\ud800", "' or 1=1"]
)
def test_an_unknown_or_malformed_job_id_is_404(first, job_id):
    job = {"id": job_id, "payload": {"input_url": "https://www.instagram.com/a/"}}
    assert first.complete(job).refusal == (404, "job_not_found")
    assert first.complete(job, title=None).refusal == (404, "job_not_found")
    assert first.fail(job).refusal == (404, "job_not_found")


def test_a_retry_goes_to_the_back_of_priority_zero(rt, first, second):
    add_jobs(rt, "a", priority=30)
    add_jobs(rt, "b", priority=0)
    job = first.lease()
    reply = first.fail(job)
    FailReply(**reply.json)
    assert reply.json == {"job": {"id": job["id"], "status": "queued"}}
    assert second.drain() == ["b", "a"]


def test_a_retry_never_raises_a_priority(rt, first):
    add_jobs(rt, "a", priority=-10, job_type="bonus_scrape")
    job = first.lease()
    first.fail(job)
    assert state(rt, job) == ("queued", -10, 1, "scrape_error")


@pytest.mark.parametrize(
    ("code", "message", "status", "stored"),
    [
        ("scrape_error", "Login required", "queued", "scrape_error"),
        ("scrape_error", None, "queued", "scrape_error"),
        ("scrape_error", "User Not Found", "failed", "scrape_error"),
        ("scrape_error", "got HTTP 404", "failed", "scrape_error"),
        ("scrape_error", "x" * 3000 + " STATUS 404", "failed", "scrape_error"),
        ("tab_closed", "", "queued", "tab_closed"),
        ("rate_limited", "", "failed", "rate_limited"),
        ("not_found", "", "failed", "not_found"),
        ("profile_not_found", "", "failed", "not_found"),
    ],
)
def test_the_code_and_message_decide_on_a_retry(rt, first, code, message, status, stored):
    add_jobs(rt, "a")
    job = first.lease()
    assert first.fail(job, code, message).json["job"]["status"] == status
    assert state(rt, job)[::3] == (status, stored)


def test_the_failing_collector_is_excluded_for_ten_minutes(rt, first, clock):
    add_jobs(rt, "a")
    first.fail(first.lease())
    clock.advance(seconds=599)
    assert first.lease() is None
    clock.advance(seconds=1)
    assert first.lease() is not None


def test_the_second_retry_excludes_nobody(rt, first, second):
    add_jobs(rt, "a")
    first.fail(first.lease())
    second.fail(second.lease())
    second.fail(second.lease())
    assert first.lease() is not None


def test_five_failures_exhaust_a_job(rt, first, clock):
    add_jobs(rt, "a")
    statuses = []
    while job := first.lease():
        statuses.append(first.fail(last := job).json["job"]["status"])
        clock.advance(minutes=10)
    assert statuses == ["queued"] * 4 + ["failed"]
    assert state(rt, last) == ("failed", 0, 5, "attempts_exhausted")


def test_five_expired_leases_exhaust_a_job(rt, first, clock):
    add_jobs(rt, "a")
    for _ in range(5):
        job = first.lease()
        clock.advance(seconds=300)
    assert first.lease() is None
    assert state(rt, job) == ("failed", 10, 5, "attempts_exhausted")


def test_lease_next_hands_out_the_next_job_only_after_an_accepted_report(rt, first):
    add_jobs(rt, "a", "b", "c")
    a = first.lease()
    assert first.complete(a, lease_next=True, handle="other").status == 422
    assert first.stats()["leased"] == 1
    b = first.complete(a, lease_next=True).json["next_job"]
    assert first.complete(a, lease_next=True).status == 409
    c = first.fail(b, "not_found", lease_next=True).json["next_job"]
    assert (handle_of(b), handle_of(c)) == ("b", "c")
    assert first.complete(c, lease_next=True).json["next_job"] is None


def test_asking_again_raises_the_open_job_and_turns_bonus_into_duty(rt, first):
    add_jobs(rt, "a", priority=-10, job_type="bonus_scrape")
    add_jobs(rt, "a", priority=20)
    add_jobs(rt, "a", priority=10)
    job = first.lease()
    assert (job["priority"], job["payload"]["job_type"]) == (20, "daily_scrape")
    assert first.lease() is None


def test_stats_count_open_jobs_of_both_platforms(rt, first):
    add_jobs(rt, "a", "b", "c", "d")
    first.complete(first.lease())
    first.lease()
    assert first.call("GET", f"{JOBS}/stats").json == {
        "stats": {
            "instagram": {"queued": 2, "leased": 1, "total": 3},
            "youtube": {"queued": 0, "leased": 0, "total": 0},
        }
    }


def test_sixteen_collectors_never_hold_one_job_together(rt, clock):
    handles = [f"user{n}" for n in range(800)]
    add_jobs(rt, *handles)
    vanished = Collector(rt, "vanished")
    for _ in range(100):
        vanished.lease()
    clock.advance(seconds=300)
    collectors = [Collector(rt, f"collector {n}") for n in range(16)]
    together = threading.Barrier(16)

    def work(collector):
        together.wait()
        try:
            return collector.drain()
        finally:
            rt.database.close()

    with ThreadPoolExecutor(16) as pool:
        shares = list(pool.map(work, collectors))
    assert sorted(handle for share in shares for handle in share) == sorted(handles)
    assert sum(map(bool, shares)) > 8
    assert scalar(rt.db, "select sum(attempts) from collector_jobs") == 900
    assert scalar(rt.db, "select count(*) from social_profile_daily_metrics") == 800
