import io
import re
from datetime import timedelta

import pytest

from chalicelib.actions.erasure import erase
from tests.support.admin import Client, add_profile, add_video, all_stored_text
from tests.support.boards import history_file
from tests.support.collector import Collector
from tests.support.corrections import ago, rows_of
from tests.support.doubts import decide, id_of, read, set_aside

STEADY = {age: 52_000 - 20 * age + 7 * (age % 3) for age in range(1, 20)}


@pytest.fixture
def news(command):
    """The kinds of the events that are new since the last call."""
    seen = set()

    def look(**options):
        command("events:detect")
        rows = [row for row in rows_of(command, "events:list", **options) if row["id"] not in seen]
        seen.update(row["id"] for row in rows)
        return sorted(row["kind"] for row in rows)

    return look


@pytest.fixture
def next_day(rt, clock, news):
    """Reads @ada, who has a steady history, on the next day. Returns the news."""
    add_profile(rt, "ada", "Ours", STEADY)
    collector = Collector(rt)

    def go(followers=52_020, handle="ada", **changes):
        clock.advance(days=1)
        read(rt, collector, handle, followers, **{"title": "Ada", "is_private": False} | changes)
        return news()

    assert go() == []
    return go


@pytest.mark.parametrize(
    ("followers", "kinds"),
    [(52_300, []), (55_000, ["surge"]), (49_000, ["drop"]), (61_000, ["milestone", "surge"])],
)
def test_a_leap_is_told_once(next_day, news, followers, kinds):
    assert next_day(followers) == kinds
    assert news() == []
    assert next_day(followers + 20) == []


def test_a_surge_of_several_days_is_one_event(next_day):
    assert [next_day(count) for count in (54_000, 56_000, 58_000)] == [["surge"], [], []]


def test_what_is_usual_for_a_restless_profile_is_no_surge(rt, news):
    add_profile(rt, "wild", "Ours", {age: 52_000 + 3000 * (age % 2) for age in range(2, 20)})
    read(rt, Collector(rt), "wild", 55_000)
    assert news() == []


@pytest.mark.parametrize(("followers", "kinds"), [(1_020_000, []), (1_030_000, ["surge"])])
def test_one_rounding_step_is_never_a_surge(rt, news, followers, kinds):
    rt.settings.event_surge_min_percent = 0
    add_profile(
        rt, "tube", "Ours", dict.fromkeys(range(1, 20), 1_010_000) | {0: followers}, "youtube"
    )
    rt.db.execute("update social_profiles set last_scraped_at = %s", [rt.now()])
    assert news() == kinds


def test_a_milestone_that_is_regained_is_not_told(rt, news):
    add_profile(rt, "ada", "Ours", {400: 60_500, 1: 59_990})
    add_profile(rt, "bob", "Ours", {400: 50_500, 1: 59_990})
    for handle in ("ada", "bob"):
        read(rt, Collector(rt, handle), handle, 60_010)
    assert (news(profile_id=1), news(profile_id=2)) == ([], ["milestone"])


def test_imported_history_and_first_readings_raise_none(rt, command, news):
    rows = [("old", ago(rt, age), 9000 + 2000 * (age < 3)) for age in range(20)]
    command("metrics:import", file=history_file(*rows))
    command("watchers:import", file=io.BytesIO(b"instagram.com/new"))
    assert news() == []
    read(rt, Collector(rt), "new", 1_000_000, is_private=True)
    assert news() == []


def test_a_held_reading_raises_nothing_until_it_is_accepted(rt, next_day, news):
    assert next_day(95_000, title="HACKED") == []
    assert set_aside(rt) == [("held", "jump")]
    decide(rt, "accept")
    assert news() == ["milestone", "new_name", "surge"]


def test_voiding_a_reading_withdraws_its_events_and_restoring_returns_them(
    rt, command, next_day, news
):
    assert next_day(61_000, title="HACKED") == ["milestone", "new_name", "surge"]
    day = {"profile_id": id_of(rt, "ada"), "from_": rt.today(), "yes": True}
    command("readings:void", **day)
    assert (news(), rows_of(command, "events:list")) == ([], [])
    command("readings:restore", **day)
    assert (news(), len(rows_of(command, "events:list"))) == ([], 3)


def test_a_voided_milestone_is_told_when_it_is_really_reached(rt, command, next_day, news):
    next_day(61_000)
    command("readings:void", profile_id=id_of(rt, "ada"), from_=rt.today(), yes=True)
    assert news() == []
    assert next_day(60_100) == ["milestone", "surge"]


def test_privacy_and_names_are_told_when_they_change(command, next_day):
    assert next_day(is_private=True) == ["gone_private"]
    assert next_day(is_private=True, title="") == []
    assert next_day(title="HACKED") == ["gone_public", "new_name"]
    names = rows_of(command, "events:list", kind="new_name")
    assert [row["details"] for row in names] == [{"before": "Ada", "after": "HACKED"}]


def test_a_profile_is_back_only_when_it_has_been_read(rt, clock, next_day, news):
    for _ in range(3):
        assert news() == []
        clock.advance(days=1)
        rt.db.execute("select count_not_found(1, 3, %s)", [rt.now()])
    assert news() == ["missing"]
    rt.db.execute("select give_handle(1, 'ada2', %s)", [rt.now()])
    assert news() == ["renamed"]
    assert next_day(handle="ada2") == ["back"]


def test_a_lost_handle_is_told_to_its_workspaces(rt, next_day, news):
    next_day(external_id="1")
    assert next_day(external_id="2") == []
    assert set_aside(rt) == [("held", "stranger")]
    decide(rt, "accept")
    assert news(workspace="Ours") == ["lost_handle"]


def test_a_known_id_under_a_new_handle_is_a_rename(rt, next_day, news):
    next_day(external_id="1")
    add_profile(rt, "ada_new", "Ours")
    assert next_day(handle="ada_new", external_id="1") == []
    decide(rt, "accept")
    assert news() == ["renamed"]


def test_a_hit_is_told_once(rt, command, news):
    channel = add_profile(rt, "tube", "Ours", platform="youtube")
    for number, views in enumerate([1000] * 6 + [9000]):
        add_video(rt, channel, f"video{number}", f"Video {number}", views)
    rt.db.execute("update youtube_videos set published_at = %s", [rt.now() - timedelta(days=3)])
    command("content:refresh")
    assert news() == []  # A first sync has only lifetime views.
    rt.db.execute("select ensure_video_reading_months(%s, %s)", [rt.today()] * 2)
    rt.db.execute(
        "insert into youtube_video_daily_metrics (youtube_video_id, date, view_count)"
        " select id, %s, view_count from youtube_videos",
        [rt.today()],
    )
    command("content:refresh", force=True)
    assert (news(), news()) == (["hit"], [])
    assert rows_of(command, "events:list")[0]["details"]["multiple"] == 9


def test_merging_keeps_events_and_erasing_deletes_them(rt, command, next_day, news):
    next_day(title="Unmistakable")
    other = add_profile(rt, "other", "Ours")
    Client.of(rt).change("/profiles/1/merge", into=other)
    assert news() == []
    assert [row["profile_id"] for row in rows_of(command, "events:list")] == [other]
    erase(rt, other)
    assert news() == []
    assert "Unmistakable" not in all_stored_text(rt)


def test_a_profiles_chart_marks_the_day_of_its_events(rt, next_day):
    next_day(61_000)
    page = Client.of(rt).sign_in().get("/admin/social-profiles/1").text
    (flag,) = re.findall(r'class="flag"><title>([^<]*)', page)
    assert flag == "12 Mar 2027\nReached 60,000 followers\nGained 8,980 followers (17.3%) in 1 day"


def test_a_token_sees_only_its_workspaces_events(rt, next_day):
    next_day(title="<b>Unmistakable")
    for workspace, sees in (("Ours", True), ("Theirs", False)):
        client = Client.of(rt, "read", workspace)
        browser = Client(rt, client.token).sign_in()
        replies = [client.get("/api/v1/events", profile_id=1)]
        paths = ("events", "csv/events", "report", "social-profiles/1")
        replies += [browser.get(f"/admin/{path}") for path in paths]
        assert ["Changed the name" in reply.text for reply in replies] == [sees] * 5
        assert "<b>Unmis" not in replies[1].text + replies[3].text + replies[4].text
    assert client.get("/api/v1/events", workspace="Ours").status == 404
    rt.db.execute("update social_profiles set blocked_at = %s", [rt.now()])
    assert Client.of(rt, "read").rows("/api/v1/events") == []
