import json
from datetime import date

import pytest
from psycopg.rows import dict_row

from chalicelib.core.database import scalar
from chalicelib.platforms.instagram.models import CompleteReply
from tests.support.collector import JOBS, Collector, add_jobs, result_for


@pytest.fixture
def collector(rt):
    add_jobs(rt, "example")
    return Collector(rt)


def only_row(rt, table):
    (row,) = rt.db.cursor(row_factory=dict_row).execute(f"table {table}")
    return row


def test_a_public_result_is_stored_and_echoed(rt, collector, clock):
    job = collector.lease()
    reply = collector.complete(job)
    CompleteReply(**reply.json)
    result = result_for("example")
    assert reply.json == {"job": {"id": job["id"], "status": "completed", "result": result}}
    assert only_row(rt, "social_profile_daily_metrics") == {
        "social_profile_id": 1,
        "date": date(2027, 3, 10),
        "taken_at": clock.now,
        "collector_client_id": scalar(rt.db, "select id from collector_clients"),
        "followers_count": 15420,
        "following_count": 312,
        "post_count": 847,
        "video_count": None,
        "view_count": None,
        "daily_raw": {"post_count": 847},
    }
    profile = only_row(rt, "social_profiles")
    assert all(profile[field] == result[field] for field in result if field in profile)
    assert profile["last_scraped_at"] == clock.now


def test_a_private_profiles_unknown_counts_are_null(rt, collector):
    rt.settings.doubt_most_followers = 2**41
    result = {
        "handle": "@Example",
        "canonical_url": "https://www.instagram.com/example/",
        "followers_count": 2**40,
        "title": "",
        "is_private": True,
        "is_verified": False,
        "profile_type": "private",
        "following_count": None,
    }
    path = JOBS + "/{job}/complete"
    assert (
        collector.call("POST", path, {"result": result}, job=collector.lease()["id"]).status == 200
    )
    reading = only_row(rt, "social_profile_daily_metrics")
    counts = [reading[name] for name in ("followers_count", "following_count", "post_count")]
    assert counts == [2**40, None, None]


def test_a_utc_day_keeps_the_reading_taken_later(rt, collector, clock):
    for hours, followers in ((0, 1), (11, 2), (-5, 3), (6, 4)):
        clock.advance(hours=hours)
        add_jobs(rt, "example")
        collector.drain(followers_count=followers)
    readings = "select date, followers_count from social_profile_daily_metrics order by date"
    assert rt.db.execute(readings).fetchall() == [(date(2027, 3, 10), 2), (date(2027, 3, 11), 4)]


def test_a_failure_in_the_middle_of_complete_stores_nothing(rt, collector):
    job = collector.lease()
    tables = ("collector_jobs", "social_profiles", "social_profile_daily_metrics", "tasks")
    before = [rt.db.execute(f"table {table}").fetchall() for table in tables]
    # The picture's task is the last thing written.
    rt.db.execute("alter table tasks add constraint broken check (false)")
    assert collector.complete(job).refusal == (500, "server_error")
    assert [rt.db.execute(f"table {table}").fetchall() for table in tables] == before
    rt.db.execute("alter table tasks drop constraint broken")
    assert collector.complete(job).status == 200


def test_an_erased_profile_stays_erased(rt, collector):
    job = collector.lease()
    rt.db.execute("update social_profiles set sanitized_at = created_at")
    assert collector.complete(job).status == 200
    assert only_row(rt, "social_profiles")["title"] is None
    assert scalar(rt.db, "select count(*) from social_profile_daily_metrics") == 0


def test_each_client_has_its_own_successes_and_errors(rt, collector, command):
    add_jobs(rt, "b", "c", "d")
    other = Collector(rt, "other")
    job = collector.lease()
    collector.complete(job, title=None), collector.complete(job), collector.complete(job)
    collector.fail(collector.lease(), "tab_closed")
    other.fail(other.lease(), "profile_not_found")
    other.drain()
    rows = json.loads(command("collectors:list", format="json").out)
    assert [(r["name"], r["successes"], r["errors"], r["error_codes"]) for r in rows] == [
        ("collector", 1, 2, {"invalid_result": 1, "tab_closed": 1}),
        ("other", 2, 1, {"not_found": 1}),
    ]
