import json
import random
from datetime import date, timedelta

import pytest

from chalicelib.analytics.boards import rollups
from chalicelib.analytics.boards.metrics import METRICS
from chalicelib.analytics.boards.reading import read_board
from chalicelib.core.errors import PostboxError
from chalicelib.profiles.columns import PLATFORMS
from chalicelib.profiles.workspaces import find_workspace
from tests.support.boards import COUNTS, STEPS, Profile, expected_board, store

DAY = timedelta(days=1)
YESTERDAY = date(2027, 3, 9)
WORKSPACES = ("red", "green", "blue")


def random_profile(chance, number):
    followers = chance.choice([0, 95, 100, 100, 5000, 5000, 3_000_000_000])
    density, readings = chance.choice([0.1, 0.35, 1]), {}
    for age in range(50, chance.choice([-2, -2, -2, 4, 6, 9]), -1):
        followers = max(0, followers + chance.choice([0, 0, 0, 1, -1, 7, -20]))
        if chance.random() < density:
            counts = {name: chance.randrange(4) for name in COUNTS} | {COUNTS[0]: followers}
            readings[YESTERDAY - age * DAY] = {
                name: count for name, count in counts.items() if chance.random() < 0.85
            }
    watching = tuple(chance.sample(WORKSPACES, chance.randrange(4)))
    return Profile(f"p{number}", readings, chance.choice(PLATFORMS), watching)


@pytest.mark.parametrize("seed", range(3))
def test_every_board_equals_the_oracle_on_random_histories(rt, command, monkeypatch, seed):
    monkeypatch.setattr(rollups, "BATCH_SIZE", 17)
    rt.settings.leaderboard_places = 12
    chance = random.Random(seed)
    profiles = store(rt, *(random_profile(chance, number) for number in range(70)))
    for step in STEPS:
        command(step, from_=YESTERDAY - DAY)
    assert len(METRICS) == 20
    for workspace in (None, *WORKSPACES):
        workspace_id = workspace and find_workspace(rt, workspace)
        for platform in PLATFORMS:
            for metric in METRICS:
                before, now = (
                    expected_board(profiles, day, platform, metric, workspace, 12)
                    for day in (YESTERDAY - DAY, YESTERDAY)
                )
                board = read_board(rt, platform, metric, workspace_id)
                assert board.date == YESTERDAY
                assert [place[:6] for place in board.places] == [
                    (
                        rank,
                        name,
                        None,
                        value,
                        before[name][0] - rank if name in before else None,
                        on,
                    )
                    for name, (rank, value, on) in now.items()
                ], (workspace, platform, metric)


@pytest.fixture
def show(command):
    def rows(metric="followers_count", **options):
        shown = command(
            "leaderboards:show", platform="instagram", metric=metric, format="json", **options
        )
        return json.loads(shown.out)

    return rows


def test_a_profile_read_every_third_day_ties_with_one_read_daily(rt, command, show):
    store(
        rt,
        Profile("daily", {YESTERDAY - n * DAY: 1000 - 10 * n for n in range(12)}),
        Profile("third", {YESTERDAY - n * DAY: 2000 - 10 * n for n in (1, 4, 7, 10)}),
        Profile("new", {YESTERDAY: 50}),
    )
    command(STEPS[2])
    row = {"rank": 1, "title": None, "value": 70, "movement": None, "within_rounding": False}
    assert show("followers_growth_7d") == [
        row
        | {"handle": "daily", "reading_date": "2027-03-09", "profile_id": 1, "estimated": False},
        row | {"handle": "third", "reading_date": "2027-03-08", "profile_id": 2, "estimated": True},
    ]


def test_no_workspace_sees_another_ones_watchers(rt, command, show):
    store(
        rt,
        Profile("ours", {YESTERDAY: 1}, workspaces=("us",)),
        Profile("shared", {YESTERDAY: 2}, workspaces=("us", "them")),
        Profile("theirs", {YESTERDAY: 3}, workspaces=("them",)),
    )
    command("dashboard:refresh")

    def ranks(**options):
        return {row["handle"]: row["rank"] for row in show(**options)}

    assert ranks(workspace="US") == {"shared": 1, "ours": 2}
    assert ranks(workspace="them") == {"theirs": 1, "shared": 2}
    assert ranks() == {"theirs": 1, "shared": 2, "ours": 3}
    rt.db.execute("delete from watchers where workspace_id = 1 and social_profile_id = 2")
    assert ranks(workspace="us") == {"ours": 1}
    with pytest.raises(PostboxError, match="no workspace 'nobody'"):
        show(workspace="nobody")


@pytest.mark.parametrize("column", ["blocked_at", "sanitized_at"])
def test_a_blocked_or_erased_profile_leaves_the_boards_at_once(rt, command, show, column):
    store(rt, Profile("gone", {YESTERDAY: 2}), Profile("stays", {YESTERDAY: 1}))
    command("dashboard:refresh")
    rt.db.execute(f"update social_profiles set {column} = created_at where handle = 'gone'")
    assert [(row["rank"], row["handle"], row["movement"]) for row in show()] == [(1, "stays", 0)]
    assert command(STEPS[0]).counts == {"rollups": 1}


def test_the_largest_counts_stay_exact_and_overflow_nothing(rt, command, show):
    most = 2**63 - 1
    store(rt, Profile("a", {YESTERDAY - 30 * DAY: 100, YESTERDAY: most}))
    store(rt, Profile("b", {YESTERDAY - 31 * DAY: most, YESTERDAY: most - 1}))
    command(STEPS[2])
    assert [(row["rank"], row["value"]) for row in show()] == [(1, most), (2, most - 1)]
    assert [row["value"] for row in show("followers_growth_30d")] == [pytest.approx(most), -0.97]


def test_a_board_that_was_not_built_says_how_to_build_it(rt, command, show):
    with pytest.raises(PostboxError, match="dashboard:refresh"):
        show()
    command(STEPS[2])
    assert show() == []
    with pytest.raises(PostboxError, match="rollup-global-leaderboards --date 2027-01-01"):
        show(date=date(2027, 1, 1))
