import logging

import pytest

from chalicelib.core.errors import PostboxError
from chalicelib.local.instagram.server import TOKEN, GraphError
from chalicelib.platforms.instagram.api.status import api_status
from tests.support.collector import add_jobs
from tests.support.http_stand_in import stand_in


def test_the_check_names_the_account(meta, command):
    assert "@own_account.synthetic" in command("instagram:check").out


def test_the_check_names_each_missing_step_in_turn(rt, meta, command, monkeypatch):
    def missing():
        with pytest.raises(PostboxError) as refusal:
            command("instagram:check")
        return str(refusal.value)

    user_id, rt.settings.instagram_user_id = rt.settings.instagram_user_id, None
    meta.has_permissions = False
    monkeypatch.delenv("INSTAGRAM_ACCESS_TOKEN")
    assert "Set INSTAGRAM_ACCESS_TOKEN and INSTAGRAM_USER_ID" in missing()
    rt.settings.instagram_user_id = "1234"
    for token in ("two\nlines", "tökenÿ€", "expired"):
        monkeypatch.setenv("INSTAGRAM_ACCESS_TOKEN", token)
        assert "Facebook Login" in missing()
    monkeypatch.setenv("INSTAGRAM_ACCESS_TOKEN", f" {TOKEN}\n")
    assert "INSTAGRAM_USER_ID is not" in missing()
    rt.settings.instagram_user_id = user_id
    assert "instagram_manage_insights" in missing()


def test_the_check_makes_no_call_while_throttled(rt, started, read, command):
    add_jobs(rt, "nasa")
    started.faults.append(GraphError(4))
    read()
    with pytest.raises(PostboxError, match=r"throttling.*12:30 UTC"):
        command("instagram:check")
    assert len(started.calls) == 1


def test_a_dead_token_is_told_once_by_webhook_and_a_new_one_resumes(
    rt, started, read, command, clock, jobs, monkeypatch, caplog
):
    caplog.set_level(logging.INFO)
    add_jobs(rt, "nasa")
    started.token = "the-next-token"
    started.faults.append(GraphError(190, f"Malformed access token {TOKEN}"))
    with stand_in() as webhook:
        webhook.replies["/hook"] = (200, {}, b"ok")
        monkeypatch.setenv("ALERT_WEBHOOK_URL", f"{webhook.url}/hook")
        for _ in range(4):
            read()
            command("alerts:send")
            clock.advance(minutes=15)
        ((_, alert),) = webhook.requests
        assert b"ALERT instagram-api" in alert and b"Make a new one" in alert
        assert jobs() == {"nasa": ("queued", 0, None)}
        with pytest.raises(PostboxError, match="has expired") as by_hand:
            command("instagram:read")
        told = [alert.decode(), caplog.text, api_status(rt).message, str(by_hand.value)]
        assert not any(TOKEN in text for text in told)

        monkeypatch.setenv("INSTAGRAM_ACCESS_TOKEN", "the-next-token")
        assert read()["read"] == 1
        command("alerts:send")
        assert b"RECOVERED instagram-api" in webhook.requests[1][1]


@pytest.mark.parametrize("code", [10, 200, 299])
def test_a_missing_permission_raises_one_alert_even_if_the_check_up_passes(
    rt, started, read, clock, open_alerts, code
):
    class Denied(dict):
        def get(self, handle, default):
            if handle.startswith("creator"):
                raise GraphError(code)
            return default

    add_jobs(rt, *(f"creator{number}" for number in range(10)))
    started.accounts = Denied()
    for _ in range(3):
        read()
        clock.advance(minutes=15)
    assert rt.db.execute("select count(*) from alerts").fetchone() == (1,)
    assert [level for level, _ in open_alerts()] == ["critical"]
    started.accounts = {}
    assert read()["read"] == 10 and open_alerts() == []


def test_the_check_fails_if_the_api_shows_nobody(meta, command):
    meta.accounts["own_account.synthetic"] = None
    assert "works" in command("instagram:check").out
    meta.accounts["instagram"] = None
    with pytest.raises(PostboxError, match="INSTAGRAM_USER_ID"):
        command("instagram:check")


def test_the_alert_clears_by_itself_with_no_job_waiting(meta, read, clock, open_alerts):
    meta.has_permissions = False
    read()
    assert len(open_alerts()) == 1
    meta.has_permissions = True
    clock.advance(minutes=15)
    read()
    assert open_alerts() == []


def test_a_wrong_account_id_marks_no_profile_as_unseen(rt, meta, read, jobs):
    add_jobs(rt, "nasa")
    meta.faults.append(GraphError(110, "Invalid user id"))
    read()
    assert jobs() == {"nasa": ("queued", 0, None)}
    assert "INSTAGRAM_USER_ID" in api_status(rt).message
