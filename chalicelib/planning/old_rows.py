"""What `db:prune` deletes from this package's tables."""

from chalicelib.work.retention import delete_older_than
from chalicelib.work.run import Run


def prune(run: Run) -> None:
    settings = run.rt.settings
    delete_older_than(run, "daily_scrape_progress", "date", settings.leaderboard_retention_days)
    delete_older_than(run, "bonus_scrapes", "date", settings.history_retention_days)
