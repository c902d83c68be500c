"""The readings that are kept out of the history, and an admin's decision on the held ones."""

from collections.abc import Callable
from datetime import datetime
from typing import Literal

from pydantic import Field

from chalicelib.access.viewers import Viewer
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
from chalicelib.collectors.jobs import lock_queueing
from chalicelib.core.database import scalar
from chalicelib.core.errors import PostboxError
from chalicelib.profiles.voiding import SELECTED, Affected, Selection

State = Literal["held", "accepted", "rejected", "voided"]

_SET_ASIDE = "select * from set_aside_readings"


class SetAsideFilter(ReadingSelection):
    state: State = "held"


class SetAsideReading(SourcedReading):
    id: int
    state: State
    doubt: str | None = Field(description="The kind of reason for which it was held.")
    reason: str
    set_aside_at: datetime
    decided_at: datetime | None
    decided_by: str | None


def set_aside(viewer: Viewer, selection: Selection) -> Query[SetAsideReading]:
    readings = Query(SetAsideReading, viewer.rt, _SET_ASIDE, "id desc", details=WITH_SOURCE)
    return readings.where(SELECTED, **selection._asdict())


def list_set_aside(viewer: Viewer, filters: SetAsideFilter) -> Query[SetAsideReading]:
    """List the held readings with their reasons, or the decided or voided ones, the newest first"""
    return set_aside(viewer, resolve(viewer, filters)).only(state=filters.state)


def find_set_aside(viewer: Viewer, id: int) -> SetAsideReading:
    return set_aside(viewer, resolve(viewer, ReadingSelection())).only(id=id).one("reading")


def accept_reading(viewer: Viewer, id: Id) -> Done:
    """Store a held or rejected reading under its own date"""
    return _decide_one(viewer, id, _accept, "Accepted")


def reject_reading(viewer: Viewer, id: Id) -> Done:
    """Keep a held reading out of the history"""
    return _decide_one(viewer, id, _reject, "Rejected")


def accept_readings(viewer: Viewer, change: ReadingChange) -> ReadingsChanged:
    """Accept a profile's or a collector's held readings"""
    return _decide_all(viewer, change, _accept, "Would accept" if change.dry_run else "Accepted")


def reject_readings(viewer: Viewer, change: ReadingChange) -> ReadingsChanged:
    """Reject a profile's or a collector's held readings"""
    return _decide_all(viewer, change, _reject, "Would reject" if change.dry_run else "Rejected")


# Each returns False if the reading has been decided already.
def _accept(viewer: Viewer, id: int) -> bool:
    values = [id, viewer.name, viewer.rt.now()]
    return bool(scalar(viewer.rt.db, "select accept_reading(%s, %s, %s)", values))


def _reject(viewer: Viewer, id: int) -> bool:
    values = [id, viewer.name, viewer.rt.now()]
    return bool(scalar(viewer.rt.db, "select reject_reading(%s, %s, %s)", values))


def _decide_one(viewer: Viewer, id: int, decide: Callable[[Viewer, int], bool], verb: str) -> Done:
    with viewer.rt.db.transaction():
        lock_queueing(viewer.rt)
        reading = find_set_aside(viewer, id)
        if not decide(viewer, id):
            raise PostboxError(f"This reading is already {find_set_aside(viewer, id).state}.")
    return Done(message=f"{verb} the reading of {reading.date} for profile {reading.profile_id}.")


def _decide_all(
    viewer: Viewer, change: ReadingChange, decide: Callable[[Viewer, int], bool], verb: str
) -> ReadingsChanged:
    held = set_aside(viewer, resolve_narrow(viewer, change)).only(state="held")
    with viewer.rt.db.transaction():
        if not change.dry_run:
            lock_queueing(viewer.rt)
        rows = held.ordered_by("taken_at, id").pick(("id", "profile_id", "date"))
        decided = [row for row in rows if change.dry_run or decide(viewer, row[0])]
        days = [day for _, _, day in decided]
        profiles = {profile_id for _, profile_id, _ in decided}
        first, last = min(days, default=None), max(days, default=None)
        affected = Affected(len(decided), len(profiles), first, last)
        require_as_seen(change, affected)
    return outcome(verb, affected)
