"""What `db:prune` deletes here, and what a wrong clock leaves."""

from chalicelib.analytics.boards.refresh import outdate_boards
from chalicelib.core.runtime import Runtime
from chalicelib.work.clock_jumps import Jump
from chalicelib.work.retention import delete_older_than
from chalicelib.work.run import Run


def prune(run: Run) -> None:
    settings = run.rt.settings
    delete_older_than(run, "dashboard_rollup_builds", "date", settings.rollup_retention_days)
    delete_older_than(run, "dashboard_daily_rollups", "date", settings.rollup_retention_days)
    delete_older_than(run, "leaderboards", "date", settings.leaderboard_retention_days)


def take_back(rt: Runtime, jump: Jump) -> None:
    jump.delete_later_days(rt, "dashboard_rollup_builds")
    jump.delete_later_days(rt, "dashboard_daily_rollups")
    jump.delete_later_days(rt, "leaderboards")
    jump.delete_later_days(rt, "youtube_video_scores")
    jump.delete_later_days(rt, "youtube_video_stats_daily_aggregations")
    redate = "update youtube_publishing_stats set calculated_on = %s where calculated_on > %s"
    rt.db.execute(redate, [jump.today, jump.today])
    outdate_boards(rt, jump.today)
