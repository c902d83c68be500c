from chalice.app import Response

from chalicelib.profiles.columns import PLATFORMS
from chalicelib.status.checks import run_checks
from chalicelib.web.browser.rendering import render
from chalicelib.web.browser.visits import Visit
from chalicelib.web.operations import commands, daily, profiles, system, tokens

# The others have a panel of their own, or count every profile and raise an alert by themselves.
_CHECKS = ("schedules", "collectors", "queue_age", "video_sync")


def overview(visit: Visit) -> Response:
    viewer = visit.viewer
    panels = {
        "progress": daily.list_progress(viewer, daily.InWorkspace()).first(2),
        "has_profiles": bool(profiles.list_profiles(viewer, profiles.ProfileFilter()).first(1)),
    }
    if not viewer.is_admin:
        risers = {
            platform: daily.list_leaderboard(
                viewer, daily.BoardChoice(platform=platform, metric="followers_growth_7d")
            ).first(10)
            for platform in PLATFORMS
        }
        return render(visit, "reader_overview", risers=risers, **panels)
    return render(
        visit,
        "overview",
        collectors=tokens.list_collectors(viewer, tokens.Lookback(hours=1)).page(limit=100),
        quota=system.list_quota(viewer).first(3),
        heartbeats=[row for row in commands.list_commands(viewer).first(500) if row.schedule],
        dead_tasks=system.list_dead_tasks(viewer, system.TaskFilter()).count(),
        alerts=system.list_alerts(viewer, system.AlertFilter(open=True)).page(limit=5),
        checks=run_checks(visit.rt, _CHECKS),
        **panels,
    )
