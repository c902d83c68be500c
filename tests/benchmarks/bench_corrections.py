"""Voiding 10,000 readings with their boards, against rebuilding those boards alone."""

import io
from datetime import timedelta

from chalicelib.access import tokens
from chalicelib.analytics.boards.refresh import outdate_boards
from chalicelib.commands.runner import run_command
from chalicelib.commands.table import COMMANDS
from chalicelib.core.console import Console
from tests.benchmarks.bench_boards import installation
from tests.benchmarks.harness import medians, report, seconds

READINGS = 10_000
BAD_DAYS = 5  # They end yesterday, so the newest reading of each of their profiles is voided.

_BLAME = """
    update social_profile_daily_metrics set collector_client_id = (select id from collector_clients)
    where date >= %s and social_profile_id <= %s
"""


def execute(rt, name, **options):
    console = Console(io.StringIO(), io.StringIO())
    return run_command(rt, COMMANDS[name], options, console, None).counts


def run(bench):
    profiles, workspaces = (100_000, 200) if bench.full else (10_000, 20)
    print(f"{profiles:,} profiles, {workspaces} workspaces, {BAD_DAYS + 1} days of boards")
    with installation(bench, profiles, workspaces) as rt:
        first, last = rt.today() - timedelta(days=BAD_DAYS), rt.today() - timedelta(days=1)
        tokens.issue(rt, "faulty", "collector")
        rt.db.execute(_BLAME, [first, READINGS // BAD_DAYS])
        rt.db.execute("analyze social_profile_daily_metrics")
        execute(rt, "dashboard:rollup-global-leaderboards", from_=first)
        execute(rt, "dashboard:refresh", force=True)
        chosen = {"collector": "faulty", "from_": first, "to": last, "yes": True}

        def rebuild():
            outdate_boards(rt, first, last)
            counts = execute(rt, "dashboard:refresh")
            assert counts["rollups"] == profiles * (BAD_DAYS + 1)

        def void_and_rebuild():
            assert execute(rt, "readings:void", **chosen)["readings"] == READINGS
            counts = execute(rt, "dashboard:refresh")
            assert counts["rollups"] == profiles * (BAD_DAYS + 1)

        def voiding():
            took = seconds(void_and_rebuild)
            assert execute(rt, "readings:restore", **chosen)["readings"] == READINGS
            return took

        took = medians(3, voiding=voiding, boards=lambda: seconds(rebuild))
    report(f"voiding {READINGS:,} readings, with their boards", took["voiding"], "s")
    report("  against rebuilding those boards", took["voiding"] / took["boards"], at_most=1.2)
