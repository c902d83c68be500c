"""Leaderboards and the daily cycle"""

from datetime import date

from chalicelib.analytics.boards.metrics import METRICS
from chalicelib.commands.definitions import DRY_RUN, FORMAT, Command, Option
from chalicelib.profiles.columns import PLATFORMS

_DAYS = (
    Option("--date", "The day to build (UTC); yesterday by default.", date),
    Option("--from", "The first day of a range.", date),
    Option("--to", "Its last day; yesterday by default.", date),
    DRY_RUN,
)

COMMANDS = (
    Command(
        "dashboard:rollup-daily-metrics",
        "analytics.boards.commands:rollup_daily_metrics",
        "Work out each profile's latest counts and its growth over 1, 7 and 30 days.",
        _DAYS,
        schedule="10 0 * * *",
        heartbeat="dashboard_rollup_daily_metrics",
    ),
    Command(
        "dashboard:rollup-leaderboards",
        "analytics.boards.commands:rollup_leaderboards",
        "Build each workspace's boards, and first the rollup if that is missing or stale.",
        _DAYS,
        schedule="15 0 * * *",
        heartbeat="dashboard_rollup_leaderboards",
    ),
    Command(
        "dashboard:rollup-global-leaderboards",
        "analytics.boards.commands:rollup_global_leaderboards",
        "Build the global boards, and first the rollup if that is missing or stale.",
        _DAYS,
        schedule="20 0 * * *",
        heartbeat="dashboard_rollup_global_leaderboards",
    ),
    Command(
        "dashboard:refresh",
        "analytics.boards.commands:refresh",
        "Build today's boards if something asked for it, and past ones whose readings changed.",
        (Option("--force", "Build them even if nothing asked.", bool),),
        schedule="* * * * *",
        heartbeat="dashboard_refresh",
    ),
    Command(
        "leaderboards:show",
        "commands.daily:show_board",
        "Show a board, with each row's movement since the day before and its reading's date.",
        (
            Option("--platform", "Whose profiles to rank.", PLATFORMS, required=True),
            Option("--metric", "What to rank them by.", tuple(METRICS), required=True),
            Option("--date", "The board's day; the newest by default.", date),
            Option("--workspace", "This workspace's board instead of the global one."),
            FORMAT,
        ),
        exclusive=False,
    ),
    Command(
        "social:daily-progress",
        "commands.daily:show_progress",
        "Show today's due, done and failed profiles, per platform and workspace.",
        (Option("--workspace", "Only this workspace."), FORMAT),
        exclusive=False,
    ),
    Command(
        "social:record-daily-progress",
        "planning.progress:record",
        "Store today's progress, and ask for new boards once a platform's scraping is complete.",
        schedule="4-59/5 * * * *",
        heartbeat="daily_progress",
    ),
    Command(
        "social:bonus-instagram-scrapes",
        "commands.planners:bonus_instagram",
        "Give idle collectors profiles from the coming days' buckets.",
        (DRY_RUN,),
        schedule="*/15 * * * *",
        heartbeat="instagram_bonus_scrapes",
    ),
    Command(
        "social:bonus-youtube-scrapes",
        "commands.planners:bonus_youtube",
        "Spend spare YouTube quota on channels from the coming days' buckets.",
        (DRY_RUN,),
        schedule="0 10-22/2 * * *",
        heartbeat="youtube_bonus_scrapes",
    ),
)

TASKS: dict[str, str] = {}
