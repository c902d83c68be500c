"""Storing a list's creators, fields and workspaces."""

import itertools
from datetime import timedelta

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from chalicelib.actions import erasure, tracking, workspaces
from chalicelib.actions.fields import WorkspaceFilter
from chalicelib.actions.rosters import list_waiting
from chalicelib.actions.scope import command_line
from chalicelib.core.errors import PostboxError
from chalicelib.imports import leaving
from chalicelib.imports.rosters import accounts_of
from chalicelib.profiles.fields import kind_of
from chalicelib.profiles.workspaces import find_workspace
from tests.support.admin import add_profile, all_stored_text
from tests.support.collector import Collector, add_profiles, handle_of
from tests.support.imports import progress, watched
from tests.support.rosters import roster, row, store
from tests.support.tasks import drain_tasks
from tests.support.youtube import column


def waiting(rt):
    return list_waiting(command_line(rt), WorkspaceFilter()).pick(["workspace", "reference"])


def profile_id(rt, handle):
    return column(rt, "select id from social_profiles where handle = %s", handle)[0]


def test_a_rows_accounts_are_one_creator_before_and_after_their_readings(rt, youtube):
    youtube.world.add_channel(handle="anntube")
    store(rt, row("ann @anntube", "Ann", Fee="1200.50", Due="2027-02-01", Zip="01234"), row("bob"))
    fields = {"Fee": 1200.5, "Due": "2027-02-01", "Zip": "01234"}
    expected = {"ann anntube": ("Ann", fields), "bob": (None, {})}
    assert roster(rt) == expected
    assert waiting(rt) == [("default", "ann"), ("default", "@anntube"), ("default", "bob")]
    Collector(rt).drain()
    drain_tasks(rt, "imports-youtube")
    assert (roster(rt), waiting(rt), len(watched(rt))) == (expected, [], 3)


def test_each_account_has_an_outcome_in_the_sheets_order(rt):
    erasure.erase(rt, add_profile(rt, "gone"))
    channel = add_profile(rt, "cy", followers={0: 5}, platform="youtube", title="Cy")
    rt.db.execute("update social_profiles set last_scraped_at = %s", [rt.now()])
    (key,) = column(rt, "select external_id from social_profiles where id = %s", channel)
    outcome = store(rt, row("ann ?"), row("gone"), row("ann bob"), row("@cy"), row(key))
    items = "select line, status::text, error_message from import_items order by position"
    stays = "has this account already, and it stays as that row has it"
    assert rt.db.execute(items).fetchall() == [
        (2, "waiting", None),
        (2, "failed", "this is not a handle"),
        (3, "failed", "this profile was erased"),
        (4, "duplicate", f"row 2 {stays}"),
        (4, "waiting", None),
        (5, "done", None),
        (6, "duplicate", f"row 5 {stays}"),
    ]
    assert (outcome.queued, outcome.watched, outcome.duplicates) == (2, 1, 2)
    Collector(rt).drain()
    assert progress(rt) == [("finished", 5, 3, 2)]


@pytest.mark.parametrize("is_read", [False, True])
def test_importing_again_updates_the_columns_that_the_list_has(rt, is_read):
    store(rt, row("ann", "Ann", Fee="5", Niche="Food", Manager="Kim"))
    if is_read:
        Collector(rt).drain()
    outcome = store(rt, row("ann ann2", fee="7", Niche=""))
    assert outcome.notes == [
        "Creators: 0 new, 1 updated.",
        "Stored values that an empty cell clears: 1.",
    ]
    store(rt, row("ann"), row("ann2"))
    Collector(rt).drain()
    assert roster(rt) == {"ann ann2": ("Ann", {"Fee": 7, "Manager": "Kim"})}


@pytest.mark.parametrize("is_read", [False, True])
def test_a_list_can_join_and_part_creators(rt, is_read):
    store(rt, row("a", "A", Fee="1"), row("b", "B", Niche="Food"), row("c d", "C", Fee="3"))
    if is_read:
        Collector(rt).drain()
    store(rt, row("a b", "A"), row("c", "C"), row("d", "D"))
    Collector(rt).drain()
    assert roster(rt) == {"a b": ("A", {"Fee": 1}), "c": ("C", {"Fee": 3}), "d": ("D", {})}
    assert len(column(rt, "select id from creators")) == 3


def test_a_video_link_that_turns_out_to_be_a_watched_channel_updates_its_creator(rt, youtube):
    channel = youtube.world.add_channel(1, handle="ann")
    store(rt, row(channel.id, "Ann", Fee="1", Niche="Food"))
    drain_tasks(rt, "imports-youtube")
    by_video = row(f"video/{channel.videos[0].id}", Fee="2")
    store(rt, by_video)
    drain_tasks(rt, "imports-youtube")
    assert roster(rt) == {"ann": ("Ann", {"Fee": 2, "Niche": "Food"})}
    assert store(rt, by_video, sync=True).leaving == []


@pytest.mark.parametrize(
    ("values", "kind"),
    [
        (["0", "-3", "1200.50"], "number"),
        (["1.250", "1.5"], "number"),
        (["2027-01-31"], "date"),
        *(([text], "text") for text in ("01234", "+4930123", "1,20", "15.000", "1e5", "NaN", "١")),
        *(([text], "text") for text in ("1" * 16, "2027-02-30", "01/02/2027", "20270131T")),
        ([], "text"),
    ],
)
def test_a_column_is_typed_only_where_nothing_is_lost_or_guessed(values, kind):
    assert kind_of(values) == kind


def test_a_cell_that_does_not_fit_makes_its_field_text_and_says_so(rt):
    store(rt, row("ann", Fee="5.50"))
    notes = store(rt, row("bob", Fee="TBD")).notes
    assert "Fee becomes a text field: row 2 does not hold a number" in notes[0]
    assert roster(rt) == {"ann": (None, {"Fee": "5.50"}), "bob": (None, {"Fee": "TBD"})}


@pytest.mark.parametrize("value", ["a\0b", "\ud800", "x" * 40_000], ids=["nul", "half", "long"])
def test_a_value_that_cannot_be_stored_refuses_the_list_and_names_its_row(rt, value):
    with pytest.raises(PostboxError, match="In row 3, Notes"):
        store(rt, row("ann", Notes="fine"), row("bob", Notes=value))
    assert column(rt, "select id from workspaces") == []


def test_one_sheet_fills_many_workspaces_and_each_keeps_its_own_fields(rt):
    rows = [
        row("ann", "", "Acme", Fee="1"),
        row("ann", "", "Beta", Fee="2"),
        row("bob", "", "ACME"),
    ]
    outcome = store(rt, *rows, row("cy"), row("di", "", "x" * 300), workspace="Rest")
    assert [(each.line, each.text) for each in outcome.bad_rows] == [(6, "di")]
    assert sorted(column(rt, "select handle from collector_jobs")) == ["ann", "bob", "cy"]
    workspaces.delete(rt, find_workspace(rt, "Acme"))
    Collector(rt).drain()
    assert watched(rt) == {("Beta", "ann"), ("Rest", "cy")}
    assert roster(rt, "Beta") == {"ann": (None, {"Fee": 2})}
    assert progress(rt) == [("finished", 5, 2, 3)]


def test_a_dry_run_writes_nothing_and_says_what_the_real_run_does(rt):
    store(rt, row("ann", "Ann", Fee="1"), row("old"))
    Collector(rt).drain()
    rows = [row("ann", "Ann", Fee="x", New="1"), row("bob ?", "Bob", "Acme"), row("ann")]
    before = all_stored_text(rt)
    dry = store(rt, *rows, sync=True, dry_run=True)
    assert all_stored_text(rt) == before
    real = store(rt, *rows, sync=True, leaving_digest=dry.leaving_digest)
    assert vars(dry) == vars(real) | {"run_id": None}
    assert dry.leaving == [("default", "https://www.instagram.com/old/")]


def test_a_sync_takes_out_whoever_left_by_the_last_watcher_rule(rt):
    store(rt, row("stays"), row("alone", "Secret"), row("shared"), row("moves"))
    store(rt, row("shared"), workspace="Other")
    Collector(rt).drain()
    store(rt, row("unread", "Secret"))
    outcome = store(rt, row("stays"), row("moves", "", "New"), sync=True)
    left = [each.url.split("/")[-2] for each in outcome.leaving]
    assert left == ["alone", "moves", "shared", "unread"]
    assert Collector(rt, "second").lease() is None
    assert watched(rt) == {("default", "stays"), ("New", "moves"), ("Other", "shared")}
    assert column(rt, "select handle from social_profiles where not tracking_enabled") == ["alone"]
    assert "Secret" not in all_stored_text(rt)
    assert {state for state, *_ in progress(rt)} == {"finished"}


def test_an_account_that_arrives_while_it_is_being_taken_out_leaves_too(rt):
    store(rt, row("ann", "Secret"))
    accounts = accounts_of(rt, [find_workspace(rt, "default")])
    Collector(rt).drain()
    with rt.db.transaction():
        assert leaving.stop_reads(rt, accounts, "Gone.") == 1
        leaving.take_out(rt, accounts, "Gone.")
    assert (watched(rt), column(rt, "select id from creators")) == (set(), [])


def test_a_profile_that_leaves_two_workspaces_at_once_is_no_longer_tracked(rt):
    store(rt, row("ann", "", "A"), row("ann", "", "B"))
    Collector(rt).drain()
    store(rt, row("bob", "", "A"), row("bob", "", "B"), sync=True)
    assert column(rt, "select tracking_enabled from social_profiles") == [False]


def test_a_sync_takes_out_nobody_who_was_not_shown_and_nobody_for_a_useless_list(rt):
    store(rt, row("ann"), row("bob"))
    shown = store(rt, row("ann"), sync=True, dry_run=True)
    store(rt, row("cy"))
    with pytest.raises(PostboxError, match="who would leave has changed"):
        store(rt, row("ann"), sync=True, leaving_digest=shown.leaving_digest)
    assert store(rt, row("?"), sync=True).leaving == []
    assert set(roster(rt)) == {"ann", "bob", "cy"}


def test_a_known_profile_joins_at_once_and_stays_out_once_it_is_taken_out(rt):
    stale = add_profile(rt, "stale", "Other", followers={40: 5})
    rt.db.execute("update social_profiles set last_scraped_at = '2020-01-01'")
    assert store(rt, row("stale", "S")).queued == 1
    assert ("default", "stale") in watched(rt)
    assert (roster(rt), waiting(rt)) == ({"stale": ("S", {})}, [])
    tracking.unwatch(rt, stale, find_workspace(rt, "default"))
    Collector(rt).drain()
    assert watched(rt) == {("Other", "stale")}


def test_boards_appear_while_the_slowest_row_waits(rt, command):
    store(rt, row("quick"), row("slow"))
    command("dashboard:refresh")
    collector = Collector(rt)
    collector.complete(collector.lease())
    command("dashboard:refresh")
    board = {"platform": "instagram", "metric": "followers_count", "workspace": "default"}
    assert "quick" in command("leaderboards:show", **board).out
    assert progress(rt) == [("running", 2, 1, 0)]


def test_a_long_import_has_the_boards_rebuilt_now_and_then(rt, command, clock):
    store(rt, *(row(f"h{number}") for number in range(6)))
    collector, rebuilt = Collector(rt), []
    for _ in range(5):
        collector.complete(collector.lease())
        rebuilt.append("Wrote" in command("dashboard:refresh").out)
    assert rebuilt == [True, True, False, True, False]
    clock.now += timedelta(minutes=10)
    assert "Wrote" in command("dashboard:refresh").out


def test_a_creators_name_and_fields_go_with_their_last_account(rt):
    store(rt, row("ann ann2", "Secret name", Fee="Secret fee"))
    Collector(rt).drain()
    erasure.erase(rt, profile_id(rt, "ann"))
    assert roster(rt) == {"ann2": ("Secret name", {"Fee": "Secret fee"})}
    erasure.erase(rt, profile_id(rt, "ann2"))
    assert "Secret" not in all_stored_text(rt)


def test_merging_two_profiles_brings_their_creators_fields_and_daily_marks_together(rt, command):
    store(rt, row("old side @late", "Old", Fee="1", Niche="Food"), row("new", Fee="2"))
    store(rt, row("old", "Elsewhere"), workspace="Other")
    Collector(rt).drain()
    old, new = profile_id(rt, "old"), profile_id(rt, "new")
    command("watchers:daily", profile_id=old)
    command("profiles:merge", from_=old, into=new, yes=True)
    assert roster(rt) == {"new side late": ("Old", {"Fee": 2, "Niche": "Food"})}
    assert roster(rt, "Other") == {"new": ("Elsewhere", {})}
    assert column(rt, "select social_profile_id from watchers where daily") == [new]
    assert store(rt, row("old side @late"), sync=True, dry_run=True).leaving == []


def test_a_creator_whose_account_failed_is_kept_as_long_as_the_import(rt, clock, command):
    store(rt, row("nobody", "Secret"))
    collector = Collector(rt)
    collector.fail(collector.lease(), "not_found")
    command("db:prune")
    assert (roster(rt), column(rt, "select name from creators")) == ({}, ["Secret"])
    clock.advance(days=rt.settings.import_retention_days + 1)
    command("db:prune")
    assert column(rt, "select name from creators") == []


def test_a_daily_watcher_is_planned_every_day_until_its_end(rt, clock, command):
    rt.settings.instagram_rotation_days = 30
    add_profiles(rt, *(f"p{n}" for n in range(30)), last_scraped_at=rt.now())
    turn = "select handle from social_profiles where id %% 30 = (%s::date - '1970-01-01') %% 30"
    (handle,) = column(rt, turn, rt.today())
    store(rt, row(handle))
    until = rt.today().fromordinal(rt.today().toordinal() + 2)
    command("watchers:daily", profile_id=profile_id(rt, handle), until=until)
    collector, planned = Collector(rt), []
    for _ in range(3):
        clock.advance(days=1)
        command("social:queue-daily-instagram")
        jobs = list(iter(collector.lease, None))
        planned.append(handle in map(handle_of, jobs))
        for job in jobs:
            collector.complete(job)
    assert planned == [True, True, False]


_numbers = itertools.count()
_ROWS = st.lists(
    st.tuples(st.lists(st.sampled_from("abcdef"), min_size=1, max_size=3), st.sampled_from("123")),
    min_size=1,
    max_size=4,
)


@settings(max_examples=25, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.lists(st.tuples(_ROWS, st.booleans(), st.booleans()), min_size=1, max_size=4))
def test_after_any_imports_each_account_has_the_values_of_its_latest_row(rt, imports):
    name, expected = f"w{next(_numbers)}", {}
    collector = Collector(rt, name)
    for rows, sync, is_read in imports:
        rows = [([name + letter for letter in letters], fee) for letters, fee in rows]
        sheet = [row(" ".join(handles), Fee=fee) for handles, fee in rows]
        outcome = store(rt, *sheet, workspace=name, sync=sync)
        cells = sum(len(handles) for handles, _ in rows)
        assert outcome.queued + outcome.watched + outcome.duplicates == cells
        listed = {handle: int(fee) for handles, fee in rows[::-1] for handle in handles}
        if is_read:
            collector.drain()
        found = [(h, f["Fee"]) for hs, (_, f) in roster(rt, name).items() for h in hs.split()]
        expected = (set() if sync else set(expected)) | set(listed)
        assert sorted(handle for handle, _ in found) == sorted(expected)
        assert listed.items() <= dict(found).items()
