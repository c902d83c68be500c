import io
from datetime import date, timedelta

import pytest

from chalicelib.analytics.boards import pipeline, rollups
from chalicelib.analytics.boards.reading import read_board
from chalicelib.analytics.boards.refresh import refresh_is_queued, request_refresh
from chalicelib.commands.scheduling import run_scheduled
from chalicelib.commands.table import COMMANDS
from chalicelib.core.database import scalar
from chalicelib.core.errors import UsageError
from chalicelib.profiles.workspaces import ensure_workspace
from tests.support.boards import STEPS, Profile, history_file, populate, store
from tests.support.collector import Collector, add_jobs

DAY = timedelta(days=1)
TODAY = date(2027, 3, 10)
YESTERDAY = TODAY - DAY
REFRESH = "dashboard:refresh"


def derived(rt):
    tables = ("dashboard_daily_rollups", "leaderboards")
    return [
        rt.db.execute(f"select t::text from {table} t order by 1").fetchall() for table in tables
    ]


def values(rt, day=None, workspace_id=None, metric="followers_count"):
    return [place.value for place in read_board(rt, "instagram", metric, workspace_id, day).places]


@pytest.mark.parametrize("step", STEPS)
def test_a_dry_run_writes_nothing_and_counts_what_the_run_does(rt, command, step):
    populate(rt, profiles=30, workspaces=3, days=9)
    days = {"from_": TODAY - 3 * DAY, "to": YESTERDAY}
    dry = command(step, dry_run=True, **days)
    assert derived(rt) == [[], []]
    assert dry.counts["rollups"] == 90
    assert command(step, **days).counts == dry.counts
    first = derived(rt)
    assert command(step, dry_run=True, **days).counts == command(step, **days).counts
    assert derived(rt) == first


def test_a_dry_run_counts_from_the_stored_rollup_if_the_run_would(rt, command):
    store(rt, Profile("a", {YESTERDAY: 5}))
    command(STEPS[0])
    store(rt, Profile("b", {YESTERDAY: 6}))
    assert command(STEPS[2], dry_run=True).counts == command(STEPS[2]).counts == {"places": 1}


def test_a_dry_run_does_not_wait_for_a_build(rt, command, monkeypatch):
    monkeypatch.setattr(pipeline.time, "sleep", lambda seconds: pytest.fail("It waits."))
    store(rt, Profile("a", {YESTERDAY: 5}))
    with rt.database.connect() as other:
        other.execute("select pg_advisory_lock(hashtext('postbox boards'))")
        assert command(STEPS[1], dry_run=True).counts == {"rollups": 1, "places": 1}


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"date": YESTERDAY, "from_": YESTERDAY}, "cannot be used together"),
        ({"to": YESTERDAY}, "needs --from"),
        ({"from_": TODAY, "to": YESTERDAY}, "reversed"),
        ({"date": TODAY + DAY}, "future"),
        ({"date": date.min}, "earliest day"),
        ({"from_": TODAY - 1001 * DAY}, "at most"),
    ],
)
def test_bad_days_are_refused(command, options, message):
    with pytest.raises(UsageError, match=message):
        command(STEPS[0], **options)


def test_boards_rebuild_their_rollup_only_when_it_is_missing_or_stale(rt, command, clock):
    store(rt, Profile("a", {YESTERDAY: 5}))
    assert command(STEPS[1]).counts["rollups"] == 1
    assert "rollups" not in command(STEPS[2]).counts

    command("metrics:import", file=history_file(("a", YESTERDAY - DAY, 2)))
    command(STEPS[2])
    assert values(rt, metric="followers_growth_1d") == [3]

    command(STEPS[0], date=TODAY)
    add_jobs(rt, "a")
    Collector(rt).drain(followers_count=9)
    clock.advance(days=1)
    command(STEPS[2])
    assert values(rt, TODAY) == [9]


def test_a_run_out_of_time_resumes_past_midnight_with_the_same_result(
    rt, command, clock, monkeypatch
):
    monkeypatch.setattr(rollups, "BATCH_SIZE", 10)
    monkeypatch.setattr(pipeline, "WORKSPACES_PER_BATCH", 2)
    populate(rt, profiles=30, workspaces=3, days=9)
    whole = command(STEPS[1]).counts, derived(rt)
    rt.db.execute("truncate dashboard_daily_rollups, dashboard_rollup_builds, leaderboards")
    assert command(STEPS[1], deadline=0).counts == {"rollups": 10}
    assert not rollups.is_current(rt, YESTERDAY)
    clock.advance(days=1)
    while scalar(rt.db, "select count(*) from command_runs where outcome = 'paused'"):
        run = run_scheduled(rt, COMMANDS[STEPS[1]], deadline=0)
    assert (run.counts, derived(rt)) == whole


def test_a_step_waits_for_another_and_pauses_if_that_takes_too_long(rt, command):
    store(rt, Profile("a", {YESTERDAY: 5}))
    with rt.database.connect() as other:
        other.execute("select pg_advisory_lock(hashtext('postbox boards'))")
        assert "Out of time" in command(STEPS[2], deadline=0).err
        assert derived(rt) == [[], []]
    run_scheduled(rt, COMMANDS[STEPS[2]])
    assert values(rt) == [5]


def test_many_events_cause_one_rebuild_of_today(rt, command):
    assert command(REFRESH).counts == {}
    command(STEPS[0])
    for name in "abc":
        command(
            "watchers:import", file=io.BytesIO(f"instagram.com/{name}".encode()), workspace=name
        )
    Collector(rt).drain(followers_count=7)
    assert command(REFRESH).counts["rollups"] == 3
    assert values(rt, TODAY) == [7, 7, 7]
    assert command(REFRESH).counts == {}


def test_a_new_workspace_and_an_imports_end_each_queue_a_rebuild(rt, command):
    workspace_id = ensure_workspace(rt, "default")
    command(REFRESH)
    assert values(rt, TODAY, workspace_id) == []
    command("watchers:import", file=io.BytesIO(b"instagram.com/a\ninstagram.com/b"))
    collector = Collector(rt)
    collector.complete(collector.lease())
    command(REFRESH)
    assert not refresh_is_queued(rt)
    collector.fail(collector.lease(), "not_found")
    assert refresh_is_queued(rt)
    command(REFRESH)
    assert values(rt, TODAY, workspace_id) == [15420]

    command("metrics:import", file=history_file(("c", YESTERDAY, 3)))
    command(REFRESH)
    assert values(rt, TODAY, workspace_id) == [15420, 3]
    assert values(rt, YESTERDAY, workspace_id) == [3]


def test_a_request_survives_a_failed_rebuild_and_one_under_way(rt, command, monkeypatch):
    store(rt, Profile("a", {YESTERDAY: 5}))
    with monkeypatch.context() as patch, pytest.raises(ZeroDivisionError):
        patch.setattr(pipeline, "rank", lambda *arguments: 1 / 0)
        command(REFRESH)
    assert command(REFRESH, deadline=0).counts["rollups"] == 1
    request_refresh(rt, "meanwhile")
    run_scheduled(rt, COMMANDS[REFRESH])
    assert values(rt, TODAY) == [5]
    assert refresh_is_queued(rt)


def test_yesterdays_boards_follow_an_import_even_if_their_rollup_was_made_already(rt, command):
    store(rt, Profile("a", {YESTERDAY: 5}))
    command(REFRESH)
    command("metrics:import", file=history_file(("b", YESTERDAY, 9)))
    command(STEPS[0])
    command(REFRESH)
    places = read_board(rt, "instagram", "followers_count").places
    assert [(place.handle, place.movement) for place in places] == [("b", 0), ("a", 0)]


def test_an_old_days_boards_are_whole_even_if_its_rollup_is_pruned_meanwhile(rt, command):
    day = TODAY - 30 * DAY
    store(rt, Profile("a", {day: 5}))
    command(STEPS[2], date=day, deadline=0)
    run_scheduled(rt, COMMANDS[STEPS[2]], deadline=0)
    assert rollups.is_current(rt, day) and derived(rt)[1] == []
    command("db:prune")
    run_scheduled(rt, COMMANDS[STEPS[2]])
    assert derived(rt)[0] == [] and values(rt, day) == [5]


def test_derived_rows_expire_and_readings_stay(rt, command, clock):
    store(rt, Profile("a", {YESTERDAY: 5}))
    command(STEPS[2])
    clock.advance(days=15)
    command("db:prune")
    assert derived(rt)[0] == [] and values(rt) == [5]
    clock.advance(days=90)
    command("db:prune")
    assert derived(rt) == [[], []]
    command(STEPS[2], date=YESTERDAY)
    assert values(rt) == [5]
