"""Stored readings with their source, and voiding and restoring them."""

from collections.abc import Callable
from functools import partial

from pydantic import Field

from chalicelib.access.viewers import Viewer
from chalicelib.actions.held_readings import find_set_aside, set_aside
from chalicelib.actions.listing import Query
from chalicelib.actions.models import Done, Id
from chalicelib.actions.reading_selection import (
    WITH_SOURCE,
    ReadingChange,
    ReadingsChanged,
    ReadingSelection,
    SourcedReading,
    outcome,
    require_as_seen,
    resolve,
    resolve_narrow,
)
from chalicelib.analytics.boards.refresh import outdate_boards
from chalicelib.collectors.jobs import lock_queueing
from chalicelib.core.errors import PostboxError
from chalicelib.core.fields import ShortText
from chalicelib.profiles import voiding
from chalicelib.profiles.voiding import Affected, Selection

_BOARDS_FOLLOW = "A rebuild of their boards is queued."


class Voiding(ReadingChange):
    reason: ShortText = Field("No reason was given.", description="Kept with the readings.")


def list_stored_readings(viewer: Viewer, chosen: ReadingSelection) -> Query[SourcedReading]:
    """List readings with their source, each profile's from the newest"""
    source, order = (
        "select * from social_profile_daily_metrics",
        "social_profile_id desc, date desc",
    )
    readings = Query(SourcedReading, viewer.rt, source, order, details=WITH_SOURCE)
    return readings.where(voiding.SELECTED, **resolve(viewer, chosen)._asdict())


def void_readings(viewer: Viewer, change: Voiding) -> ReadingsChanged:
    """Take a profile's or a collector's readings out of the history and the boards"""
    rt, selection = viewer.rt, resolve_narrow(viewer, change)
    if change.dry_run:
        return outcome("Would void", voiding.voidable(rt, selection))
    voided = _move(viewer, change, partial(voiding.void, rt, selection, viewer.name, change.reason))
    return outcome("Voided", voided, _BOARDS_FOLLOW if voided.readings else "")


def restore_readings(viewer: Viewer, change: ReadingChange) -> ReadingsChanged:
    """Put voided readings back, on the days that have no other reading"""
    rt, selection = viewer.rt, resolve_narrow(viewer, change)
    voided = set_aside(viewer, selection).only(state="voided")
    if change.dry_run:
        restorable = voiding.restorable(rt, selection)
        return outcome("Would restore", restorable, _left(voided.count() - restorable.readings))
    restored = _move(viewer, change, partial(voiding.restore, rt, selection))
    boards = _BOARDS_FOLLOW if restored.readings else ""
    return outcome("Restored", restored, _left(voided.count()), boards)


def restore_reading(viewer: Viewer, id: Id) -> Done:
    """Put one voided reading back"""
    reading = find_set_aside(viewer, id)
    if reading.state != "voided":
        raise PostboxError(f"This reading is {reading.state}, not voided.")
    its_day = Selection(reading.profile_id, None, reading.date, reading.date)
    restored = _move(viewer, ReadingChange(), partial(voiding.restore, viewer.rt, its_day, id))
    if not restored.readings:
        raise PostboxError(f"{reading.date} has another reading now. Void that one first.")
    return Done(message=outcome("Restored", restored, _BOARDS_FOLLOW).message)


def _move(viewer: Viewer, change: ReadingChange, move: Callable[[], Affected]) -> Affected:
    rt = viewer.rt
    with rt.db.transaction():
        lock_queueing(rt)
        moved = move()
        require_as_seen(change, moved)
        outdate_boards(rt, moved.first_day, moved.last_day)
    return moved


def _left(count: int) -> str:
    return f"Left voided, as their day has another reading: {count:,}." if count else ""
