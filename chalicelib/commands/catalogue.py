"""The actions on commands themselves. They lie above actions/ because they read the table."""

from datetime import datetime, timedelta
from typing import Any, Literal

from pydantic import Field

from chalicelib.access.viewers import Viewer
from chalicelib.actions.listing import Fixed, Query
from chalicelib.actions.models import Done, Id
from chalicelib.actions.runs import Outcome, latest_runs
from chalicelib.commands import requested
from chalicelib.commands.definitions import Command
from chalicelib.commands.heartbeats import heartbeats
from chalicelib.commands.table import COMMANDS
from chalicelib.core.errors import Refusal
from chalicelib.core.fields import FreeJson, Model, ShortText
from chalicelib.core.refusals import validated

_REQUEST_DETAILS = """
    select page.id, page.command, page.options, page.created_at, page.ended_at, page.output,
        coalesce(page.error, run.error) as error,
        (select name from users where id = page.requested_by) as requested_by,
        case when page.started_at is null then 'waiting'
            when cut.outcome in ('crashed', 'interrupted') then cut.outcome::text
            when page.ended_at is null and page.started_at > %(lost_before)s then 'running'
            when page.ended_at is null then 'crashed'
            when page.error is not null then 'failed'
            else coalesce(run.outcome::text, 'succeeded') end as outcome
    from page left join command_runs run on run.id = page.run_id
    -- A request learns its run's id only at its end, which one that was cut off never reaches.
    left join lateral (
        select outcome from command_runs
        where page.ended_at is null and command = page.command and slot is null
          and started_at >= page.started_at
        order by started_at, id limit 1) cut on true
"""


class CommandState(Model):
    name: str
    help: str
    schedule: str | None = Field(description="Cron, in UTC.")
    heartbeat: str | None
    late: bool = Field(description="It has had no good run since its last tick.")
    runnable: bool = Field(description="Whether it can be started through this API.")
    last_outcome: Outcome | None
    last_started_at: datetime | None
    last_error: str | None


class NewRequest(Model):
    command: ShortText
    options: dict[ShortText, FreeJson] = Field(
        default_factory=dict, description='By name, as in `{"dry_run": true}`.'
    )


class Requested(Done):
    id: int


class CommandRequest(Model):
    id: int
    command: str
    options: dict[str, Any]
    requested_by: str
    outcome: Outcome | Literal["waiting"]
    created_at: datetime
    ended_at: datetime | None
    error: str | None


class CommandResult(CommandRequest):
    output: str | None


def list_commands(viewer: Viewer) -> Fixed[CommandState]:
    """List commands with their schedule and latest run"""
    late = {beat.command for beat in heartbeats(viewer.rt) if beat.late}
    latest = {run.command: run for run in latest_runs(viewer, COMMANDS).first(len(COMMANDS))}
    rows = []
    for name, command in COMMANDS.items():
        run = latest.get(name)
        state = {
            "runnable": name in requested.RUNNABLE,
            "late": name in late,
            "last_outcome": run and run.outcome,
            "last_started_at": run and run.started_at,
            "last_error": run and run.error,
        }
        rows.append(vars(command) | state)
    return Fixed(CommandState, rows)


def runnable(name: str) -> Command:
    if name not in requested.RUNNABLE:
        raise Refusal(404, "not_found", "There is no such command, or it needs the command line.")
    return requested.RUNNABLE[name]


def run_command(viewer: Viewer, new: NewRequest) -> Requested:
    """Have a worker run a command"""
    command = runnable(new.command)
    options = validated(requested.options_model(command), new.options)
    id = requested.request(viewer.rt, command, options, viewer.user_id)
    dry = "a dry run of " if getattr(options, "dry_run", False) else ""
    return Requested(message=f"Started {dry}{command.name}.", id=id)


def _requests(viewer: Viewer, row: type[Any]) -> Query[Any]:
    values = {"lost_before": viewer.rt.now() - timedelta(seconds=requested.QUEUE.seconds)}
    source = "select * from command_requests"
    return Query(row, viewer.rt, source, "id desc", values, _REQUEST_DETAILS)


def list_requests(viewer: Viewer) -> Query[CommandRequest]:
    """List the commands that admins started here"""
    return _requests(viewer, CommandRequest)


def show_request(viewer: Viewer, id: Id) -> CommandResult:
    """Show how such a command went, and what it printed"""
    result: CommandResult = _requests(viewer, CommandResult).only(id=id).one("request")
    return result
