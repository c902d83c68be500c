"""`runs:list`."""

from chalicelib.commands.table import COMMANDS
from chalicelib.core.errors import UsageError
from chalicelib.core.rows import write_query
from chalicelib.work.run import Run

_RUNS = "command, outcome, started_at, ended_at, counts, error, options from command_runs"
_LATEST_OF_EACH = f"select distinct on (command) {_RUNS} where id <> %s order by command, id desc"
_OF_ONE = f"select {_RUNS} where command = %s order by id desc limit 100"


def list_runs(run: Run, command: str | None, format: str) -> None:
    if command is None:
        rows = run.rt.db.execute(_LATEST_OF_EACH, [run.id])
    elif command in COMMANDS:
        rows = run.rt.db.execute(_OF_ONE, [command])
    else:
        raise UsageError(f"There is no command {command!r}. See `postbox --help`.")
    write_query(run.console.out, format, rows)
