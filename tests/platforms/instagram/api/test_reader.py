import io

import pytest
from werkzeug import Response

from chalicelib.core.database import scalar
from chalicelib.local.instagram import accounts
from chalicelib.local.instagram.server import GraphError
from chalicelib.platforms.instagram.api.status import api_status
from tests.support.collector import Collector, add_jobs, handle_of


def stored(rt, columns):
    query = f"select {columns} from social_profiles p left join newest_reading(p.id) on true"
    return rt.db.execute(query).fetchone()


def test_an_import_is_read_to_its_end_with_one_call_a_profile(rt, started, read, command, clock):
    links = b"instagram.com/nasa\ninstagram.com/natgeo\n"
    command("watchers:import", file=io.BytesIO(links))
    assert read() == {"read": 2, "calls": 2}
    assert scalar(rt.db, "select done from import_runs where finished_at is not null") == 2
    nasa = accounts.invent("nasa", clock())
    row = rt.db.execute(
        "select external_id, title, biography, followers_count, following_count, post_count,"
        " (select count(*) from instagram_posts where social_profile_id = p.id),"
        " (select name from collector_clients where id = collector_client_id)"
        " from social_profiles p, newest_reading(p.id) where handle = 'nasa'"
    ).fetchone()
    names = ("name", "biography", "followers_count", "follows_count", "media_count")
    assert row == (str(nasa["ig_id"]), *map(nasa.get, names), 24, "Meta API")


def test_it_takes_jobs_in_the_order_of_the_queue(rt, started, read):
    add_jobs(rt, "late", priority=10)
    add_jobs(rt, "early", priority=30)
    read()
    assert ["(early)" in fields for _, fields in started.calls] == [True, False]


def test_what_the_api_does_not_say_stays_as_a_browser_read_it(rt, started, read):
    add_jobs(rt, "nasa")
    Collector(rt).drain(profile_type="business", profile_data={"category": "Science"})
    add_jobs(rt, "nasa")
    started.accounts["nasa"] = {"id": "178411", "username": "NASA", "followers_count": 15500}
    assert read()["read"] == 1
    columns = "title, is_verified, profile_type, category, external_id, followers_count, post_count"
    assert stored(rt, columns) == (
        "Example Creator",
        True,
        "business",
        "Science",
        None,
        15500,
        None,
    )


def test_an_unseen_profile_goes_to_browsers_without_blame(rt, started, read, jobs):
    add_jobs(rt, "personal_one", "nasa")
    assert read() == {"left_to_browsers": 1, "read": 1, "calls": 2}
    assert jobs()["personal_one"] == ("queued", 0, "needs_browser")
    assert scalar(rt.db, "select count(*) from collector_failures") == 0
    assert scalar(rt.db, "select sum(not_found_days) from social_profiles") == 0
    assert read() == {}
    assert Collector(rt).drain() == ["personal_one"]


def test_an_unseen_profile_is_asked_for_again_after_30_days(rt, started, read, clock):
    add_jobs(rt, "personal_one")
    read()
    Collector(rt).drain()
    clock.advance(days=29)
    add_jobs(rt, "personal_one")
    assert read() == {"left_to_browsers": 1}
    clock.advance(days=1)
    started.accounts["personal_one"] = accounts.invent("personal_one", clock())
    assert read() == {"read": 1, "calls": 1}


@pytest.mark.parametrize("code", [4, 17, 32, 341, 368, 613])
def test_a_throttle_gives_the_job_back_and_stops_the_calls(rt, started, read, jobs, clock, code):
    add_jobs(rt, "first", "second")
    started.faults.append(GraphError(code, status=403))
    assert read() == {"calls": 1}
    assert set(jobs().values()) == {("queued", 0, None)}
    assert api_status(rt).state == "throttled"
    clock.advance(minutes=29)
    assert read() == {}
    clock.advance(minutes=1)
    assert read() == {"read": 2, "calls": 2}
    assert "(first)" in started.calls[1][1] and api_status(rt).state == "ready"


def test_a_passing_fault_is_tried_again_with_fewer_posts_after_error_1(rt, started, read):
    add_jobs(rt, "nasa")
    started.faults.append(GraphError(1, "Please reduce the amount of data", status=500))
    assert read() == {"read": 1, "calls": 2}
    assert "media.limit(6)" in started.calls[1][1]


@pytest.mark.parametrize("fault", [GraphError(2, status=503), Response("<h1>Sorry</h1>", 502)])
def test_an_outage_costs_no_attempt_and_alerts_after_an_hour(
    rt, started, read, jobs, clock, open_alerts, fault
):
    add_jobs(rt, "nasa")
    started.faults.extend([fault] * 100)
    for _ in range(60):
        read()
        clock.advance(minutes=1)
    assert open_alerts() == [] and len(started.calls) == 14
    read()
    assert "not answering" in open_alerts()[0][1]
    assert jobs() == {"nasa": ("queued", 0, None)}
    started.faults.clear()
    clock.advance(minutes=5)
    assert read()["read"] == 1 and open_alerts() == []


def test_an_address_that_does_not_answer_is_an_outage(rt, meta, read):
    rt.settings.instagram_api_url = "http://127.0.0.1:9/v25.0"
    read()
    assert api_status(rt).state == "unavailable"


def test_one_profile_that_always_fails_does_not_stop_the_others(rt, started, read, jobs):
    add_jobs(rt, "odd", "nasa")
    started.faults.extend([GraphError(2, status=500)] * 2)
    assert read() == {"failed": 1, "read": 1, "calls": 5}
    assert jobs()["odd"] == ("queued", 1, "api_error")


@pytest.mark.parametrize(
    "account",
    [
        {"username": "nasa"},
        {"username": "nasa", "followers_count": "1.2M"},
        {"username": "nasa", "followers_count": -1},
        {"username": "nasa", "followers_count": True},
        {"username": "somebody_else", "followers_count": 5},
        {"followers_count": 5},
    ],
)
def test_an_unknown_shape_is_a_named_failure(rt, started, read, jobs, account):
    add_jobs(rt, "nasa")
    started.accounts["nasa"] = account
    assert read()["failed"] == 1
    assert jobs() == {"nasa": ("queued", 1, "parse_error")}
    assert stored(rt, "followers_count") == (None,)


def test_a_refused_field_is_left_out_for_a_day(rt, started, read, clock):
    add_jobs(rt, "first", "second", "third")
    started.refused_fields = {"ig_id"}
    assert read() == {"read": 3, "calls": 5}
    assert "refuses these fields: ig_id" in api_status(rt).message
    assert stored(rt, "external_id, following_count is not null") == (None, True)
    started.refused_fields = set()
    for hours, asked in ((23, False), (1, True)):
        clock.advance(hours=hours)
        add_jobs(rt, "first")
        assert read() == {"read": 1, "calls": 1}
        assert ("ig_id" in started.calls[-1][1]) is asked


def test_a_refusal_that_names_no_field_drops_the_unlisted_ones_first(rt, started, read):
    add_jobs(rt, "nasa")
    started.faults.append(GraphError(100, "Ungültiger Parameter"))
    assert read() == {"read": 1, "calls": 2}
    assert stored(rt, "title, following_count, biography is not null") == (None, None, True)


def test_one_profiles_refusal_costs_the_next_one_no_field(rt, started, read):
    add_jobs(rt, "odd", "nasa")
    started.faults.extend([GraphError(100)] * 3)
    assert read() == {"read": 2, "calls": 5}
    assert scalar(rt.db, "select count(*) from instagram_posts") == 24


def test_one_profiles_permission_error_does_not_stop_the_others(rt, started, read, open_alerts):
    add_jobs(rt, "odd", "nasa")
    started.faults.append(GraphError(10))
    assert read() == {"failed": 1, "read": 1, "calls": 4} and open_alerts() == []


def test_half_an_emoji_in_a_caption_costs_only_that_post(rt, started, read, clock):
    add_jobs(rt, "nasa")
    account = started.accounts["nasa"] = accounts.invent("nasa", clock())
    account["media"][0]["caption"] = account["biography"] = "Cut off \ud83d"
    assert read() == {"read": 1, "calls": 1}
    assert scalar(rt.db, "select count(*) from instagram_posts") == 23


def test_a_throttle_that_lasts_three_hours_raises_an_alert(rt, started, read, clock, open_alerts):
    add_jobs(rt, "nasa")
    started.hourly_limit, started.sends_usage = 0, False
    for _ in range(7):
        assert open_alerts() == []
        read()
        clock.advance(minutes=30)
    assert "throttling" in open_alerts()[0][1]


def test_a_paused_reader_makes_no_call(rt, started, read, command):
    add_jobs(rt, "nasa")
    command("collectors:pause", name="Meta API")
    assert read() == {} and api_status(rt).state == "paused"
    command("collectors:reinstate", name="Meta API")
    assert read()["read"] == 1


def test_it_is_suspended_and_tested_again_like_any_collector(rt, started, read, command, clock):
    handles = [f"odd{number}" for number in range(25)]
    started.accounts = {handle: {"username": handle} for handle in handles}
    add_jobs(rt, *handles)
    assert read()["failed"] == 25
    command("collector:evaluate-token-health")
    assert api_status(rt).state == "suspended"
    started.accounts = {}
    add_jobs(rt, *(f"personal{number}" for number in range(6)))
    clock.advance(minutes=15)
    counts = read()
    assert (counts["left_to_browsers"], counts["read"]) == (6, 25)


def test_without_its_settings_it_is_no_collector(rt, started, read, command, monkeypatch, clock):
    assert "Meta API" in command("collectors:list").out
    monkeypatch.delenv("INSTAGRAM_ACCESS_TOKEN")
    add_jobs(rt, "nasa")
    assert read() == {}
    assert api_status(rt).state == "ready"  # Another process may have the settings.
    clock.advance(minutes=15)
    assert read() == {} and api_status(rt).state == "off"
    assert "Meta API" not in command("collectors:list").out
    assert handle_of(Collector(rt).lease()) == "nasa"
