"""The rollup, the boards and the planner: against per-profile loops, bare SQL, and at size."""

import io
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from datetime import timedelta
from functools import partial

from chalicelib.access import tokens
from chalicelib.analytics.boards import rollups
from chalicelib.commands.runner import run_command
from chalicelib.commands.table import COMMANDS
from chalicelib.core.console import Console
from chalicelib.core.database import scalar
from chalicelib.core.runtime import Runtime
from tests.benchmarks import bench_collector, per_profile
from tests.benchmarks.harness import medians, report, run_cli, seconds
from tests.support.boards import STEPS, populate

PLAN = "social:queue-daily-instagram"
ROLLUP = STEPS[0]
BASELINES = {
    ROLLUP: per_profile.rollup,
    STEPS[1]: per_profile.workspace_boards,
    STEPS[2]: per_profile.global_boards,
    PLAN: per_profile.planner,
}
DAYS = 90
# The readings that a rollup uses. Ninety days of a million profiles would fill 12 GB.
THIN_HISTORY = (31, 8, 2, 1)


@contextmanager
def installation(bench, profiles, workspaces, only=None):
    with bench.runtime(**bench_collector.SETTINGS) as rt:
        rt.db.execute("set session_replication_role = replica")  # Loads without checking keys.
        populate(rt, profiles, workspaces, DAYS, only)
        rt.db.execute("reset session_replication_role")
        rt.db.execute("vacuum analyze")
        rt.db.execute("checkpoint")
        yield rt


def execute(rt, name):
    run_command(rt, COMMANDS[name], {}, Console(io.StringIO(), io.StringIO()), None)


def forget(rt, name):
    """Remove what the command wrote, so that each run is the day's first."""
    if table := {ROLLUP: "dashboard_daily_rollups", PLAN: "collector_jobs"}.get(name):
        rt.db.execute(f"truncate {table} cascade")
    else:
        is_global = name == STEPS[2]
        rt.db.execute("delete from leaderboards where (workspace_id is null) = %s", [is_global])


def timed(rt, name):
    forget(rt, name)
    return seconds(lambda: execute(rt, name))


def against_loops(rt, day):
    per_profile.create_tables(rt)
    jobs = "select array(select handle from collector_jobs order by 1)"
    for name, baseline in BASELINES.items():
        forget(rt, name)
        with rt.db.transaction():
            slow = seconds(partial(baseline, rt, day))
        slow_jobs = scalar(rt.db, jobs)
        forget(rt, name)
        through_cli, peak = run_cli(rt, name)
        ours = medians(3, ours=partial(timed, rt, name))["ours"]
        assert scalar(rt.db, jobs) == slow_jobs
        report(name, ours, "s")
        report("  against a loop over profiles", slow / ours, at_least=10)
        report("  through the CLI, start-up included", through_cli, "s")
        report("  peak memory", peak, "MB", at_most=128)
    places = "select workspace_id, place, social_profile_id from {} where metric = %s"
    slow, ours = (
        set(rt.db.execute(places.format(table), ["followers_growth_7d"]))
        for table in ("slow_places", "leaderboard_snapshots")
    )
    assert slow == ours and ours


def against_bare_sql(rt, day):
    bare = f"select count(rollup.*) from ({rollups.COMPUTED}) rollup"
    times = medians(
        3,
        ours=partial(timed, rt, ROLLUP),
        bare=lambda: seconds(lambda: scalar(rt.db, bare, rollups.parameters(rt, day))),
    )
    ratio = times["ours"] / times["bare"]
    report("rollup, against one SELECT of the same changes that stores nothing", ratio, at_most=3)


def leases_during_a_rollup(rt):
    token = tokens.issue(rt, "collector", "collector")
    most = scalar(rt.db, "select count(*) from collector_jobs") // 6 - 30
    way = (bench_collector.through_handler, rt.settings)
    rate = partial(bench_collector.work, *way, token, False, most)

    def roll_up_until(stop):
        other = Runtime(rt.settings)
        with closing(other.database):
            while not stop.is_set():
                execute(other, ROLLUP)

    def rate_during_rollups():
        stop = threading.Event()
        with ThreadPoolExecutor(1) as pool:
            rolling = pool.submit(roll_up_until, stop)
            try:
                return rate()
            finally:
                stop.set()
                rolling.result()

    rates = medians(3, alone=rate, during=rate_during_rollups)
    ratio = rates["during"] / rates["alone"]
    report("lease + complete during a rollup, against alone", ratio, at_least=0.5)


def at_ten_times(bench, profiles, workspaces):
    with (
        installation(bench, profiles, workspaces, THIN_HISTORY) as small,
        installation(bench, 10 * profiles, workspaces, THIN_HISTORY) as large,
    ):
        print(f"{10 * profiles:,} profiles against {profiles:,}, with four readings each")
        for name in BASELINES:
            forget(large, name)
            _, peak = run_cli(large, name)
            times = medians(3, small=partial(timed, small, name), large=partial(timed, large, name))
            report(name, times["large"], "s")
            report("  against a tenth of the profiles", times["large"] / times["small"], at_most=12)
            report("  peak memory", peak, "MB", at_most=128)


def run(bench):
    profiles, workspaces = (100_000, 200) if bench.full else (10_000, 20)
    print(f"{profiles:,} profiles, {DAYS} days, {workspaces} workspaces")
    with installation(bench, profiles, workspaces) as rt:
        yesterday = rt.today() - timedelta(days=1)
        against_loops(rt, yesterday)
        against_bare_sql(rt, yesterday)
        leases_during_a_rollup(rt)
    at_ten_times(bench, profiles, workspaces)
