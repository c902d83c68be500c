"""Commands, alerts and the audit log."""

from typing import Any
from urllib.parse import unquote

from chalice.app import Response

from chalicelib.actions.alerts import AlertFilter, list_alerts, list_audit
from chalicelib.actions.models import Id
from chalicelib.actions.runs import RunFilter, list_runs
from chalicelib.commands import catalogue
from chalicelib.commands.definitions import DRY_RUN, YES
from chalicelib.commands.requested import RUNNABLE
from chalicelib.commands.table import COMMANDS, SECTIONS
from chalicelib.core.errors import Refusal
from chalicelib.core.fields import Model
from chalicelib.web.browser.rendering import render
from chalicelib.web.browser.visits import Visit


def command_list(visit: Visit) -> Response:
    states = {state.name: state for state in catalogue.list_commands(visit.viewer).first(500)}
    sections = {
        section.__doc__: [states[command.name] for command in section.COMMANDS]
        for section in SECTIONS
    }
    requests = catalogue.list_requests(visit.viewer).first(5)
    return render(visit, "commands", sections=sections, requests=requests)


class _Earlier(Model):
    like: Id | None = None  # The request whose options fill the form.


def _form_values(options: dict[str, Any]) -> dict[str, Any]:
    """A request's options as a form sends them. Trying and confirming are chosen anew each time."""
    return {
        f"options.{keyword}": " ".join(map(str, value)) if isinstance(value, list) else value
        for keyword, value in options.items()
        if keyword not in (DRY_RUN.keyword, YES.keyword)
    }


def command(visit: Visit, id: str) -> Response:
    if (name := unquote(id)) not in COMMANDS:
        raise Refusal(404, "not_found", "There is no such command.")
    runs = visit.page_of(list_runs(visit.viewer, RunFilter(command=name)), 20)
    like = visit.query_as(_Earlier).like
    values = _form_values(catalogue.show_request(visit.viewer, like).options) if like else {}
    runnable = name in RUNNABLE
    return render(
        visit, "command", command=COMMANDS[name], runnable=runnable, runs=runs, values=values
    )


def command_request(visit: Visit, id: Id) -> Response:
    request = catalogue.show_request(visit.viewer, id)
    was_tried = request.options.get(DRY_RUN.keyword) and request.outcome == "succeeded"
    was_unconfirmed = YES.name in (request.error or "")
    for_real = None
    if (was_tried or was_unconfirmed) and request.command in RUNNABLE:
        for_real = {"command": request.command} | _form_values(request.options)
        if any(option.name == YES.name for option in RUNNABLE[request.command].options):
            for_real[f"options.{YES.keyword}"] = True
    return render(visit, "command_request", request=request, for_real=for_real)


def alerts(visit: Visit) -> Response:
    filters = visit.query_as(AlertFilter)
    rows = visit.page_of(list_alerts(visit.viewer, filters))
    return render(visit, "alerts", alerts=rows, only_open=filters.open)


def audit(visit: Visit) -> Response:
    return render(visit, "audit", entries=visit.page_of(list_audit(visit.viewer)))
