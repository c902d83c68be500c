"""The `readings:` commands, and lifting an erased profile's bar."""

from collections.abc import Callable
from datetime import date
from functools import partial
from typing import Any

from chalicelib.access.viewers import Viewer
from chalicelib.actions import corrections, erasure, held_readings
from chalicelib.actions.models import Done
from chalicelib.actions.reading_selection import ReadingChange, ReadingsChanged, ReadingSelection
from chalicelib.actions.scope import command_line
from chalicelib.commands.printing import print_rows
from chalicelib.core.errors import UsageError
from chalicelib.core.refusals import validated
from chalicelib.work.run import Run

_READING = ("profile_id", "handle", "date", "followers_count", "source", "collector")


def _given(from_: date | None, to: date | None, **options: Any) -> dict[str, Any]:
    """The options under the names that actions have for them."""
    values = options | {"since": from_, "until": to}
    return {name: value for name, value in values.items() if value is not None}


def list_readings(run: Run, format: str, **options: Any) -> None:
    chosen = validated(ReadingSelection, _given(**options))
    if not (chosen.profile_id or chosen.collector):
        raise UsageError("Choose the readings with --profile-id or --collector.")
    readings = corrections.list_stored_readings(command_line(run.rt), chosen)
    print_rows(run, format, readings, (*_READING, "taken_at"))


def list_held(run: Run, format: str, **options: Any) -> None:
    filters = validated(held_readings.SetAsideFilter, _given(**options))
    readings = held_readings.list_set_aside(command_line(run.rt), filters)
    decision = () if filters.state == "held" else ("decided_by",)
    print_rows(run, format, readings, ("id", *_READING, "reason", *decision))


def _change(
    action: Callable[[Viewer, Any], ReadingsChanged],
    model: type[ReadingChange],
    run: Run,
    dry_run: bool,
    yes: bool,
    **options: Any,
) -> None:
    """Say what would change, ask, and then change exactly as many readings."""
    viewer, values = command_line(run.rt), _given(**options)
    done = action(viewer, validated(model, values | {"dry_run": dry_run or not yes}))
    if not (dry_run or yes) and done.readings:
        run.console.result(done.message)
        run.console.confirm("Go ahead?", yes)
        done = action(viewer, validated(model, values | {"expected": done.readings}))
    run.counts.update(readings=done.readings, profiles=done.profiles)
    run.console.result(done.message)


void = partial(_change, corrections.void_readings, corrections.Voiding)


def _decide(
    one: Callable[[Viewer, int], Done],
    several: Callable[[Viewer, Any], ReadingsChanged],
    run: Run,
    id: int | None,
    dry_run: bool,
    yes: bool,
    **options: Any,
) -> None:
    if id is None:
        _change(several, ReadingChange, run, dry_run, yes, **options)
        return
    if _given(**options):
        raise UsageError("--id names one reading, and takes no other choice.")
    viewer = command_line(run.rt)
    reading = held_readings.find_set_aside(viewer, id)
    run.console.result(f"{reading.handle}, {reading.date}, is {reading.state}: {reading.reason}")
    if not dry_run:
        run.console.confirm("Go ahead?", yes)
    with run.rt.db.transaction(force_rollback=dry_run):
        done = one(viewer, id)
    run.console.result(f"Dry run: {done.message}" if dry_run else done.message)


accept = partial(_decide, held_readings.accept_reading, held_readings.accept_readings)
reject = partial(_decide, held_readings.reject_reading, held_readings.reject_readings)
restore = partial(_decide, corrections.restore_reading, corrections.restore_readings)


def lift_bar(run: Run, profile: str, yes: bool) -> None:
    viewer = command_line(run.rt)
    profile_id = erasure.find_erased(run.rt, profile)
    run.console.confirm(f"Let imports track {profile} again, under any handle that it had?", yes)
    run.console.result(erasure.lift_bar(viewer, profile_id).message)
