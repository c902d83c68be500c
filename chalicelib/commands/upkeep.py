from chalicelib.core import schema
from chalicelib.work.retention import delete_older_than
from chalicelib.work.run import Run


def migrate(run: Run) -> None:
    applied = schema.migrate(run.rt.db)
    run.counts["applied"] = len(applied)
    run.console.result(f"Applied {', '.join(applied)}." if applied else "Already up to date.")


def prune(run: Run) -> None:
    settings = run.rt.settings
    retentions = (
        ("collector_jobs", "finished_at", settings.collector_job_retention_days),
        ("collector_failures", "failed_at", settings.collector_job_retention_days),
        ("api_token_usage_logs", "hour", settings.token_usage_retention_days),
        ("import_runs", "finished_at", settings.import_retention_days),
        ("command_runs", "ended_at", settings.history_retention_days),
        ("alerts", "cleared_at", settings.history_retention_days),
        ("alert_notices", "created_at", settings.history_retention_days),
        ("youtube_video_sync_runs", "date", settings.history_retention_days),
        ("youtube_quota_days", "day", settings.youtube_quota_history_days),
        ("google_api_quota_usages", "hour", settings.youtube_quota_history_days),
        ("dashboard_rollup_builds", "date", settings.rollup_retention_days),
        ("dashboard_daily_rollups", "date", settings.rollup_retention_days),
        ("leaderboards", "date", settings.leaderboard_retention_days),
        ("daily_scrape_progress", "date", settings.leaderboard_retention_days),
        ("bonus_scrapes", "date", settings.history_retention_days),
    )
    for table, column, days in retentions:
        run.pause_if_out_of_time()
        delete_older_than(run, table, column, days)
    run.console.result(f"Deleted {run.counts.total()} old rows.")
