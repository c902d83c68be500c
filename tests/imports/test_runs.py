import io
import json
from datetime import timedelta

import pytest

from chalicelib.core.database import scalar
from chalicelib.core.errors import PostboxError
from chalicelib.imports.items import resume_deferred
from tests.support.collector import Collector, add_jobs, add_profiles
from tests.support.imports import import_handles, progress, watched


def items(command, run=1):
    rows = json.loads(command("imports:show", id=run, all=True, format="json").out)
    return [(row["line"], row["profile"], row["status"], row["error_code"]) for row in rows]


def test_a_list_becomes_jobs_in_its_order_with_the_specified_payload(rt, command):
    text = b"instagram.com/Zed\ninstagram.com/p/X\ninstagram.com/abe\ninstagram.com/zed/"
    output = command("watchers:import", file=io.BytesIO(text))
    assert output.out == (
        "Import 1: 2 queued, 0 watched without a scrape, 1 duplicates, 1 bad rows.\n"
    )
    assert "Line 2: this link names no profile" in output.err
    collector = Collector(rt)
    job = collector.lease()
    assert job["priority"] == 30
    assert job["payload"] == {
        "job_type": "watcher_import",
        "run_id": 1,
        "workspace_id": 1,
        "created_by": 1,
        "input_url": "https://www.instagram.com/zed/",
        "dedupe_key": "handle:zed",
    }
    collector.complete(job)
    assert progress(rt) == [("running", 3, 1, 1)]
    private = {"is_private": True, "following_count": None, "post_count": None}
    assert collector.drain(profile_type="private", **private) == ["abe"]
    assert progress(rt) == [("finished", 3, 2, 1)]
    assert watched(rt) == {("default", "zed"), ("default", "abe")}
    (run,) = json.loads(command("imports:list", format="json").out)
    assert (run["waiting"], run["finished_at"]) == (0, "2027-03-10T12:00:00Z")


def test_one_job_settles_every_workspace_and_an_open_job_is_reused(rt):
    add_jobs(rt, "a")
    collector = Collector(rt)
    job = collector.lease()
    import_handles(rt, "a", workspace="one")
    import_handles(rt, "a", workspace="two")
    collector.complete(job)
    assert collector.lease() is None
    assert watched(rt) == {("one", "a"), ("two", "a")}
    assert progress(rt) == [("finished", 1, 1, 0)] * 2


def test_a_profile_read_within_its_rotation_is_watched_without_a_scrape(rt):
    add_profiles(rt, "fresh", last_scraped_at=rt.now() - timedelta(days=2))
    add_profiles(rt, "stale", last_scraped_at=rt.now() - timedelta(days=3))
    rt.db.execute("update social_profiles set tracking_enabled = false")
    outcome = import_handles(rt, "fresh", "stale")
    assert (outcome.queued, outcome.watched) == (1, 1)
    assert watched(rt) == {("default", "fresh"), ("default", "stale")}
    assert Collector(rt).drain() == ["stale"]
    assert scalar(rt.db, "select bool_and(tracking_enabled) from social_profiles")


def test_blocked_and_sanitized_profiles_are_reported_and_never_watched(rt, command):
    add_profiles(rt, "b", "gone", "late")
    rt.db.execute("update social_profiles set blocked_at = created_at where handle = 'b'")
    rt.db.execute("update social_profiles set sanitized_at = created_at where id = 2")
    outcome = import_handles(rt, "b", "gone", "late")
    assert [row.reason for row in outcome.bad_rows] == [
        "this profile is blocked",
        "this profile was erased",
    ]
    rt.db.execute("update social_profiles set blocked_at = created_at where handle = 'late'")
    assert Collector(rt).drain() == ["late"]
    assert [item[3] for item in items(command)] == ["blocked", "sanitized", "blocked"]
    # The third had joined before it was blocked.
    assert (watched(rt), progress(rt)) == ({("default", "late")}, [("finished", 3, 0, 3)])


def test_a_dry_run_writes_nothing_and_reports_the_real_numbers(rt, command):
    add_profiles(rt, "fresh", last_scraped_at=rt.now())
    text = b"@fresh\n@new\n@NEW\n@bad-one\nyoutube.com/channel/UCabcdefghijklmnopqrstuv"
    options = {"platform": "instagram", "workspace": "New"}
    rt.db.execute("set default_transaction_read_only = on")
    dry = command("watchers:import", file=io.BytesIO(text), dry_run=True, **options)
    rt.db.execute("reset default_transaction_read_only")
    real = command("watchers:import", file=io.BytesIO(text), **options)
    assert dry.counts == real.counts == {"queued": 2, "watched": 1, "duplicates": 1, "bad_rows": 1}
    assert "Line 4: " in dry.err


def test_a_list_with_nothing_usable_fails_and_leaves_no_run(rt, command):
    with pytest.raises(PostboxError, match="no usable row"):
        command("watchers:import", file=io.BytesIO(b"hello"))
    assert scalar(rt.db, "select count(*) from workspaces") == 0
    with pytest.raises(PostboxError, match="no import 1"):
        command("imports:show", id=1)


def test_only_a_final_failure_fails_an_item(rt, command, clock):
    rt.settings.collector_max_attempts = 2
    import_handles(rt, "gone", "slow", "cancelled")
    collector, other = Collector(rt), Collector(rt, "other")
    collector.fail(collector.lease(), "not_found", "No such user")
    collector.fail(collector.lease())
    assert progress(rt) == [("running", 3, 0, 1)]
    cancel = "update collector_jobs set status = 'cancelled', finished_at = %s where handle = %s"
    rt.db.execute(cancel, [rt.now(), "cancelled"])
    assert other.lease()
    clock.advance(minutes=6)
    assert other.lease() is None
    assert [item[3] for item in items(command)] == ["not_found", "attempts_exhausted", "cancelled"]
    assert progress(rt) == [("finished", 3, 0, 3)]
    assert "No such user" in command("imports:show", id=1).out


def test_rate_limited_items_wait_until_they_are_requeued(rt, command):
    import_handles(rt, "a", "b", "c")
    import_handles(rt, "a", workspace="two")
    collector = Collector(rt)
    while job := collector.lease():
        collector.fail(job, "rate_limited")
    assert "0 waiting, 3 deferred" in command("imports:show", id=1).err
    add_profiles(rt, "b", last_scraped_at=rt.now())
    eligible = ("instagram", ["a", "b", "other"])
    assert resume_deferred(rt, *eligible, dry_run=True) == 2
    assert collector.lease() is None
    assert resume_deferred(rt, *eligible) == 2
    assert [item[2] for item in items(command)] == ["waiting", "done", "deferred"]
    assert collector.drain() == ["a"]
    assert progress(rt) == [("running", 3, 2, 0), ("finished", 1, 1, 0)]
    import_handles(rt, "c", workspace="two")
    collector.drain()
    assert progress(rt)[0] == ("finished", 3, 3, 0)
