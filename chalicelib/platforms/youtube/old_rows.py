"""What `db:prune` deletes here, and what a wrong clock leaves."""

from chalicelib.core.runtime import Runtime
from chalicelib.work.clock_jumps import Jump
from chalicelib.work.retention import delete_older_than
from chalicelib.work.run import Run


def prune(run: Run) -> None:
    settings = run.rt.settings
    delete_older_than(run, "youtube_video_sync_runs", "date", settings.history_retention_days)
    delete_older_than(run, "youtube_quota_days", "day", settings.youtube_quota_history_days)
    delete_older_than(run, "google_api_quota_usages", "hour", settings.youtube_quota_history_days)


def take_back(rt: Runtime, jump: Jump) -> None:
    jump.delete_later_days(rt, "youtube_video_daily_metrics")
    jump.delete_later_days(rt, "youtube_video_sync_runs")
    jump.delete_later_days(rt, "youtube_channel_updates")
    jump.move_back(
        rt, "youtube_videos", "created_at", "removed_at", "details_read_at", "stats_read_at"
    )
    jump.move_back(
        rt,
        "youtube_video_syncs",
        "first_sync_at",
        "sync_requested_at",
        "last_sync_at",
        "rss_last_poll_at",
    )
    jump.move_back(
        rt,
        "youtube_websub_subscriptions",
        "requested_at",
        "expires_at",
        "last_failed_at",
        "last_push_at",
    )
    jump.move_back(rt, "youtube_outages", "since", "retry_at")
    jump.move_back(rt, "youtube_disabled_keys", "disabled_at")
    jump.move_back(rt, "youtube_auto_fill_backoff", "skipped_at")
    jump.move_back(rt, "youtube_quota_days", "exhausted_until", "minute")
    jump.move_back(rt, "youtube_research_queries", "created_at")
