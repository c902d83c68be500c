import json
import re
from datetime import timedelta

import pytest

from chalicelib.analytics.boards import rollups
from tests.support.admin import Client
from tests.support.boards import Profile, store


@pytest.fixture
def admin(rt):
    return Client.of(rt)


@pytest.fixture
def add(rt):
    """Stores a profile from its readings by age in days, and gives its id."""

    def profile(by_age, platform="instagram", handle="a"):
        readings = {rt.today() - timedelta(days=age): each for age, each in by_age.items()}
        return store(rt, Profile(handle, readings, platform))[0].id

    return profile


def shown(client, id):
    return client.get(f"/api/v1/profiles/{id}").json


def growth(client, id, field="followers"):
    return [each[field] for each in shown(client, id)["growth"]]


def page(rt, path):
    html = Client.of(rt).sign_in().get(f"/admin{path}").text
    return " ".join(re.sub("<.*?>", "", html).split())


def board(command, metric, platform="instagram"):
    command("dashboard:refresh", force=True)
    rows = command("leaderboards:show", platform=platform, metric=metric, format="json").out
    return [(row["value"], row["estimated"], row["within_rounding"]) for row in json.loads(rows)]


def test_a_jump_after_a_flat_history_counts_in_full(rt, admin, add, command):
    id = add(dict.fromkeys(range(3, 34, 3), 100_000) | {0: 190_000})
    assert growth(admin, id) == [30_000, 90_000, 90_000]
    assert growth(admin, id, "percent") == [18.75, 90, 90]
    assert growth(admin, id, "estimated") == [True, True, False]
    assert board(command, "followers_growth_7d") == [(90_000, True, False)]
    assert board(command, "followers_growth_30d") == [(90_000, False, False)]
    assert board(command, "followers_count") == [(190_000, False, False)]
    (place,) = admin.rows("/api/v1/leaderboard", metric="followers_growth_7d")
    assert place["estimated"]
    assert "≈+90,000estimated" in page(rt, "/leaderboards?metric=followers_growth_7d")
    week = f"from={rt.today() - timedelta(days=7)}&to={rt.today()}"
    assert "≈+90,000+90.00%estimated" in page(rt, f"/compare?ids={id}&{week}")
    assert "≈+90,000 +90.00% estimated 30 days+90,000" in page(rt, f"/social-profiles/{id}")


@pytest.mark.parametrize(("age", "expected"), [(14, 70), (15, None)])
def test_the_line_starts_at_most_a_week_before_the_day(admin, add, age, expected):
    assert growth(admin, add({age: 1000, 0: 1140}))[1] == expected


def test_the_count_on_a_day_keeps_to_its_limits(rt, add):
    id = add({40: 100, 5: 450, 3: None, 1: 490})

    def count_on(age, apart=35):
        day = rt.today() - timedelta(days=age)
        query = "select * from count_on(%s, 'followers_count', %s, 35, %s)"
        return rt.db.execute(query, [id, day, apart]).fetchone()

    assert [count_on(age) for age in (40, 10, 3)] == [(100, False), (400, True), (470, True)]
    assert [count_on(41), count_on(0), count_on(10, apart=34)] == [None, None, None]


def test_one_step_of_youtubes_rounding_is_not_told_as_a_fact(rt, admin, add, command):
    id = add({age: (4_000_000 - 2000 * age) // 10_000 * 10_000 for age in range(31)}, "youtube")
    assert growth(admin, id) == [10_000, 20_000, 60_000]
    assert growth(admin, id, "within_rounding") == [True, False, False]
    assert growth(admin, id, "rounding") == [10_000] * 3
    assert board(command, "followers_growth_1d", "youtube") == [(10_000, False, True)]
    assert board(command, "followers_growth_1d_percent", "youtube") == [(0.2506, False, True)]
    for path in (
        f"/social-profiles/{id}",
        "/leaderboards?platform=youtube&metric=followers_growth_1d",
    ):
        assert re.search(r"≈\+10,000 ?within rounding", page(rt, path))


@pytest.mark.parametrize(
    ("platform", "before", "now", "within"),
    [
        ("youtube", 4_000_000, 4_000_000, True),
        ("youtube", 1_000_000, 999_000, True),
        ("youtube", 998, 999, False),
        ("instagram", 4_000_000, 4_000_001, False),
    ],
)
def test_only_rounded_counts_lie_within_rounding(admin, add, platform, before, now, within):
    assert growth(admin, add({1: before, 0: now}, platform), "within_rounding")[0] is within


def test_a_rounding_step_sets_no_pace_for_a_milestone(admin, add):
    id = add({1: 4_000_000, 0: 4_010_000}, "youtube")
    assert shown(admin, id)["next_milestone"]["projected_date"] is None


def test_views_gained_are_exact_and_ranked(rt, admin, add, command):
    views = {8: 5_000_000_000, 6: 5_000_000_200, 1: 5_000_000_900, 0: 5_000_000_901}
    id = add({age: {"view_count": count} for age, count in views.items()}, "youtube")
    assert growth(admin, id, "views") == [1, 801, None]
    assert growth(admin, id, "views_estimated") == [False, True, False]
    assert board(command, "views_gained_1d", "youtube") == [(1, False, False)]
    assert board(command, "views_gained_7d", "youtube") == [(801, True, False)]
    assert "7 days≈+801 estimated" in page(rt, f"/social-profiles/{id}")
    assert "Views gained, 7 days" in page(rt, "/leaderboards?platform=youtube")
    assert "Views gained" not in page(rt, "/leaderboards?platform=instagram")


def test_a_newest_reading_without_followers_blanks_nothing(rt, admin, add, command):
    id = add({8: 1000, 2: 1060, 1: 1070, 0: {"post_count": 5}})
    profile = shown(admin, id)
    assert (profile["followers_count"], profile["followers_date"]) == (1070, "2027-03-09")
    assert (profile["post_count"], profile["reading_date"]) == (5, "2027-03-10")
    assert profile["next_milestone"] == {"followers_count": 2000, "projected_date": "2027-06-10"}
    assert growth(admin, id) == [10, 70, None]
    assert board(command, "followers_growth_7d") == [(70, False, False)]
    assert "1,070 As of 9 Mar 2027" in page(rt, f"/social-profiles/{id}")


def test_engagement_outlasts_a_reading_without_followers(rt, admin, add):
    id = add({1: 1000, 0: {"post_count": 5}})
    rt.db.execute(
        "insert into instagram_posts (social_profile_id, shortcode, kind, published_at, read_at,"
        " like_count) select %s, n, 'reel', %s, %s, 50 from generate_series(1, 3) n",
        [id, rt.now() - timedelta(days=9), rt.now()],
    )
    assert shown(admin, id)["engagement_rate"] == 5


def test_a_count_carried_into_a_rollup_expires_with_its_reading(rt, add, command):
    add({5: 1000, 1: {"view_count": 5}}, "youtube")
    command("dashboard:rollup-daily-metrics")
    rt.settings.youtube_stats_retention_days = 4
    assert command("youtube:expire-stats").counts["rollups"] == 1


def test_a_count_that_stays_hidden_for_a_week_is_unknown(admin, add):
    assert shown(admin, add({7: 1000, 0: {"post_count": 5}}))["followers_count"] is None


@pytest.mark.parametrize(("age", "expected"), [(6, 100), (7, None), (121, None)])
def test_a_profile_that_is_long_unread_shows_no_growth(rt, admin, add, age, expected):
    id = add({age + 1: 1000, age: 1100})
    assert growth(admin, id)[0] == expected
    assert ("no growth to show" in page(rt, f"/social-profiles/{id}")) == (expected is None)


def test_an_admin_sees_the_growth_of_a_blocked_profile(rt, admin, add):
    id = add({7: 1000, 0: 1070})
    admin.change(f"/profiles/{id}/block", blocked=True)
    assert growth(admin, id) == [10, 70, None]
    assert Client.of(rt, "read").get(f"/api/v1/profiles/{id}").status == 404


def test_a_milestone_that_takes_whole_days_is_not_a_day_late(rt, admin, add):
    milestone = shown(admin, add({30: 19_978, 0: 19_989}))["next_milestone"]
    assert milestone["projected_date"] == str(rt.today() + timedelta(days=30))


@pytest.mark.parametrize(
    ("ages", "stretches"),
    [
        (range(0, 70, 7), [10]),
        ([0, 1, 2, 3, 6, 7, 8], [3, 4]),
        ([0, 1, 2, 3, 4, 11, 18, 25, 32], [9]),
        ([0, 7, 14, 28, 35, 42], [3, 3]),
        ([0, 3, 4, 6, 9, 12], [6]),
        ([0, 60], [1, 1]),
    ],
)
def test_the_chart_follows_the_historys_own_rhythm(admin, add, ages, stretches):
    html = admin.sign_in().get(f"/admin/social-profiles/{add(dict.fromkeys(ages, 5))}").text
    assert [len(line.split()) for line in re.findall('polyline points="(.*?)"', html)] == stretches


def test_a_rollup_of_an_earlier_release_is_replaced_before_it_is_ranked(rt, add, command):
    add({8: 1000, 1: 1070})
    command("dashboard:rollup-daily-metrics")
    rt.db.execute("update dashboard_daily_rollups set followers_growth_7d = 1")
    rt.db.execute("update dashboard_rollup_builds set rule = default")
    assert not rollups.is_current(rt, rt.today() - timedelta(days=1))
    command("dashboard:rollup-global-leaderboards")
    rows = command("leaderboards:show", platform="instagram", metric="followers_growth_7d").out
    assert " 70 " in rows
