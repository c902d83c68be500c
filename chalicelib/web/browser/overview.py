from chalice.app import Response

from chalicelib.actions import (
    alerts,
    collectors,
    daily,
    dead_tasks,
    fields,
    identity,
    instagram,
    profiles,
    rosters,
    waits,
    youtube_status,
)
from chalicelib.commands import catalogue
from chalicelib.commands.status import run_checks
from chalicelib.profiles.columns import PLATFORMS
from chalicelib.web.browser.rendering import render
from chalicelib.web.browser.visits import Visit
from chalicelib.work.waits import task_name

# The others have a panel of their own, or count every profile and raise an alert by themselves.
_CHECKS = (
    "database",
    "disk",
    "clock",
    "pictures",
    "youtube_api",
    "schedules",
    "collectors",
    "queue_age",
    "video_sync",
)


def overview(visit: Visit) -> Response:
    viewer = visit.viewer
    panels = {
        "progress": daily.list_progress(viewer, daily.InWorkspace()).first(len(PLATFORMS)),
        "lost_handles": identity.list_lost_handles(viewer, identity.LostHandleFilter()).first(10),
        "has_profiles": bool(profiles.list_profiles(viewer, profiles.ProfileFilter()).first(1)),
    }
    if not panels["has_profiles"]:
        panels["is_importing"] = bool(
            rosters.list_waiting(viewer, fields.WorkspaceFilter()).first(1)
        )
    if not viewer.is_admin:
        risers = {
            platform: daily.list_leaderboard(
                viewer, daily.BoardChoice(platform=platform, metric="followers_growth_7d")
            ).first(10)
            for platform in PLATFORMS
        }
        return render(visit, "reader_overview", risers=risers, **panels)
    open_alerts = alerts.list_alerts(viewer, alerts.AlertFilter(open=True))
    return render(
        visit,
        "overview",
        waits=waits.waits(viewer),
        collectors=collectors.list_collectors(viewer, collectors.Lookback(hours=1)).page(limit=100),
        readers=instagram.show_readers(viewer),
        quota=youtube_status.list_quota(viewer).first(3),
        heartbeats=[row for row in catalogue.list_commands(viewer).first(500) if row.schedule],
        dead_tasks=dead_tasks.list_dead_tasks(viewer, dead_tasks.TaskFilter()).count(),
        alerts=open_alerts.ordered_by("level desc, id desc").page(limit=5),
        checks=run_checks(visit.rt, _CHECKS),
        **panels,
    )


def waiting_tasks(visit: Visit) -> Response:
    filters = visit.query_as(waits.WaitingTaskFilter)
    return render(
        visit,
        "waiting_tasks",
        tasks=visit.page_of(waits.list_waiting_tasks(visit.viewer, filters)),
        waits=waits.waits(visit.viewer),
        put_off=filters.put_off,
        task_name=task_name,
    )
