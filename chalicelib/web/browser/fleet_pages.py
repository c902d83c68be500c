"""Tokens, collectors, the queue and dead tasks."""

from base64 import b64encode
from functools import cache
from typing import Any
from uuid import UUID

from chalice.app import Response

from chalicelib.actions import collectors, failures, jobs, tokens
from chalicelib.actions.dead_tasks import TaskFilter, list_dead_tasks
from chalicelib.actions.models import Id
from chalicelib.actions.workspaces import list_workspaces
from chalicelib.collectors.steering import JobSelection
from chalicelib.platforms.instagram import extension_files
from chalicelib.web.browser import charts
from chalicelib.web.browser.rendering import render
from chalicelib.web.browser.visits import Visit
from chalicelib.work.queues import QUEUES

_BAR_LABELS = {"24h": "%H:%M", "7d": "%a %H:%M", "30d": "%d %b"}


def _usage(visit: Visit, token_id: int | None = None) -> dict[str, Any]:
    filters = visit.query_as(tokens.UsageFilter).model_copy(update={"token": token_id})
    usage = tokens.list_usage(visit.viewer, filters).first(100)
    bars = [(bar.start.strftime(_BAR_LABELS[filters.period]), bar.requests) for bar in usage]
    total = sum(bar.requests for bar in usage)
    return {"chart": charts.bar_chart(bars), "total": total, "filter": filters}


def api_management(visit: Visit) -> Response:
    viewer = visit.viewer
    return render(
        visit,
        "api_management",
        tokens=visit.page_of(tokens.list_tokens(viewer)),
        collectors=collectors.list_collectors(viewer, collectors.Lookback()).page(limit=500),
        workspaces=list_workspaces(viewer).first(500),
        usage=_usage(visit),
        address=visit.outside_address,
        extension=_extension_link(),
    )


@cache
def _extension_link() -> str:
    """The zip is in the link itself: API Gateway would hand a browser its base64 text."""
    return f"data:application/zip;base64,{b64encode(extension_files.zipped()).decode()}"


def token(visit: Visit, id: Id) -> Response:
    return render(
        visit, "token", token=tokens.show_token(visit.viewer, id), usage=_usage(visit, id)
    )


def queue(visit: Visit) -> Response:
    selection = visit.query_as(JobSelection)
    its_failures = failures.list_failures(
        visit.viewer, failures.FailureFilter(collector=selection.collector)
    )
    hold = selection.collector and failures.hold_of(visit.viewer, selection.collector)
    return render(
        visit,
        "queue",
        hold=hold,
        failures=hold and its_failures.page(limit=10),
        jobs=visit.page_of(jobs.list_jobs(visit.viewer, selection)),
        selection=selection,
        collectors=collectors.collector_names(visit.viewer).first(500),
    )


def job(visit: Visit, id: UUID) -> Response:
    return render(visit, "job", job=jobs.show_job(visit.viewer, id))


def dead_tasks(visit: Visit) -> Response:
    filters = visit.query_as(TaskFilter)
    tasks = visit.page_of(list_dead_tasks(visit.viewer, filters))
    return render(visit, "dead_tasks", tasks=tasks, queue=filters.queue, queues=list(QUEUES))
