import random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from chalicelib.core.database import scalar
from chalicelib.imports import backfill
from chalicelib.imports.sorting import sorted_on_disk
from tests.support.admin import Client, add_profile, all_stored_text
from tests.support.boards import history_file
from tests.support.collector import Collector, add_jobs
from tests.support.corrections import ago, board, followers, rows_of
from tests.support.imports import watched


@pytest.fixture
def load(rt, command):
    """Import (handle, age in days, followers)."""

    def load(*rows, **options):
        file = history_file(*((handle, ago(rt, age), count) for handle, age, count in rows))
        return command("metrics:import", file=file, **options)

    return load


def daily(*counts, handle="a"):
    return [(handle, len(counts) - place, count) for place, count in enumerate(counts)]


def held(command):
    return sorted(row["followers_count"] for row in rows_of(command, "readings:held"))


@pytest.mark.parametrize(
    ("counts", "doubtful"),
    [
        ((309_000, 0, 309_100), [0]),
        ((150, 0, 151), [0]),
        ((309_000, 309, 309_100), [309]),
        ((309_000, 2**63 - 1, 309_100), [2**63 - 1]),
        ((309_000, 309_100, 2**63 - 1), [2**63 - 1]),
        ((90_000, 90, 90_010, 91, 90_020), [90, 91]),
        ((90_000, 0, 90_010, 0), [0]),
        ((10_000, 90_000, 91_000), []),
        ((90_000, 30_000, 30_010), []),
        ((10_000, 30_000, 90_000), []),
        ((20, 0, 21), []),
        ((200, 900, 210), []),
    ],
)
def test_only_a_lone_spike_or_zero_is_held(rt, command, load, counts, doubtful):
    output = load(*daily(*counts))
    assert held(command) == doubtful
    assert len(followers(rt, "a")) == len(counts) - len(doubtful)
    assert output.err.count(": held, as ") == output.counts["held"] == len(doubtful)


@pytest.mark.parametrize("seed", range(3))
def test_neither_the_order_of_rows_nor_the_batches_matter(command, load, monkeypatch, seed):
    monkeypatch.setattr(backfill, "BATCH_SIZE", 2)
    rows = daily(50_000, 50_010, 500_000, 50_020) + daily(7000, 0, 7001, 7002, handle="b")
    random.Random(seed).shuffle(rows)
    output = load(*rows)
    assert held(command) == [0, 500_000]
    assert f"Line {rows.index(('b', 3, 0)) + 2}: held" in output.err


@settings(max_examples=30, derandomize=True, deadline=None)
@given(st.lists(st.tuples(st.integers())), st.integers(1, 500))
def test_sorting_on_disk_is_sorting(rows, rows_in_memory):
    assert list(sorted_on_disk(rows * 30, rows_in_memory)) == sorted(rows * 30)


def test_stored_readings_are_neighbours_too_and_are_never_held(rt, command, load):
    add_profile(rt, "a", followers={9: 50_000, 5: 50_010, 4: 900_000, 1: 50_020})
    load(("a", 7, 0), ("a", 3, 50_015), ("a", 4, 50_012))
    assert held(command) == [0]
    assert followers(rt, "a")[4] == 900_000
    load(("a", 3, 5), ("a", 4, 50_012), replace=True)
    assert held(command) == [0, 5]
    assert followers(rt, "a") == {9: 50_000, 5: 50_010, 4: 50_012, 3: 50_015, 1: 50_020}


@pytest.mark.parametrize(("decision", "stored"), [(None, 2), ("reject", 2), ("accept", 3)])
def test_importing_again_holds_nothing_twice_and_keeps_a_decision(
    rt, command, load, decision, stored
):
    rows = daily(50_000, 0, 50_010)
    load(*rows)
    if decision:
        command(f"readings:{decision}", profile_id=1, yes=True)
    assert load(*rows, replace=True).counts["stored"] == 0
    assert len(followers(rt, "a")) == stored
    assert scalar(rt.db, "select count(*) from set_aside_readings") == 1


def test_importing_again_does_not_bring_a_voided_reading_back(rt, command, load):
    load(("a", 1, 500))
    command("readings:void", profile_id=1, yes=True)
    assert "already voided" in load(("a", 1, 500)).err
    assert followers(rt, "a") == {}


def test_an_earlier_handle_finds_the_renamed_profile_but_no_erased_one(
    rt, command, load, monkeypatch
):
    monkeypatch.setattr(backfill, "BATCH_SIZE", 1)
    admin, profile = Client.of(rt), add_profile(rt, "old", "default")
    admin.change(f"/profiles/{profile}/handle", handle="new")
    load(("old", 3, 50_000), ("old", 2, 0), ("new", 1, 50_010))
    assert (followers(rt, "new"), held(command)) == ({3: 50_000, 1: 50_010}, [0])
    admin.change(f"/profiles/{profile}/erase", confirm="new")
    output = load(("old", 3, 50_000), ("new", 1, 50_010), ("other", 1, 5))
    assert output.err.count("this profile was erased") == 2
    assert watched(rt) == {("default", "other")}
    assert "50000" not in all_stored_text(rt)


def test_a_correction_changes_no_watcher_and_no_tracking_but_the_boards(rt, command, load):
    profile = add_profile(rt, "a", "Private", {6: 1000, 5: 1400, 4: 1000})
    command("dashboard:rollup-global-leaderboards", from_=ago(rt, 6))
    Client.of(rt).change(f"/profiles/{profile}/tracking", enabled=False)
    assert "0 profiles watched" in load(("a", 5, 1001), replace=True).out
    assert scalar(rt.db, "select array_agg(name) from workspaces") == ["Private"]
    assert not scalar(rt.db, "select tracking_enabled from social_profiles")
    command("dashboard:refresh")
    assert board(rt, 5) == [("a", 1001)]
    load(("a", 5, 1002), ("b", 5, 7), replace=True)
    assert watched(rt) == {("Private", "a"), ("default", "b")}


def test_a_corrected_reading_is_no_longer_its_collectors(rt, command, load):
    add_jobs(rt, "a")
    Collector(rt, "faulty").drain(followers_count=1000)
    load(("a", 0, 1100), replace=True)
    assert command("readings:void", collector="faulty", yes=True).counts["readings"] == 0
    assert followers(rt, "a") == {0: 1100}


def test_a_dry_run_writes_nothing_and_counts_as_the_real_run(rt, monkeypatch):
    monkeypatch.setattr(backfill, "BATCH_SIZE", 2)
    add_profile(rt, "b", followers={1: 5})
    rows = [
        backfill.Reading(
            line, backfill.Link("instagram", handle), ago(rt, age), [count] + [None] * 4
        )
        for line, (handle, age, count) in enumerate([*daily(9000, 0, 9001), ("b", 1, 6)])
    ]
    before = all_stored_text(rt)
    dry = backfill.import_history(rt, rows, "New", lambda row: None, dry_run=True)
    assert all_stored_text(rt) == before
    assert dry == backfill.import_history(rt, rows, "New", lambda row: None)
    assert (dry.stored, dry.held, dry.differing) == (2, 1, 1)
