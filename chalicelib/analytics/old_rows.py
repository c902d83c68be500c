"""What `db:prune` deletes from this package's tables."""

from chalicelib.work.retention import delete_older_than
from chalicelib.work.run import Run


def prune(run: Run) -> None:
    settings = run.rt.settings
    delete_older_than(run, "dashboard_rollup_builds", "date", settings.rollup_retention_days)
    delete_older_than(run, "dashboard_daily_rollups", "date", settings.rollup_retention_days)
    delete_older_than(run, "leaderboards", "date", settings.leaderboard_retention_days)
