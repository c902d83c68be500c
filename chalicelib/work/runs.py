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

_START = """
    insert into command_runs (command, slot, options, started_at)
    values (%s, %s, %s::jsonb, %s) on conflict do nothing
    returning id, options, cursor, counts, pg_advisory_lock(hashtext('postbox run'), id)
"""

_RESUME = """
    update command_runs set outcome = 'running', ended_at = null
    where id = (select min(id) from resumable_runs() where command = %s)
    returning id, options, cursor, counts, pg_advisory_lock(hashtext('postbox run'), id)
"""

# Trying the lock would not do: a session always gets its own, and would find itself crashed.
_MARK_CRASHED = """
    with running as materialized (
        select id from command_runs where outcome = 'running' for update skip locked)
    update command_runs set outcome = 'crashed', ended_at = %s, failures = failures + 1
    where id in (select id from running) and id not in (
        select objid::bigint from pg_locks
        where locktype = 'advisory' and classid = hashtext('postbox run')::oid and objsubid = 2
          and database = (select oid from pg_database where datname = current_database()))
    returning command, slot is not null or cursor is not null
"""


@dataclass(frozen=True)
class Record:
    id: int
    options: dict[str, Any]
    cursor: Any
    counts: dict[str, int]


def start(rt: Runtime, command: str, options: str, slot: datetime | None) -> Record | None:
    """Record a new run with its options as JSON. None if the slot has had its run."""
    row = rt.db.execute(_START, [command, slot, options, rt.now()]).fetchone()
    return Record(*row[:4]) if row else None


def resume(rt: Runtime, command: str) -> Record | None:
    """Take up the command's oldest run that paused or deserves another try."""
    row = rt.db.execute(_RESUME, [command]).fetchone()
    return Record(*row[:4]) if row else None


def resumable_commands(rt: Runtime) -> set[str]:
    return {command for (command,) in rt.db.execute("select command from resumable_runs()")}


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
    rt.db.execute("select pg_advisory_unlock(hashtext('postbox run'), %s::integer)", [run.id])


def mark_crashed(rt: Runtime) -> None:
    """End the runs whose process is gone."""
    with rt.db.transaction():
        for command, unattended in rt.db.execute(_MARK_CRASHED, [rt.now()]).fetchall():
            if unattended:
                _alert(rt, command, "was killed or ran out of time")


def _alert(rt: Runtime, command: str, what: str) -> None:
    raise_alert(rt, f"command:{command}", "critical", f"The command {command} {what}")
