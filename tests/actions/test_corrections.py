from datetime import timedelta

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from chalicelib.core.database import scalar
from chalicelib.core.errors import PostboxError, UsageError
from tests.support.admin import Client, add_profile
from tests.support.boards import history_file
from tests.support.collector import Collector, add_jobs
from tests.support.corrections import ago, board, followers, rows_of

STORED = "select t::text from social_profile_daily_metrics t order by social_profile_id, date"


@pytest.fixture
def admin(rt):
    return Client.of(rt)


@pytest.fixture
def read(rt):
    """Let a collector read some handles."""
    collectors = {}

    def read(name, *handles, **result):
        if name not in collectors:
            collectors[name] = Collector(rt, name)
        add_jobs(rt, *handles)
        collectors[name].drain(thumbnail_url=None, **result)

    return read


def test_a_collectors_days_are_voided_and_come_back_whole(rt, clock, command, read):
    for name in ("faulty", "sound", "faulty", "faulty"):
        clock.advance(days=1)
        read(name, "a", "b")
    before = rt.db.execute(STORED).fetchall()
    chosen = {"collector": "Faulty", "from_": ago(rt, 2), "to": ago(rt, 1)}
    dry = command("readings:void", **chosen, dry_run=True).out
    assert dry == f"Would void 2 readings of 2 profiles, on {ago(rt, 1)}.\n"
    with pytest.raises(PostboxError, match="Not confirmed"):
        command("readings:void", **chosen)
    assert rt.db.execute(STORED).fetchall() == before

    voided = command("readings:void", **chosen, yes=True, reason="Stale cache.")
    assert voided.counts == {"readings": 2, "profiles": 2}
    assert list(followers(rt, "a")) == [3, 2, 0]
    listed = rows_of(command, "readings:held", state="voided")
    assert {(row["collector"], row["reason"]) for row in listed} == {("faulty", "Stale cache.")}

    assert "Would restore 2" in command("readings:restore", **chosen, dry_run=True).out
    command("readings:restore", **chosen, yes=True)
    assert rt.db.execute(STORED).fetchall() == before
    assert rows_of(command, "readings:held", state="voided") == []


def test_a_profile_follows_its_newest_reading(rt, clock, admin, read):
    read("one", "a", title="Right")
    first = admin.get("/api/v1/profiles/1").json
    clock.advance(days=1)
    read("one", "a", title="Wrong", followers_count=15_500, profile_data={"biography": "Other"})
    second = admin.get("/api/v1/profiles/1").json
    shown = ("title", "biography", "followers_count", "last_scraped_at")
    for path, expected in (("/void-readings", first), ("/restore-readings", second)):
        admin.change(path, profile_id=1, since=str(rt.today()))
        now = admin.get("/api/v1/profiles/1").json
        assert [now[name] for name in shown] == [expected[name] for name in shown]
    admin.change("/void-readings", profile_id=1)
    assert admin.get("/api/v1/profiles/1").json["last_scraped_at"] is None


def test_restoring_never_replaces_the_reading_that_a_day_has_now(rt, clock, admin, read):
    read("one", "a", followers_count=1000)
    admin.change("/void-readings", profile_id=1)
    clock.advance(hours=1)
    read("two", "a", followers_count=1001)
    assert "another reading: 1" in admin.change("/restore-readings", profile_id=1)["message"]
    (first,) = admin.rows("/api/admin/held-readings", state="voided")
    restore = f"/api/admin/held-readings/{first['id']}/restore"
    assert admin.post(restore).status == 409
    assert followers(rt, "a") == {0: 1001}
    admin.change("/void-readings", profile_id=1)
    assert admin.post(restore).status == 200
    assert followers(rt, "a") == {0: 1000}


def test_a_change_is_refused_if_it_is_no_longer_what_was_shown(rt, admin):
    profile = add_profile(rt, "a", followers={1: 10, 0: 11})
    assert admin.post("/api/admin/void-readings", profile_id=profile, expected=1).status == 409
    assert followers(rt, "a") == {1: 10, 0: 11}


def test_a_vague_or_wrong_choice_is_refused(rt, command):
    profile = add_profile(rt, "a", followers={0: 11})
    rt.db.execute(
        "insert into collector_clients (name, created_at) values ('x', now()), ('x', now())"
    )
    for options, error, message in (
        ({"from_": ago(rt, 3)}, UsageError, "by a profile or by a collector"),
        ({"profile_id": profile, "from_": ago(rt, 0), "to": ago(rt, 1)}, UsageError, "reversed"),
        ({"profile_id": 99}, PostboxError, "no such profile"),
        ({"collector": "nobody"}, PostboxError, "no such collector"),
        ({"collector": "x"}, UsageError, "Several collectors"),
    ):
        with pytest.raises(error, match=message):
            command("readings:void", **options, yes=True)
    assert followers(rt, "a") == {0: 11}


def test_only_admins_see_where_a_reading_came_from(rt, admin, command, read):
    read("laptop", "a")
    command("metrics:import", file=history_file(("a", ago(rt, 1), 15_000)))
    channel = add_profile(rt, "channel", followers={0: 5}, platform="youtube")
    sources = [
        (row["source"], row["collector"])
        for profile in (1, channel)
        for row in rows_of(command, "readings:list", profile_id=profile)
    ]
    assert sources == [("collector", "laptop"), ("history_file", None), ("platform_api", None)]
    assert "laptop" in admin.sign_in().get("/admin/corrections", profile_id=1).text
    assert "laptop" not in Client.of(rt, "read").get("/api/v1/readings").text


def test_kept_boards_are_rebuilt_with_those_that_an_outage_skipped(rt, command):
    counts = dict.fromkeys(range(12), 1000)
    wrong = add_profile(rt, "wrong", "Ours", counts | {9: 1400})
    add_profile(rt, "other", "Ours", dict.fromkeys(range(12), 1200))
    for step in ("dashboard:rollup-leaderboards", "dashboard:rollup-global-leaderboards"):
        command(step, from_=ago(rt, 10), to=ago(rt, 8))
    assert board(rt, 9) == [("wrong", 1400), ("other", 1200)]
    assert board(rt, 5) is None

    command("readings:void", profile_id=wrong, from_=ago(rt, 9), to=ago(rt, 9), yes=True)
    command("dashboard:refresh")
    for age in range(11):
        assert (
            board(rt, age) == board(rt, age, workspace_id=1) == [("other", 1200), ("wrong", 1000)]
        )
    assert board(rt, 2, "followers_growth_7d") == [("wrong", 0), ("other", 0)]
    assert board(rt, 11) is None

    command("readings:restore", profile_id=wrong, yes=True)
    command("dashboard:refresh")
    assert board(rt, 9) == [("wrong", 1400), ("other", 1200)]
    assert board(rt, 2, "followers_growth_7d") == [("other", 0), ("wrong", -400)]


def test_a_board_from_the_day_on_which_an_outage_began_is_finished(rt, clock, command):
    profile = add_profile(rt, "a", followers={0: 1000})
    command("dashboard:refresh", force=True)
    rt.db.execute("update social_profile_daily_metrics set followers_count = 1001")
    clock.advance(days=4)
    command("dashboard:refresh", force=True)
    assert [board(rt, age) for age in range(5)] == [[("a", 1001)]] * 5
    assert command("dashboard:refresh", force=True).counts["rollups"] == profile == 1


def test_a_reading_counts_on_no_board_beyond_those_that_are_rebuilt(rt, command):
    """The oldest count that a 30-day growth can start from, seen on the last day it can be."""
    profile = add_profile(rt, "a", followers={48: 500, 40: 1000, 11: 1000})
    command("dashboard:rollup-global-leaderboards", from_=ago(rt, 6))
    assert board(rt, 5, "followers_growth_30d")
    command("readings:void", profile_id=profile, to=ago(rt, 48), yes=True)
    command("dashboard:refresh")
    assert board(rt, 5, "followers_growth_30d") == []


def test_a_change_long_before_the_kept_boards_rebuilds_none_of_them(rt, command):
    profile = add_profile(rt, "a", followers={400: 5, 0: 10})
    command("dashboard:rollup-global-leaderboards", from_=ago(rt, 9))
    command("readings:void", profile_id=profile, to=ago(rt, 400), yes=True)
    command("dashboard:refresh")
    oldest = scalar(rt.db, "select min(date) from dashboard_rollup_builds")
    assert oldest == rt.today() - timedelta(days=1)


_STEPS = st.tuples(st.sampled_from(["void", "restore"]), st.integers(0, 5), st.integers(0, 5))


@settings(max_examples=15, derandomize=True, deadline=None, suppress_health_check=list(HealthCheck))
@given(steps=st.lists(_STEPS, max_size=6))
def test_every_reading_is_either_stored_or_voided(rt, admin, steps):
    with rt.db.transaction(force_rollback=True):
        counts = {age: 100 + age for age in range(6)}
        profile, voided = add_profile(rt, "a", followers=counts), set()
        for verb, *ages in steps:
            days = {"since": str(ago(rt, max(ages))), "until": str(ago(rt, min(ages)))}
            chosen = set(range(min(ages), max(ages) + 1))
            after = voided | chosen if verb == "void" else voided - chosen
            for dry_run in (True, False):
                done = admin.change(
                    f"/{verb}-readings", profile_id=profile, **days, dry_run=dry_run
                )
                assert done["readings"] == len(after ^ voided)
            voided = after
            assert followers(rt, "a") == {age: counts[age] for age in counts.keys() - voided}
            assert len(admin.rows("/api/admin/held-readings", state="voided")) == len(voided)
