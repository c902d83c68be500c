"""What counts as an event. These functions only judge what they are given."""

from collections.abc import Iterator, Sequence
from datetime import date, datetime
from itertools import pairwise
from statistics import median, quantiles
from typing import Any, Literal, NamedTuple

from chalicelib.analytics.milestones import last_milestone
from chalicelib.analytics.periods import LONGEST_LINE_DAYS
from chalicelib.core.settings.events import EventSettings

Kind = Literal[
    "surge",
    "drop",
    "milestone",
    "gone_private",
    "gone_public",
    "renamed",
    "new_name",
    "missing",
    "back",
    "lost_handle",
    "hit",
]

USUAL_READINGS = 30
_FEWEST_CHANGES = 4


class News(NamedTuple):
    kind: Kind
    key: str
    occurred_at: datetime
    summary: str
    details: dict[str, Any]


class Standing(NamedTuple):
    """A row of event_baselines."""

    read_at: datetime | None = None
    is_private: bool | None = None
    is_missing: bool = False
    has_lost_handle: bool = False
    handle: str | None = None
    title: str | None = None


class Reading(NamedTuple):
    date: date
    taken_at: datetime
    followers: int
    rounding: int
    is_imported: bool


def standing_news(old: Standing, new: Standing, now: datetime) -> Iterator[News]:
    def news(kind: Kind, at: datetime, summary: str, **details: Any) -> News:
        return News(kind, at.isoformat(), at, summary, details)

    if new.has_lost_handle and not old.has_lost_handle:
        summary = f"Lost the handle @{new.handle} to another account"
        yield news("lost_handle", now, summary, handle=new.handle)
    elif new.is_missing and not old.is_missing:
        yield news("missing", now, "Can no longer be found")
    if old.read_at is None:
        return
    if old.handle and new.handle and old.handle.lower() != new.handle.lower():
        summary = f"Renamed from @{old.handle} to @{new.handle}"
        yield news("renamed", now, summary, before=old.handle, after=new.handle)
    # Voiding a reading takes its details back, which is no news of the creator.
    if new.read_at is None or new.read_at <= old.read_at:
        return
    if old.is_missing and not new.is_missing:
        yield news("back", new.read_at, "Is back")
    if old.title and new.title and old.title != new.title:
        summary = f"Changed the name from “{old.title}” to “{new.title}”"
        yield news("new_name", new.read_at, summary, before=old.title, after=new.title)
    if (old.is_private, new.is_private) == (False, True):
        yield news("gone_private", new.read_at, "Went private")
    if (old.is_private, new.is_private) == (True, False):
        yield news("gone_public", new.read_at, "Went public")


def count_news(readings: Sequence[Reading], limits: EventSettings) -> Iterator[News]:
    """About the last of these readings. A milestone may be an old one that is regained."""
    if len(readings) < 2 or readings[-1].is_imported:
        return
    before, after = readings[-2:]
    days = (after.date - before.date).days
    if days > LONGEST_LINE_DAYS:
        return
    kind = _leap(readings, limits)
    # A surge that goes on for days is one surge.
    if kind and kind != _leap(readings[:-1], limits):
        change = after.followers - before.followers
        share = f" ({abs(change) / before.followers:.1%})" if before.followers else ""
        summary = (
            f"{'Gained' if change > 0 else 'Lost'} {abs(change):,} followers{share}"
            f" in {days} day{'s' * (days > 1)}"
        )
        details = {"before": before.followers, "after": after.followers, "days": days}
        yield News(kind, str(after.date), after.taken_at, summary, details)
    milestone = last_milestone(after.followers)
    if before.followers < milestone:
        summary = f"Reached {milestone:,} followers"
        yield News("milestone", str(milestone), after.taken_at, summary, {"followers": milestone})


def _leap(readings: Sequence[Reading], limits: EventSettings) -> Kind | None:
    """Whether the last change is far from what the earlier ones would have led to."""
    paces = [
        (later.followers - earlier.followers) / (later.date - earlier.date).days
        for earlier, later in pairwise(readings[-USUAL_READINGS - 1 : -1])
    ]
    if len(paces) < _FEWEST_CHANGES:
        return None
    before, after = readings[-2:]
    days, usual = (after.date - before.date).days, median(paces)
    # The upper quartile, so that a few earlier leaps do not hide this one.
    wobble = quantiles([abs(pace - usual) for pace in paces], method="inclusive")[2]
    smallest = max(
        limits.event_surge_min_followers,
        limits.event_surge_min_percent / 100 * before.followers,
        max(before.rounding, after.rounding) + 1,
    )
    change = after.followers - before.followers
    unusual = max(smallest, limits.event_surge_factor * wobble * days)
    if change >= smallest and change - usual * days >= unusual:
        return "surge"
    if change <= -smallest and change - usual * days <= -unusual:
        return "drop"
    return None
