"""`runs:list`, `tasks:waiting` and `alerts:list`."""

from chalicelib.actions import alerts, runs, waits
from chalicelib.actions.scope import command_line
from chalicelib.commands.printing import print_rows
from chalicelib.commands.table import COMMANDS
from chalicelib.core.errors import UsageError
from chalicelib.work.run import Run


def list_runs(run: Run, command: str | None, format: str) -> None:
    viewer = command_line(run.rt)
    columns = ("command", "outcome", "started_at", "ended_at", "counts", "error", "options")
    if command is None:
        print_rows(run, format, runs.latest_runs(viewer, COMMANDS, but_not=run.id), columns)
    elif command in COMMANDS:
        listing = runs.list_runs(viewer, runs.RunFilter(command=command))
        print_rows(run, format, listing, columns, limit=100)
    else:
        raise UsageError(f"There is no command {command!r}. See `postbox --help`.")


def list_waiting_tasks(run: Run, put_off: bool, format: str) -> None:
    listing = waits.list_waiting_tasks(
        command_line(run.rt), waits.WaitingTaskFilter(put_off=put_off)
    )
    print_rows(run, format, listing, ("id", "queue", "kind", "why", "since", "until", "error"))


def list_alerts(run: Run, format: str) -> None:
    listing = alerts.list_alerts(command_line(run.rt), alerts.AlertFilter())
    open_first = listing.ordered_by("cleared_at desc, id desc")
    columns = ("key", "level", "started_at", "cleared_at", "message")
    print_rows(run, format, open_first, columns, limit=200)
