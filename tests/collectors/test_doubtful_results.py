"""A result that is hard to believe waits for a second opinion."""

import io
import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from chalicelib.core.database import scalar
from tests.support.admin import Client
from tests.support.collector import Collector, add_jobs
from tests.support.doubts import answer, decide, history, id_of, read, set_aside
from tests.support.instagram import post

EVALUATE, PLAN = "collector:evaluate-token-health", "social:queue-daily-instagram"
FAILURES = "select count(*) from collector_failures"
OTHER_LINK = {"canonical_url": "https://instagram.com/Someone.Else?igsh=1"}


@pytest.fixture
def a(rt, clock):
    """A collector that read @ada yesterday."""
    collector = Collector(rt, "a")
    read(rt, collector, "ada")
    clock.advance(days=1)
    return collector


@pytest.fixture
def b(rt, a):
    return Collector(rt, "b")


@pytest.mark.parametrize(
    ("old", "days", "new", "doubt"),
    [
        (309_000, 1, 0, "zero"),
        (100, 1, 0, "zero"),
        (99, 1, 0, None),
        (309_000, 1, 2**63 - 1, "impossible"),
        (1_999_000_000, 1, 2_000_000_001, "impossible"),
        (309_000, 1, 309, "jump"),
        (100_000, 7, 80_000, None),
        (100_000, 7, 79_999, "jump"),
        (100_000, 1, 150_000, None),
        (100_000, 1, 150_001, "jump"),
        (10, 1, 1010, None),
        (10, 1, 1011, "jump"),
        (100_000, 60, 300_000, None),
        (309_000, 3000, 309, "jump"),
    ],
)
def test_a_reading_is_held_only_beyond_the_limits(rt, clock, old, days, new, doubt):
    collector = Collector(rt)
    read(rt, collector, "ada", old)
    clock.advance(days=days)
    read(rt, collector, "ada", new)
    assert set_aside(rt) == ([("held", doubt)] if doubt else [])
    assert history(rt, "ada") == ([old] if doubt else [old, new])


def test_no_two_counts_overflow_the_rule_and_a_longer_gap_only_allows_more(rt):
    counts = st.integers(0, 2**63 - 1) | st.integers(0, 5000)

    @given(counts, counts, st.integers(-5, 10_000))
    def check(old, new, days):
        query = "select doubt_about_change(%s::bigint, %s::bigint, %s::integer, %s)::text"
        soon, late = (scalar(rt.db, query, [old, new, d, rt.settings.policy()]) for d in (1, days))
        assert late in (None, soon)
        assert soon is None or old != new

    check()


@pytest.mark.parametrize(
    "link", ["https://www.instagram.com/ADA", "instagram.com/ada/?hl=de", "https://example.test/x"]
)
def test_a_link_that_names_nobody_else_is_no_doubt(rt, a, link):
    read(rt, a, "ada", canonical_url=link)
    assert set_aside(rt) == []


def test_a_held_result_changes_nothing_until_another_collector_agrees(rt, clock, a, b):
    read(rt, a, "ada", 309_500)
    seen = (
        "select p::text from (select title, thumbnail_url, last_scraped_at from social_profiles) p"
    )
    before = scalar(rt.db, seen)
    clock.now = clock.now.replace(hour=23, minute=59)
    read(rt, a, "ada", 900_000, title="New", thumbnail_url="x", posts=[post(rt.now(), 3)])
    assert (scalar(rt.db, seen), history(rt, "ada")) == (before, [309_000, 309_500])
    assert scalar(rt.db, "select count(*) from instagram_posts") == 0
    clock.advance(minutes=20)
    assert a.lease() is None and scalar(rt.db, FAILURES) == 1
    answer(b, "ada", 905_000)
    assert history(rt, "ada") == [309_000, 900_000, 905_000]
    assert set_aside(rt) == [("accepted", "jump")] and scalar(rt.db, FAILURES) == 0
    assert scalar(rt.db, "select count(*) from instagram_posts") == 1
    assert scalar(rt.db, "select count(first_changed) from dashboard_refresh_requests") == 1


@pytest.mark.parametrize("lie", [{"followers": 0}, {"followers": 240_000}, OTHER_LINK])
def test_a_second_opinion_that_agrees_with_the_old_count_rejects_it(rt, a, b, lie):
    read(rt, a, "ada", **lie)
    answer(b, "ada", 309_100)
    assert [state for state, _ in set_aside(rt)] == ["rejected"]
    assert history(rt, "ada") == [309_000, 309_100] and scalar(rt.db, FAILURES) == 1


def test_two_different_lies_do_not_confirm_each_other(rt, a, b):
    third = Collector(rt, "c")
    read(rt, a, "ada", 0)
    answer(b, "ada", 309)
    assert a.lease() is b.lease() is None
    answer(third, "ada")
    assert set_aside(rt) == [("rejected", "zero"), ("rejected", "jump")]


@pytest.mark.parametrize(
    "lie",
    [{"followers": 2**63 - 1}, OTHER_LINK, {"followers": 0, "following_count": 0, "post_count": 0}],
)
def test_some_results_stay_held_however_many_agree(rt, a, b, lie):
    read(rt, a, "ada", **lie)
    answer(b, "ada", **lie)
    answer(Collector(rt, "c"), "ada", **lie)
    assert Collector(rt, "d").lease() is None
    assert [state for state, _ in set_aside(rt)] == ["held"] * 3


def test_a_retry_does_not_hand_the_second_opinion_to_the_doubted_collector(rt, a, b):
    read(rt, a, "ada", 0)
    b.fail(b.lease())
    assert a.lease() is None


@pytest.mark.parametrize(("others", "expected"), [(5000, "accepted"), (5, "held")])
def test_a_lone_collector_confirms_itself_next_day_if_its_other_readings_are_plausible(
    rt, clock, a, others, expected
):
    for handle in "xyz":
        read(rt, a, handle, 5000)
    read(rt, a, "ada", 900_000)
    assert a.lease() is None
    Client.of(rt).change(f"/profiles/{id_of(rt, 'ada')}/rescrape")
    answer(a, "ada", 900_000)
    assert set_aside(rt) == [("held", "jump")] * 2
    clock.advance(days=1)
    add_jobs(rt, *"xyz")
    for handle in "xyz":
        answer(a, handle, others)
    answer(a, "ada", 910_000)
    assert set_aside(rt)[0] == (expected, "jump")
    assert history(rt, "ada")[1:] == ([900_000, 910_000] if expected == "accepted" else [])


def test_a_collector_that_divides_by_1000_is_suspended_and_fails_its_retest(rt, clock, command, a):
    handles = [f"p{n}" for n in range(30)]
    add_jobs(rt, *handles)
    a.drain(followers_count=309_000)
    clock.advance(days=1)
    add_jobs(rt, *handles)
    for handle in handles[:25]:
        answer(a, handle, 309)
    assert command(EVALUATE).counts["suspended"] == 1
    clock.advance(minutes=16)
    for handle in handles[25:]:
        answer(a, handle, 309)
    assert a.call("POST", "/api/collector/jobs/lease").status == 429


def test_an_admin_may_accept_at_any_time_and_that_clears_the_collector(rt, a):
    read(rt, a, "ada", 900_000, title="Viral")
    assert decide(rt, "reject") and decide(rt, "accept") and not decide(rt, "accept")
    assert history(rt, "ada") == [309_000, 900_000] and scalar(rt.db, FAILURES) == 0
    assert scalar(rt.db, "select title from social_profiles") == "Viral"


def test_accepting_an_old_reading_leaves_newer_details_alone(rt, clock, a, b):
    read(rt, a, "ada", 900_000, title="Old")
    clock.advance(days=1)
    answer(b, "ada", title="Newer")
    assert decide(rt, "accept")
    assert history(rt, "ada") == [309_000, 900_000, 309_000]
    assert scalar(rt.db, "select title from social_profiles") == "Newer"


@pytest.mark.parametrize("handle", ["new", "ada"])
def test_an_import_whose_reading_is_held_watches_the_profile(rt, clock, command, a, b, handle):
    clock.advance(days=4)
    command("watchers:import", file=io.BytesIO(f"instagram.com/{handle}".encode()))
    before = history(rt, handle)
    answer(a, handle, 2**63 - 1)
    assert rt.db.execute("select done, failed from import_runs").fetchall() == [(1, 0)]
    assert scalar(rt.db, "select social_profile_id from watchers") == id_of(rt, handle)
    assert history(rt, handle) == before
    answer(b, handle)
    assert history(rt, handle) == [*before, 309_000]


def test_the_api_reader_is_doubted_and_gives_second_opinions(rt, clock, command, meta):
    browser = Collector(rt)
    add_jobs(rt, "ada")
    command("instagram:read")
    (true,) = history(rt, "ada")
    read(rt, browser, "ada", true * 10 + 2000)
    command("instagram:read")
    assert set_aside(rt) == [("rejected", "jump")]

    rt.db.execute("update social_profile_daily_metrics set followers_count = 900000000")
    clock.advance(days=1)
    add_jobs(rt, "ada")
    command("instagram:read")
    (held,) = json.loads(command("readings:held", format="json").out)
    assert held["collector"] == "Meta API" and "900,000,000" in held["reason"]
    answer(browser, "ada", true)
    assert set_aside(rt)[1] == ("accepted", "jump")
