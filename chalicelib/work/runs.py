"""The record of command runs.

A live run holds a session lock on its id. Postgres frees the lock when the process dies, which is
how a crashed run is told from a slow one.
"""

from dataclasses import dataclass
from datetime import datetime
from typing import Any

from psycopg.types.json import Jsonb

from chalicelib.core.database import scalar
from chalicelib.core.runtime import Runtime
from chalicelib.work.alerts import clear_alert, raise_alert
from chalicelib.work.run import Run

MAX_FAILURES = 3  # As often as Lambda tries an event.

_LOCK = "hashtext('postbox run'), id"

# Trying the lock would not do: a session always gets its own, and would find itself crashed.
_LIVE = """
    select objid::bigint from pg_locks
    where locktype = 'advisory' and classid = hashtext('postbox run')::oid and objsubid = 2
      and database = (select oid from pg_database where datname = current_database())
"""

# A run started by hand is only taken up again if it was unattended and has a place to go on from.
_RESUMABLE = f"""
    (outcome = 'paused'
     or failures < {MAX_FAILURES} and (
        slot is not null and outcome in ('failed', 'crashed', 'interrupted')
        or outcome = 'crashed' and cursor is not null))
    and not exists (
        select from command_runs newer
        where newer.command = command_runs.command and newer.id > command_runs.id
          and newer.options = command_runs.options and command_runs.outcome <> 'paused')
"""


@dataclass(frozen=True)
class Record:
    id: int
    options: dict[str, Any]
    cursor: Any
    counts: dict[str, int]


def start(rt: Runtime, command: str, options: str, slot: datetime | None) -> Record | None:
    """Record a new run with its options as JSON. None if the slot has had its run."""
    row = rt.db.execute(
        "insert into command_runs (command, slot, options, started_at)"
        " values (%s, %s, %s::jsonb, %s) on conflict do nothing"
        f" returning id, options, cursor, counts, pg_advisory_lock({_LOCK})",
        [command, slot, options, rt.now()],
    ).fetchone()
    return Record(*row[:4]) if row else None


def resume(rt: Runtime, command: str) -> Record | None:
    """Take up the command's oldest run that paused or deserves another try."""
    row = rt.db.execute(
        "update command_runs set outcome = 'running', ended_at = null where id = ("
        "  select min(id) from command_runs"
        f" where command = %s and outcome <> 'succeeded' and {_RESUMABLE})"
        f" returning id, options, cursor, counts, pg_advisory_lock({_LOCK})",
        [command],
    ).fetchone()
    return Record(*row[:4]) if row else None


def resumable_commands(rt: Runtime) -> set[str]:
    query = f"select command from command_runs where outcome <> 'succeeded' and {_RESUMABLE}"
    return {command for (command,) in rt.db.execute(query)}


def is_paused(rt: Runtime, command: str) -> bool:
    query = "select exists (select from command_runs where command = %s and outcome = 'paused')"
    return bool(scalar(rt.db, query, [command]))


def has_run(rt: Runtime, command: str, slot: datetime) -> bool:
    query = "select exists (select from command_runs where command = %s and slot >= %s)"
    return bool(scalar(rt.db, query, [command, slot]))


def finish(run: Run, outcome: str, error: str | None = None) -> None:
    rt = run.rt
    with rt.db.transaction():
        ended = rt.db.execute(
            "update command_runs set outcome = %s, ended_at = %s, counts = %s, error = %s,"
            " failures = failures + %s where id = %s returning command, slot is not null",
            [outcome, rt.now(), Jsonb(run.counts), error, int(outcome == "failed"), run.id],
        )
        for command, scheduled in ended.fetchall():
            if outcome == "succeeded":
                clear_alert(rt, f"command:{command}")
            # Whoever typed the command has seen its error already.
            elif outcome == "failed" and (scheduled or run.cursor is not None):
                _alert(rt, command, f"failed: {error}")
    rt.db.execute(f"select pg_advisory_unlock({_LOCK}) from (select %s::integer id) run", [run.id])


def mark_crashed(rt: Runtime) -> None:
    """End the runs whose process is gone."""
    with rt.db.transaction():
        crashed = rt.db.execute(
            "with running as materialized ("
            "  select id from command_runs where outcome = 'running' for update skip locked)"
            " update command_runs set outcome = 'crashed', ended_at = %s, failures = failures + 1"
            f" where id in (select id from running) and id not in ({_LIVE})"
            " returning command, slot is not null or cursor is not null",
            [rt.now()],
        )
        for command, unattended in crashed.fetchall():
            if unattended:
                _alert(rt, command, "was killed or ran out of time")


def _alert(rt: Runtime, command: str, what: str) -> None:
    raise_alert(rt, f"command:{command}", "critical", f"The command {command} {what}")
