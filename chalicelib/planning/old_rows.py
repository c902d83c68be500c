"""What `db:prune` deletes here, and what a wrong clock leaves."""

from chalicelib.core.runtime import Runtime
from chalicelib.work.clock_jumps import Jump
from chalicelib.work.retention import delete_older_than
from chalicelib.work.run import Run


def prune(run: Run) -> None:
    settings = run.rt.settings
    delete_older_than(run, "daily_scrape_progress", "date", settings.leaderboard_retention_days)
    delete_older_than(run, "bonus_scrapes", "date", settings.history_retention_days)


def take_back(rt: Runtime, jump: Jump) -> None:
    jump.delete_later_days(rt, "daily_scrape_progress")
    jump.delete_later_days(rt, "bonus_scrapes")
