"""The report, and the feed of events."""

from datetime import date, timedelta
from typing import get_args

from chalice.app import Response

from chalicelib.actions import content, events, reports
from chalicelib.actions.scope import workspace_in_sight
from chalicelib.actions.workspaces import list_workspaces
from chalicelib.analytics.events.rules import Kind
from chalicelib.web.browser import charts
from chalicelib.web.browser.rendering import render
from chalicelib.web.browser.visits import Visit

_ROWS_A_PAGE = 500  # So that a client's whole roster is in one printout.
_BEST = 5
_EVENTS = 25


def usual_periods(today: date) -> list[tuple[str, date, date]]:
    month_end = today.replace(day=1) - timedelta(days=1)
    return [
        ("30 d", today - timedelta(days=30), today),
        ("90 d", today - timedelta(days=90), today),
        ("1 y", today - timedelta(days=365), today),
        (f"{month_end:%B}", month_end.replace(day=1), month_end),
    ]


def report(visit: Visit) -> Response:
    rt, filters = visit.rt, visit.query_as(reports.ReportFilter)
    shown = reports.report_on(visit.viewer, filters)
    profiles, first, last = shown.profiles, shown.first, shown.last
    order = filters.order if "order" in visit.query else "change"
    total = charts.Series("Followers", shown.followers_by_day(), is_unbroken=True)
    return render(
        visit,
        "report",
        workspace=filters.workspace or visit.viewer.workspace,
        workspaces=list_workspaces(visit.viewer).first(500),
        roster_filter={k: v for k, v in filters.criteria().items() if k != "workspace"},
        periods=usual_periods(rt.today()),
        order=order,
        summary=shown.summary(),
        chart=charts.line_chart([total], min(last, rt.today())),
        rows=visit.page_of(shown.rows(order), _ROWS_A_PAGE),
        most_viewed=content.best_content(rt, profiles, first, last).first(_BEST),
        most_engaging=content.best_content(rt, profiles, first, last, "engagement").first(_BEST),
        events=events.events_of(rt, profiles, first, last).page(limit=_EVENTS),
    )


def feed(visit: Visit) -> Response:
    viewer, filters = visit.viewer, visit.query_as(events.EventFilter)
    workspace_id = workspace_in_sight(viewer, filters.workspace) if viewer.is_admin else None
    return render(
        visit,
        "events",
        filters=filters,
        kinds=get_args(Kind),
        events=visit.page_of(events.list_events(viewer, filters)),
        workspaces=list_workspaces(viewer).first(500),
        workspace_id=workspace_id,
        webhook=events.find_webhook(visit.rt, workspace_id) if workspace_id else None,
    )


def events_of_profile(visit: Visit, profile_id: int) -> list[events.Event]:
    return events.list_events(visit.viewer, events.EventFilter(profile_id=profile_id)).first(100)
