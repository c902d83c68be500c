import logging
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime

import pytest
from werkzeug import Response

from chalicelib.core.database import scalar
from chalicelib.core.errors import UsageError
from chalicelib.core.http import MAX_REPLY_BYTES
from chalicelib.local.youtube.data_api import KEY
from chalicelib.platforms.youtube.api import quota
from chalicelib.platforms.youtube.api.client import Api
from chalicelib.platforms.youtube.api.quota import QuotaWait
from chalicelib.platforms.youtube.api.reserve import duty_reserve, spare_units
from tests.support.tasks import drain_tasks
from tests.support.youtube import column, track

RESET = datetime(2027, 3, 11, 8, tzinfo=UTC)


def ask(rt, keep=0):
    return Api(rt).call("channels", {"part": "id", "forHandle": "nobody"}, keep)


def search(rt):
    return Api(rt).call("search", {"part": "snippet", "q": "food"})


def used(rt):
    query = "select project || ' ' || bucket, sum(used) from youtube_quota_days group by 1"
    return dict(rt.db.execute(query).fetchall())


@pytest.mark.parametrize(
    "error", ["quotaExceeded", "dailyLimitExceeded", "perDayMessage", "perDayUnit"]
)
def test_an_empty_bucket_is_left_alone_until_the_reset(rt, youtube, clock, error):
    youtube.inject("channels", error)
    for _ in range(2):
        with pytest.raises(QuotaWait) as wait:
            ask(rt)
    assert (wait.value.until, youtube.requests["channels"]) == (RESET, 1)
    assert search(rt).verdict == "ok"
    clock.now = RESET
    assert ask(rt).verdict == "ok"


@pytest.mark.parametrize(
    "fault",
    [
        "rateLimitExceeded",
        "backendError",
        Response("<html>", 200),
        Response("<html>", 404),
        Response("[" * 100_000, 200),
        Response(b"{}" + b" " * MAX_REPLY_BYTES, 200),
        Response(status=302, headers={"Location": "/youtube/v3/search"}),
        0.6,
    ],
)
def test_a_passing_failure_is_tried_again_and_each_try_is_counted(rt, youtube, fault):
    rt.settings.youtube_timeout_seconds = 0.3
    youtube.inject("channels", fault)
    assert ask(rt).verdict == "ok"
    assert used(rt) == {"default shared": youtube.requests["channels"]}
    assert youtube.requests["channels"] >= 2 and set(youtube.requests) == {"channels"}


@pytest.mark.parametrize("error", ["API_KEY_INVALID", "keyInvalid", "accessNotConfigured"])
def test_a_bad_key_is_disabled_with_an_alert_and_recovers(rt, youtube, clock, command, error):
    youtube.inject("channels", error)
    for _ in range(2):
        with pytest.raises(QuotaWait) as wait:
            ask(rt)
    assert youtube.requests["channels"] == 1
    assert error in scalar(rt.db, "select message from alerts where level = 'critical'")
    assert "Key 1 (" in command("youtube:quota").err
    assert (wait.value.until - clock.now).seconds == 300
    clock.advance(minutes=rt.settings.youtube_key_retry_minutes)
    assert ask(rt).verdict == "ok"
    assert scalar(rt.db, "select cleared_at from alerts") == clock.now


def test_the_next_key_takes_over_and_no_key_is_ever_written_down(rt, youtube, monkeypatch, caplog):
    caplog.set_level(logging.DEBUG)
    monkeypatch.setenv("YOUTUBE_API_KEYS", f"wrong-key-1,{KEY}")
    error = '{"error": {"message": "api_key:wrong-key-1", "errors": [{"reason": "keyInvalid"}]}}'
    youtube.inject("channels", Response(error, 400))
    assert ask(rt).verdict == ask(rt).verdict == "ok"
    assert youtube.requests["channels"] == 3
    alerts = column(rt, "select alerts::text from alerts where cleared_at is null")
    written = caplog.text + alerts[0] + str(youtube.calls)
    assert "wrong-key-1" not in written and KEY not in written


@pytest.mark.parametrize("entry", ["se cret", '"secret"', "AIzaOne:AIzaSecret", "secret:research"])
def test_a_malformed_key_is_named_by_its_place(rt, monkeypatch, entry):
    monkeypatch.setenv("YOUTUBE_API_KEYS", f"good,{entry}")
    with pytest.raises(UsageError, match="Entry 2") as error:
        ask(rt)
    assert "cret" not in str(error.value)


def test_keys_share_their_projects_quota_and_serve_only_their_pool(rt, youtube, monkeypatch):
    youtube.api.projects = {"a": "one", "b": "one", "c": "two", "d": "three"}
    monkeypatch.setenv("YOUTUBE_API_KEYS", "a:one:default,b:one:default,c:two:research,d:three")
    rt.settings.youtube_daily_quota = 2
    for _ in range(4):
        ask(rt)
    with pytest.raises(QuotaWait):
        ask(rt)
    search(rt)
    assert used(rt) == {"one shared": 2, "three shared": 2, "two search": 1}


def test_concurrent_workers_cannot_overspend(rt, youtube):
    rt.settings.youtube_daily_quota = 47

    def work(_):
        with pytest.raises(QuotaWait):
            list(Api(rt).call_each("channels", [{"part": "id", "id": "x"}] * 50))
        rt.database.close()

    with ThreadPoolExecutor(6) as workers:
        list(workers.map(work, range(6)))
    assert youtube.api.spent["shared"] == 47
    assert column(rt, "select units from google_api_quota_usages") == [47]


def test_the_reset_follows_pacific_daylight_saving():
    assert (
        quota.next_reset(datetime(2027, 3, 14, 7, 59, tzinfo=UTC)).isoformat()[5:13] == "03-14T08"
    )
    assert quota.next_reset(datetime(2027, 3, 14, 8, tzinfo=UTC)).isoformat()[5:13] == "03-15T07"


def test_optional_work_leaves_what_duty_needs_before_the_reset(rt, youtube, command, clock):
    track(rt, *(youtube.world.add_channel() for _ in range(100)))
    rt.settings.youtube_daily_quota = 5
    assert duty_reserve(rt) == 4  # Today's updates, and tomorrow's before 08:00.
    ask(rt, keep=4)
    with pytest.raises(QuotaWait):
        ask(rt, keep=4)
    command("social:scrape-daily-followers")
    drain_tasks(rt, "imports-youtube")
    assert (duty_reserve(rt), spare_units(rt)) == (2, 0)


def test_waiting_for_quota_uses_up_no_try(rt, youtube, command, clock):
    track(rt, *(youtube.world.add_channel() for _ in range(51)))
    rt.settings.youtube_daily_quota = 1
    command("social:scrape-daily-followers")
    drain_tasks(rt, "imports-youtube")
    query = "select tries, run_at from tasks where queue = 'imports-youtube'"
    assert rt.db.execute(query).fetchall() == [(0, RESET)]
    clock.now = RESET
    drain_tasks(rt, "imports-youtube")
    assert scalar(rt.db, "select count(*) from social_profile_daily_metrics") == 51


def test_a_reset_that_comes_late_at_google_does_not_cost_the_day(rt, youtube, clock):
    clock.now = RESET
    youtube.inject("channels", "quotaExceeded")
    with pytest.raises(QuotaWait) as wait:
        ask(rt)
    assert wait.value.until == RESET.replace(minute=10)
    clock.now = wait.value.until
    assert ask(rt).verdict == "ok"
