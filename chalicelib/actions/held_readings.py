"""The readings that are kept out of the history, and an admin's decision on the held ones."""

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
Decision = Literal["accept", "reject"]

_SET_ASIDE = "select * from set_aside_readings"
_DECIDE = {
    "accept": "select accept_reading(%s, %s, %s)",
    "reject": "select reject_reading(%s, %s, %s)",
}
_ABOUT_IDENTITY = ("returned", "renamed", "stranger")
_ANY = Selection(None, None, None, None)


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

    @property
    def is_about_identity(self) -> bool:
        return self.doubt in _ABOUT_IDENTITY


def set_aside(viewer: Viewer, selection: Selection) -> Query[SetAsideReading]:
    readings = Query(SetAsideReading, viewer.rt, _SET_ASIDE, "id desc", details=WITH_SOURCE)
    return readings.where(SELECTED, **selection._asdict())


def list_set_aside(viewer: Viewer, filters: SetAsideFilter) -> Query[SetAsideReading]:
    """List the held readings with their reasons, or the decided or voided ones, the newest first"""
    return set_aside(viewer, resolve(viewer, filters)).only(state=filters.state)


def find_set_aside(viewer: Viewer, id: int) -> SetAsideReading:
    return set_aside(viewer, _ANY).only(id=id).one("reading")


def accept_reading(viewer: Viewer, id: Id) -> Done:
    """Store a held or rejected reading under its own date"""
    return _decide_one(viewer, id, "accept")


def reject_reading(viewer: Viewer, id: Id) -> Done:
    """Keep a held reading out of the history"""
    return _decide_one(viewer, id, "reject")


def accept_readings(viewer: Viewer, change: ReadingChange) -> ReadingsChanged:
    """Accept a profile's or a collector's held readings"""
    return _decide_all(viewer, change, "accept")


def reject_readings(viewer: Viewer, change: ReadingChange) -> ReadingsChanged:
    """Reject a profile's or a collector's held readings"""
    return _decide_all(viewer, change, "reject")


def _decide(viewer: Viewer, id: int, decision: Decision) -> bool:
    """False if there was nothing to decide."""
    return bool(scalar(viewer.rt.db, _DECIDE[decision], [id, viewer.name, viewer.rt.now()]))


def _decide_one(viewer: Viewer, id: int, decision: Decision) -> Done:
    with viewer.rt.db.transaction():
        lock_queueing(viewer.rt)
        was_open = _decide(viewer, id, decision)
        reading = find_set_aside(viewer, id)
    if not was_open:
        if decision == "accept" and reading.state in ("held", "rejected"):
            raise PostboxError("This reading is about a handle that the profile no longer has.")
        raise PostboxError(f"This reading is already {reading.state}.")
    what = f"the reading of {reading.date} for profile {reading.profile_id}"
    if reading.state != f"{decision}ed":
        return Done(message=f"Confirmed that {what} is another account's, so it was not stored.")
    return Done(message=f"{reading.state.capitalize()} {what}.")


def _decide_all(viewer: Viewer, change: ReadingChange, decision: Decision) -> ReadingsChanged:
    rt, held = viewer.rt, set_aside(viewer, resolve_narrow(viewer, change)).only(state="held")
    if change.dry_run:
        doubts = held.pick(["doubt"]) if decision == "accept" else []
        joining = sum(doubt in _ABOUT_IDENTITY for (doubt,) in doubts)
        warning = f"{joining:,} of them may join or part profiles." if joining else ""
        return outcome(f"Would {decision}", _summary(held), warning)
    with rt.db.transaction():
        lock_queueing(rt)
        require_as_seen(change, _summary(held))
        ids = [id for (id,) in held.ordered_by("taken_at, id").pick(["id"])]
        for id in ids:
            _decide(viewer, id, decision)
        chosen = set_aside(viewer, _ANY).where("id = any(%(ids)s)", ids=ids)
        decided = _summary(chosen.only(state=f"{decision}ed"))
    others = len(ids) - decided.readings
    remark = f"Not stored, as they are about another account: {others:,}." if others else ""
    return outcome(f"{decision.capitalize()}ed", decided, remark)


def _summary(readings: Query[SetAsideReading]) -> Affected:
    rows = readings.pick(["profile_id", "date"])
    profiles, days = {profile_id for profile_id, _ in rows}, [day for _, day in rows]
    return Affected(len(rows), len(profiles), min(days, default=None), max(days, default=None))
