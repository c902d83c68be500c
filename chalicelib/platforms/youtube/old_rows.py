"""What `db:prune` deletes from this package's tables."""

from chalicelib.work.retention import delete_older_than
from chalicelib.work.run import Run


def prune(run: Run) -> None:
    settings = run.rt.settings
    delete_older_than(run, "youtube_video_sync_runs", "date", settings.history_retention_days)
    delete_older_than(run, "youtube_quota_days", "day", settings.youtube_quota_history_days)
    delete_older_than(run, "google_api_quota_usages", "hour", settings.youtube_quota_history_days)
