"""`reports:show`, `events:list` and `events:detect`."""

from datetime import date
from typing import Any

from psycopg.sql import SQL

from chalicelib.actions import content, events, reports
from chalicelib.actions.parameters import from_query
from chalicelib.actions.scope import command_line
from chalicelib.analytics.events import detection, webhooks
from chalicelib.analytics.events.rules import News
from chalicelib.commands.printing import looking_up, print_rows
from chalicelib.core.refusals import validated
from chalicelib.work.run import Run

_REPORT_TABLE = (
    *("handle", "platform", "followers_start", "followers_end", "followers_change"),
    *("followers_change_percent", "estimated", "partial", "within_rounding"),
    *("views_gained", "posts_published"),
)
_EVENT_TABLE = ("occurred_at", "handle", "platform", "kind", "summary")

_TRACKED = SQL("select id from social_profiles p where is_plannable(p)")
_HIT = ("profile_id", "content_id", "title", "url", "outlier_multiple")


def show_report(
    run: Run, format: str, from_: date | None, filter: str | None, **options: Any
) -> None:
    given = {
        name: str(value) for name, value in (options | {"from": from_}).items() if value is not None
    }
    filters = from_query(reports.ReportFilter, filter, **given)
    with looking_up(f"workspace {filters.workspace}", "workspaces:list"):
        report = reports.report_on(command_line(run.rt), filters)
    rows = report.rows(filters.order)
    print_rows(run, format, rows, _REPORT_TABLE if format == "table" else rows.fields)
    if format == "table":
        totals = report.totals()
        change = "unknown" if totals.followers_change is None else f"{totals.followers_change:+,}"
        run.console.note(
            f"Followers from {report.first} to {report.last}: {change},"
            f" over {totals.followers_covered:,} of {totals.profiles:,} profiles."
        )


def list_events(
    run: Run, format: str, from_: date | None, limit: int | None, **options: Any
) -> None:
    filters = validated(events.EventFilter, options | {"from": from_})
    with looking_up(f"workspace {filters.workspace}", "workspaces:list"):
        feed = events.list_events(command_line(run.rt), filters)
    print_rows(run, format, feed, _EVENT_TABLE if format == "table" else feed.fields, limit)


def detect_events(run: Run) -> None:
    rt = run.rt
    detection.detect_changes(run)
    for profile_id, key, title, url, multiple in content.hits(rt, _TRACKED).pick(_HIT):
        summary = f"“{title or key}” has {multiple:.1f} times the usual views at its age"
        details = {"url": url, "multiple": multiple}
        with rt.db.transaction():
            hit = News("hit", key, rt.now(), summary, details)
            run.counts["events"] += detection.raise_events(rt, profile_id, [hit])
    run.counts["messages"] += webhooks.queue_messages(rt)
    found, queued = run.counts["events"], run.counts["messages"]
    run.console.result(f"New events: {found:,}. Webhook messages queued: {queued:,}.")
