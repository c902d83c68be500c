from chalice.app import Response

from chalicelib.status.checks import run_checks
from chalicelib.web.browser.rendering import render
from chalicelib.web.browser.visits import Visit
from chalicelib.web.operations import commands, profiles, system, tokens

# The others have a panel of their own, or count every profile and raise an alert by themselves.
_CHECKS = ("schedules", "collectors", "queue_age", "video_sync")


def overview(visit: Visit) -> Response:
    viewer = visit.viewer
    panels = {
        "has_profiles": bool(profiles.list_profiles(viewer, profiles.ProfileFilter()).first(1)),
    }
    if not viewer.is_admin:
        return visit.redirect(visit.url("/social-profiles"))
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
