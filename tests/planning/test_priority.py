import random
from datetime import UTC, datetime, timedelta

from chalicelib.core.database import scalar
from chalicelib.planning.priority import candidate_ids, leader_ids, priority_ids
from chalicelib.planning.progress import platform_progress
from tests.support.boards import STEPS, Profile, populate, store
from tests.support.collector import Collector, handle_of
from tests.support.tasks import drain_tasks
from tests.support.youtube import column, track

PLANNERS = ("social:queue-daily-instagram", "social:scrape-daily-followers")


def limit(rt, places, candidates):
    rt.settings.leaderboard_leader_places = places
    rt.settings.leaderboard_candidate_limit = candidates


def test_leaders_top_a_workspace_and_candidates_are_the_best_of_the_rest(rt, command, clock):
    limit(rt, 1, 1)
    day = rt.today() - timedelta(days=1)
    ours, theirs, large, falling, _, channel = store(
        rt,
        Profile("ours", {day: 9000}),
        Profile("theirs", {day: 5}, workspaces=("them",)),
        Profile("large", {day: 8000}),
        Profile("falling", {day - timedelta(days=1): 900, day: 100}),
        Profile("rising", {day - timedelta(days=1): 100, day: 200}),
        Profile("channel", {day: 10**6}, "youtube"),
    )
    command(STEPS[1])
    leaders = leader_ids(rt, "instagram")
    assert leaders == [ours.id, theirs.id]
    assert candidate_ids(rt, "instagram", leaders) == [large.id, falling.id]
    assert priority_ids(rt, "youtube") == [channel.id]
    clock.advance(days=2)
    assert len(priority_ids(rt, "instagram")) == 4
    clock.advance(days=4)
    assert priority_ids(rt, "instagram") == leaders
    clock.advance(days=1)
    assert priority_ids(rt, "instagram") == []


def test_leaders_go_first_on_both_platforms(rt, youtube, command, clock):
    limit(rt, 1, 0)
    channels = track(rt, *(youtube.world.add_channel(subscribers=n * 100) for n in (1, 2, 3)))
    command(PLANNERS[1])
    drain_tasks(rt)
    store(rt, *(Profile(f"p{n}", {rt.today(): n}) for n in (1, 2, 3)))
    clock.advance(days=1)
    command(STEPS[1])
    for planner in PLANNERS:
        command(planner)
    assert Collector(rt).drain() == ["p3", "p2"]
    query = "select payload -> 'profile_ids' from tasks where queue = 'imports-youtube-priority'"
    assert column(rt, query) == [leader_ids(rt, "youtube")]
    assert channels[2] in leader_ids(rt, "youtube")


def test_over_new_year_all_are_read_within_their_rotation_and_leaders_daily(
    rt, youtube, command, clock
):
    limit(rt, 2, 1)
    clock.now = datetime(2027, 12, 28, 0, 5, tzinfo=UTC)
    chance, collector = random.Random(1), Collector(rt)
    store(rt, *(Profile(f"p{n}", {}, workspaces=(f"w{n % 2}",)) for n in range(45)))
    track(rt, *(youtube.world.add_channel(subscribers=100 * n) for n in range(1, 46)))
    read_on = "select social_profile_id from social_profile_daily_metrics where date = %s"
    days = []
    for _ in range(9):
        for name in (*STEPS, *PLANNERS):
            command(name)
        priority = {*priority_ids(rt, "instagram"), *priority_ids(rt, "youtube")}
        while job := collector.lease():
            followers = 1000 + 50 * int(handle_of(job)[1:]) + chance.randrange(120)
            collector.complete(job, followers_count=followers, thumbnail_url=None)
        drain_tasks(rt)
        days.append(set(column(rt, read_on, rt.today())))
        assert priority <= days[-1]
        assert len(days) == 1 or (priority and len(days[-1]) < 70)
        assert [platform_progress(rt, name).waiting for name in ("instagram", "youtube")] == [0, 0]
        clock.advance(days=1)
    assert all(len(set().union(*days[n : n + 3])) == 90 for n in range(len(days) - 2))


def test_priority_profiles_stay_a_small_share_of_a_large_fleet(rt, command):
    rt.db.execute("set session_replication_role = replica")  # Loads without checking keys.
    populate(rt, 50_000, 100, 14)
    rt.db.execute("reset session_replication_role")
    rt.db.execute("analyze")
    command(STEPS[1], from_=rt.today() - timedelta(days=7))
    queued = command(PLANNERS[0]).counts["queued"]
    urgent = scalar(rt.db, "select count(*) from collector_jobs where priority = 20")
    assert urgent == len(priority_ids(rt, "instagram")) > 1000
    assert urgent < 50_000 / 8 and urgent < queued / 3
    assert queued < 1.25 * 50_000 / 3
