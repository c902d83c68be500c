import random

import pytest

from chalicelib.actions import retries
from chalicelib.collectors import steering
from tests.support.admin import Client
from tests.support.collector import Collector, add_jobs, add_profiles, handle_of
from tests.support.tasks import drain_tasks

JOBS = "/api/admin/jobs"


def handles(admin, **query):
    return [job["handle"] for job in admin.rows(JOBS, **query)]


@pytest.mark.parametrize("limit", [1, 7, 50])
def test_the_queues_pages_come_in_the_order_of_leasing(rt, admin, limit):
    chance = random.Random(limit)
    for number in range(30):
        add_jobs(rt, f"h{number}", priority=chance.choice([-10, 0, 10, 20]))
    listed = handles(admin, limit=limit)
    assert listed == Collector(rt).drain()
    assert handles(admin, status="finished", limit=limit) == [f"h{n}" for n in range(29, -1, -1)]


def test_jobs_are_filtered_by_platform_collector_and_error_text(rt, admin):
    add_jobs(rt, "a", "b", "c")
    one, two = Collector(rt, "one"), Collector(rt, "two")
    one.fail(one.lease(), "not_found", "100% Gone")
    two.fail(failed := two.lease(), "rate_limited", "1000 requests")
    two.complete(two.lease())
    second = admin.rows("/api/admin/collectors")[1]["id"]
    assert handles(admin, status="finished", collector=second) == ["c", "b"]
    assert handles(admin, status="failed", error="100% gone") == ["a"]
    assert handles(admin, status="failed", error="RATE_") == ["b"]
    assert handles(admin, status="finished", platform="youtube") == []
    (failure,) = admin.get(f"{JOBS}/{failed['id']}").json["failures"]
    assert (failure["collector"], failure["error_message"]) == ("two", "1000 requests")


def test_a_boosted_job_is_leased_next(rt, admin):
    add_jobs(rt, "first", priority=30)
    add_jobs(rt, "last", priority=-10)
    admin.change(f"/jobs/{admin.rows(JOBS)[1]['id']}/boost")
    job = Collector(rt).lease()
    assert (handle_of(job), job["priority"]) == ("last", 31)
    assert admin.post(f"{JOBS}/{job['id']}/boost").status == 409


def test_the_holder_of_a_cancelled_job_cannot_complete_it(rt, admin):
    add_jobs(rt, "a")
    collector = Collector(rt)
    job = collector.lease()
    admin.change(f"/jobs/{job['id']}/cancel")
    assert collector.complete(job).status == 409
    admin.change(f"/jobs/{job['id']}/retry")
    assert collector.drain() == ["a"]
    assert admin.post(f"{JOBS}/{job['id']}/retry").status == 409


@pytest.mark.parametrize("seconds", [10, 0])
def test_everything_that_matches_is_cancelled_and_retried(rt, clock, admin, monkeypatch, seconds):
    monkeypatch.setattr(steering, "BATCH_SIZE", 4)
    monkeypatch.setattr(retries, "_SECONDS_AT_ONCE", seconds)
    names = [f"h{number}" for number in range(10)]
    run = admin.change("/imports", text="\n".join(names), platform="instagram")["id"]
    assert admin.change("/cancel-jobs", status="queued", dry_run=True)["jobs"] == 10
    assert admin.change("/cancel-jobs", status="queued")["goes_on"] == (not seconds)
    clock.advance(seconds=1)
    add_jobs(rt, "later")
    drain_tasks(rt, "admin")
    assert handles(admin) == ["later"]
    assert admin.get(f"/api/admin/imports/{run}").json["failed"] == 10

    admin.change("/retry-jobs", status="cancelled")
    drain_tasks(rt, "admin")
    assert sorted(Collector(rt).drain()) == [*names, "later"]
    progress = admin.get(f"/api/admin/imports/{run}").json
    assert (progress["done"], progress["failed"], bool(progress["finished_at"])) == (10, 0, True)
    assert len(admin.rows("/api/v1/profiles", workspace="default")) == 10


def test_a_bulk_change_needs_its_status_spelled_out(admin):
    assert admin.post("/api/admin/cancel-jobs").status == 422
    assert admin.post("/api/admin/cancel-jobs", status="completed").status == 422


@pytest.mark.parametrize("code", ["rate_limited", "not_found"])
def test_a_retried_import_job_still_adds_the_watcher(rt, admin, code):
    admin.change("/imports", text="instagram.com/a", workspace="Ours")
    collector = Collector(rt)
    collector.fail(job := collector.lease(), code)
    admin.change(f"/jobs/{job['id']}/retry")
    assert collector.drain() == ["a"]
    assert len(admin.rows("/api/v1/profiles", workspace="Ours")) == 1


def test_dead_tasks_are_listed_retried_and_discarded(admin, filled):
    (task,) = admin.rows("/api/admin/dead-tasks", queue="thumbnails")
    assert "Deleted 0" in admin.change("/dead-tasks/discard", queue="admin")["message"]
    assert "Queued 1" in admin.change("/dead-tasks/retry", id=task["id"])["message"]
    assert admin.rows("/api/admin/dead-tasks") == []


def test_a_rescrape_among_bonus_jobs_stays_ahead_of_later_duty(rt):
    add_jobs(rt, "bonus", priority=-10, job_type="bonus_scrape")
    Client.of(rt).change(f"/profiles/{add_profiles(rt, 'wanted')[0]}/rescrape")
    add_jobs(rt, "duty", priority=20)
    assert Collector(rt).drain() == ["wanted", "duty", "bonus"]
