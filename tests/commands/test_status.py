import pytest

from chalicelib.access import tokens
from chalicelib.commands.scheduling import run_scheduled
from chalicelib.commands.status import CHECKS, run_checks
from chalicelib.commands.table import COMMANDS
from chalicelib.core.errors import PostboxError
from chalicelib.platforms.youtube.api import keys, quota
from chalicelib.work.tasks import enqueue
from tests.support.collector import Collector, add_jobs, add_profiles
from tests.support.youtube import sync_new_channels


def state(rt, name):
    return run_checks(rt, [name])[0].state


def up_system(rt, token=None, method="GET"):
    monitor = Collector(rt, token="unused")
    monitor.token = token
    return monitor.call(method, "/up_system")


def test_a_new_installation_is_healthy_and_details_need_an_admin_token(rt, command):
    collector = command("collector:token", name="unused").out.strip()
    reply = up_system(rt)
    assert (reply.status, reply.json) == (200, {"status": "ok"})
    assert up_system(rt, method="HEAD").status == 200
    assert (up_system(rt, "1|wrong").status, up_system(rt, collector).status) == (401, 403)
    checks = up_system(rt, tokens.issue(rt, "root", "admin")).json["checks"]
    assert (len(checks), {check["state"] for check in checks}) == (len(CHECKS), {"ok"})


def test_a_silent_scheduler_is_503_until_it_has_caught_up(rt, clock):
    def tick():
        for entry in COMMANDS.values():
            if entry.schedule:
                run_scheduled(rt, entry)

    tick()
    clock.advance(minutes=20)
    assert up_system(rt).status == 200
    clock.advance(days=8)
    reply = up_system(rt)
    assert (reply.status, reply.json) == (503, {"status": "failing"})
    tick()
    assert up_system(rt).status == 200
    rt.db.execute("update command_runs set outcome = 'failed' where command = 'db:prune'")
    assert run_checks(rt, ["schedules"])[0].message.endswith(": db_prune.")


def test_only_collectors_with_an_active_token_can_be_silent(rt, clock):
    one, two = Collector(rt, "one"), Collector(rt, "two")
    one.heartbeat(), two.heartbeat()
    clock.advance(minutes=31)
    assert state(rt, "collectors") == "failing"
    one.heartbeat()
    assert state(rt, "collectors") == "warning"
    tokens.revoke(rt, int(two.token.split("|")[0]))
    assert state(rt, "collectors") == "ok"


def test_an_old_duty_job_is_seen_behind_newer_urgent_ones(rt, clock):
    add_jobs(rt, "bonus", priority=-10, job_type="bonus_scrape")
    clock.advance(days=3)
    add_jobs(rt, "old")
    clock.advance(hours=24)
    add_jobs(rt, "new", priority=30)
    assert state(rt, "queue_age") == "ok"
    clock.advance(minutes=1)
    assert state(rt, "queue_age") == "failing"


def test_overdue_and_dead_tasks_fail(rt, clock):
    enqueue(rt, "thumbnails", "copy_profile_picture", [{}])
    clock.advance(minutes=121)
    assert (state(rt, "queue_age"), state(rt, "dead_letters")) == ("failing", "ok")
    rt.db.execute("update tasks set status = 'dead'")
    assert (state(rt, "queue_age"), state(rt, "dead_letters")) == ("ok", "failing")


def test_empty_quota_warns_and_no_usable_key_fails(rt, youtube, monkeypatch):
    (key,) = keys.configured_keys(rt)
    assert state(rt, "quota") == "ok"
    quota.spend(rt, [key], "shared", 10_000, keep=0)
    assert state(rt, "quota") == "warning"
    keys.disable_key(rt, key, "keyInvalid")
    assert state(rt, "quota") == "failing"
    monkeypatch.setenv("YOUTUBE_API_KEYS", "not a key")
    assert state(rt, "quota") == "failing"


def test_the_video_sync_must_leave_its_marker(rt, youtube, command, clock):
    sync_new_channels(rt, youtube, 1)
    assert state(rt, "video_sync") == "ok"
    clock.advance(hours=3)
    assert state(rt, "video_sync") == "failing"
    command("youtube:sync-video-stats")
    assert state(rt, "video_sync") == "ok"


def test_stale_readings_alert_once_and_recover(rt, command, clock):
    add_profiles(rt, "a", "b", "c")
    command("health:check-daily-scrapes")
    clock.advance(days=2)
    with pytest.raises(PostboxError, match="instagram_freshness"):
        command("health:check-daily-scrapes")
    assert "3 of 3 profiles" in command("health:check-daily-scrapes", alert_only=True).out
    command("social:queue-daily-instagram")
    Collector(rt).drain(thumbnail_url=None)
    command("health:check-daily-scrapes")
    mails = rt.db.execute("select subject from alert_notices where channel = 'mail' order by id")
    key = "status:instagram_freshness"
    assert mails.fetchall() == [(f"ALERT {key}",), (f"RECOVERED {key}",)]
