"""Commands, alerts and the audit log."""

from urllib.parse import unquote

from chalice.app import Response

from chalicelib.actions.alerts import AlertFilter, list_alerts, list_audit
from chalicelib.actions.models import Id
from chalicelib.actions.runs import RunFilter, list_runs
from chalicelib.commands import catalogue
from chalicelib.commands.requested import RUNNABLE
from chalicelib.commands.table import COMMANDS, SECTIONS
from chalicelib.core.errors import Refusal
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


def command(visit: Visit, id: str) -> Response:
    if (name := unquote(id)) not in COMMANDS:
        raise Refusal(404, "not_found", "There is no such command.")
    runs = visit.page_of(list_runs(visit.viewer, RunFilter(command=name)), 20)
    return render(visit, "command", command=COMMANDS[name], runnable=name in RUNNABLE, runs=runs)


def command_request(visit: Visit, id: Id) -> Response:
    return render(visit, "command_request", request=catalogue.show_request(visit.viewer, id))


def alerts(visit: Visit) -> Response:
    filters = visit.query_as(AlertFilter)
    rows = visit.page_of(list_alerts(visit.viewer, filters))
    return render(visit, "alerts", alerts=rows, only_open=filters.open)


def audit(visit: Visit) -> Response:
    return render(visit, "audit", entries=visit.page_of(list_audit(visit.viewer)))
