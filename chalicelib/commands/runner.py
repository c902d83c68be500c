"""Runs a command under its lock and records how it went."""

import json
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import date
from typing import Any

import psycopg

from chalicelib.commands.definitions import Command, load
from chalicelib.commands.dispatch import send_new
from chalicelib.core import schema
from chalicelib.core.console import Console
from chalicelib.core.database import scalar
from chalicelib.core.errors import PostboxError, describe
from chalicelib.core.logs import emit_metrics
from chalicelib.core.runtime import Runtime
from chalicelib.work import runs
from chalicelib.work.run import Paused, Run

_TRY_LOCK = "select pg_try_advisory_lock(hashtext('postbox command'), hashtext(%s))"
_LOCK = "select pg_advisory_lock(hashtext('postbox command'), hashtext(%s))"
_UNLOCK = "select pg_advisory_unlock(hashtext('postbox command'), hashtext(%s))"


def run_command(
    rt: Runtime,
    command: Command,
    options: dict[str, Any],
    console: Console,
    deadline: float | None = None,
) -> Run:
    """Run a command that someone asked for, after any other run of it has ended."""
    rt.database.discard_if_dead()
    options = command.with_defaults(options)
    behind = bool(schema.pending(rt.db))
    if behind and command.needs_current_schema:
        raise PostboxError("The database is not up to date. Run: postbox db:migrate")
    if behind or options.get("dry_run"):
        # Not recorded: the table may not exist yet, and a dry run writes nothing.
        run = Run(rt, console)
        load(command.function)(run, **options)
        return run
    files = {option.keyword for option in command.options if option.is_file}
    stored = json.dumps({k: v for k, v in options.items() if k not in files}, default=str)
    with locked(rt, command, waiting=console):
        record = runs.start(rt, command.name, stored, slot=None)
        assert record is not None
        return execute(rt, command, record, console, deadline, options)


@contextmanager
def locked(rt: Runtime, command: Command, waiting: Console | None = None) -> Iterator[bool]:
    """Yield whether the command's lock is held; with a console to say so on, wait for it.

    The lock is on the connection that does the work, so the work cannot outlive it.
    """
    if not command.exclusive:
        yield True
        return
    db = rt.db
    if not scalar(db, _TRY_LOCK, [command.name]):
        if waiting is None:
            yield False
            return
        waiting.note(f"Waiting for another run of {command.name} to end ...")
        db.execute(_LOCK, [command.name])
    try:
        yield True
    finally:
        with suppress(psycopg.OperationalError):  # A lost connection has freed it.
            db.execute(_UNLOCK, [command.name])


def execute(
    rt: Runtime,
    command: Command,
    record: runs.Record,
    console: Console,
    deadline: float | None,
    options: dict[str, Any] | None = None,
) -> Run:
    """Call the function of a recorded run, by default with the record's options."""
    run = Run(rt, console, record.id, deadline, record.cursor, Counter(record.counts))
    if options is None:
        options = options_from_json(command, record.options)
    outcome, error = "interrupted", None
    try:
        load(command.function)(run, **options)
        outcome = "succeeded"
    except Paused:
        outcome = "paused"
        console.note("Out of time. The scheduler goes on from here; see `postbox runs:list`.")
    except BrokenPipeError:  # The reader has seen enough, as `head` does.
        raise
    except Exception as failure:
        outcome, error = "failed", describe(failure)
        emit_metrics(rt, CommandFailures=1)
        raise
    finally:
        # Without a database the run stays "running" and is later found to have crashed.
        with suppress(psycopg.OperationalError):
            runs.finish(run, outcome, error)
    send_new(rt)
    return run


def options_from_json(command: Command, stored: dict[str, Any]) -> dict[str, Any]:
    options = command.with_defaults({})
    for option in command.options:
        if (value := stored.get(option.keyword)) is not None:
            options[option.keyword] = date.fromisoformat(value) if option.type is date else value
    return options
