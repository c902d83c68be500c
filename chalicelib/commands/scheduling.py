"""What a schedule's tick does. EventBridge and the local scheduler both call run_scheduled."""

import io
import json
import logging
from datetime import timedelta

from chalicelib.commands.definitions import Command, load
from chalicelib.commands.runner import execute, locked
from chalicelib.commands.table import COMMANDS
from chalicelib.core.console import Console
from chalicelib.core.logs import emit_metrics
from chalicelib.core.runtime import Runtime
from chalicelib.work import runs
from chalicelib.work.clock_jumps import has_future_run
from chalicelib.work.run import Run

log = logging.getLogger(__name__)

_GRACE = timedelta(minutes=3)  # The schedule gets this long to fire by itself.
_EVERY_MINUTE = "* * * * *"


def run_scheduled(rt: Runtime, command: Command, deadline: float | None = None) -> Run | None:
    """Go on with an unfinished run, or else answer the latest tick unless that has been done.

    Only the latest tick counts, so any number of missed ones is made up once.
    """
    rt.database.discard_if_dead()
    with locked(rt, command) as held:
        if not held:
            return None
        runs.mark_crashed(rt)
        if has_future_run(rt, command.name):
            load("commands.clock_repair:repair")(rt)
        if runs.is_paused(rt, command.name) or not _is_unanswered(rt, command):
            record = runs.resume(rt, command.name)
        else:
            options = json.dumps(command.with_defaults(command.scheduled_options))
            record = runs.start(rt, command.name, options, command.latest_slot(rt.now()))
        if record is None:
            return None
        notes = io.StringIO()
        run = execute(rt, command, record, Console(notes, notes), deadline)
    if run.counts.total():  # Idle runs are recorded, but would drown the log.
        fields = {"command": command.name, "counts": run.counts}
        log.info("%s", notes.getvalue().strip() or "Done.", extra={"fields": fields})
    return run


def _is_unanswered(rt: Runtime, command: Command, grace: timedelta = timedelta(0)) -> bool:
    if command.schedule is None:
        return False
    return not runs.has_run(rt, command.name, command.latest_slot(rt.now() - grace))


def catch_up(run: Run) -> None:
    rt = run.rt
    emit_metrics(rt, SchedulerHeartbeat=1)
    runs.mark_crashed(rt)
    load("actions.fault_checks:update_alerts")(rt)
    unfinished = runs.resumable_commands(rt)
    for command in COMMANDS.values():
        if run.out_of_time:
            return
        if command.schedule == _EVERY_MINUTE:  # Its next tick is as near as this one.
            continue
        if command.name in unfinished or _is_unanswered(rt, command, _GRACE):
            try:
                run.counts["started"] += run_scheduled(rt, command, run.deadline) is not None
            except Exception:
                # The command's own record and alert tell of it; the others still get their turn.
                log.exception("Command failed", extra={"fields": {"command": command.name}})
                run.counts["failed"] += 1
