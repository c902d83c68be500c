"""Running commands, and the record of their runs."""

from datetime import datetime, timedelta
from typing import Any, Literal

from pydantic import Field

from chalicelib.access.viewers import Viewer
from chalicelib.commands import requested
from chalicelib.commands.definitions import Command
from chalicelib.commands.table import COMMANDS
from chalicelib.core.errors import Refusal
from chalicelib.core.fields import FreeJson, Model, ShortText
from chalicelib.status.heartbeats import heartbeats
from chalicelib.web.bodies import validated
from chalicelib.web.operations.calling import Done, Id
from chalicelib.web.operations.listing import Fixed, Query

Outcome = Literal["running", "paused", "succeeded", "failed", "crashed", "interrupted"]

_LATEST = """
    select name, outcome, started_at, error from unnest(%s::text[]) name
    left join lateral (
        -- A range on the pair: with a plain "=", the planner may walk back through all runs.
        select * from command_runs where (command, id) > (name, 0) and command <= name
        order by command desc, id desc limit 1) latest on true
"""

_REQUEST_COLUMNS = """
    r.id, r.command, r.options, r.created_at, r.ended_at, r.output,
    coalesce(r.error, run.error) as error,
    (select name from users where id = r.requested_by) as requested_by,
    case when r.started_at is null then 'waiting'
        when r.ended_at is null and r.started_at > %(lost_before)s then 'running'
        when r.ended_at is null then 'crashed'
        when r.error is not null then 'failed'
        else coalesce(run.outcome::text, 'succeeded') end as outcome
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


class RunFilter(Model):
    command: ShortText | None = None


class CommandRun(Model):
    id: int
    command: str
    outcome: Outcome
    slot: datetime | None = Field(description="The schedule's tick; null if started by hand.")
    started_at: datetime
    ended_at: datetime | None
    counts: dict[str, float]
    error: str | None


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
    rows = [
        vars(COMMANDS[name])
        | {"runnable": name in requested.RUNNABLE, "last_outcome": outcome}
        | {"last_started_at": started_at, "last_error": error, "late": name in late}
        for name, outcome, started_at, error in viewer.rt.db.execute(_LATEST, [list(COMMANDS)])
    ]
    return Fixed(CommandState, rows)


def list_runs(viewer: Viewer, given: RunFilter) -> Query[CommandRun]:
    """List recorded runs, the newest first"""
    return Query(CommandRun, viewer.rt, "command_runs", "id desc").only(command=given.command)


def runnable(name: str) -> Command:
    if name not in requested.RUNNABLE:
        raise Refusal(404, "not_found", "There is no such command, or it needs the command line.")
    return requested.RUNNABLE[name]


def run_command(viewer: Viewer, given: NewRequest) -> Requested:
    """Have a worker run a command"""
    command = runnable(given.command)
    options = validated(requested.options_model(command), given.options)
    id = requested.request(viewer.rt, command, options, viewer.user_id)
    dry = "a dry run of " if getattr(options, "dry_run", False) else ""
    return Requested(message=f"Started {dry}{command.name}.", id=id)


def _requests(viewer: Viewer, row: type[Any]) -> Query[Any]:
    return Query(
        *(row, viewer.rt, "command_requests", "id desc"),
        values={"lost_before": viewer.rt.now() - timedelta(seconds=requested.QUEUE.seconds)},
        columns=_REQUEST_COLUMNS,
        joins="left join command_runs run on run.id = r.run_id",
    )


def list_requests(viewer: Viewer) -> Query[CommandRequest]:
    """List the commands that admins started here"""
    return _requests(viewer, CommandRequest)


def show_request(viewer: Viewer, id: Id) -> CommandResult:
    """Show how such a command went, and what it printed"""
    result: CommandResult = _requests(viewer, CommandResult).only(id=id).one("request")
    return result
