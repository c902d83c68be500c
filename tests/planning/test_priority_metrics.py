"""Which figures have a profile read every day, seen through the jobs that planning queues."""

from datetime import timedelta

from tests.support.boards import COUNTS, Profile, store
from tests.support.collector import Collector, handle_of


def urgent_handles(rt, command):
    command("dashboard:rollup-leaderboards")
    command("social:queue-daily-instagram")
    jobs = iter(Collector(rt).lease, None)
    return {handle_of(job) for job in jobs if job["priority"] == 20}


def store_one_winner_for_each_figure(rt):
    """All were read yesterday, so none is overdue."""
    yesterday = rt.today() - timedelta(days=1)

    def changing(handle, days, before, after):
        return Profile(handle, {yesterday - timedelta(days=days): before, yesterday: after})

    store(
        rt,
        *(Profile(count, {yesterday: {count: 10**6}}) for count in COUNTS),
        changing("day", 1, 1000, 1500),
        changing("week", 7, 1000, 1700),
        changing("week_percent", 7, 100, 400),
        changing("week_flop", 7, 1000, 900),
        changing("month", 30, 1000, 9000),
    )


def test_leaders_come_from_the_count_boards_and_the_weeks_growth_alone(rt, command):
    rt.settings.leaderboard_leader_places, rt.settings.leaderboard_candidate_limit = 1, 0
    store_one_winner_for_each_figure(rt)
    assert urgent_handles(rt, command) == {*COUNTS, "week"}


def test_candidates_come_from_four_counts_and_the_days_change(rt, command):
    rt.settings.leaderboard_leader_places, rt.settings.leaderboard_candidate_limit = 0, 1
    store_one_winner_for_each_figure(rt)
    counts = {"followers_count", "following_count", "video_count", "post_count"}
    assert urgent_handles(rt, command) == {*counts, "day"}


def test_the_top_of_a_global_board_is_no_leader(rt, command):
    rt.settings.leaderboard_leader_places, rt.settings.leaderboard_candidate_limit = 1, 0
    yesterday = rt.today() - timedelta(days=1)
    store(rt, Profile("unwatched", {yesterday: 9}, workspaces=()), Profile("ours", {yesterday: 1}))
    command("dashboard:rollup-global-leaderboards")
    assert urgent_handles(rt, command) == {"ours"}
