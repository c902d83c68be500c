"""The figures of one profile's videos and posts. An age is in UTC days; 0 is the day of upload."""

from bisect import bisect_left
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import date, datetime, timedelta
from functools import cache
from statistics import median
from typing import Any

from psycopg.rows import dict_row

from chalicelib.analytics.content import shelves
from chalicelib.core.runtime import Runtime
from chalicelib.platforms.content import Kind

_GAIN_DAYS = 7
_LONGEST_LINE_DAYS = 35
_SMALLEST_AUDIENCE = 100  # One like on two views would otherwise lead the ranking.


@dataclass
class Curve:
    """A video's readings, the youngest first."""

    ages: Sequence[int]
    views: Sequence[int]

    def at(self, age: int) -> float | None:
        """That day's reading, or else a point on the straight line between those around it."""
        later = bisect_left(self.ages, age)
        if later == len(self.ages):
            return None
        if self.ages[later] == age:
            return self.views[later]
        days = self.ages[later] - self.ages[later - 1]
        if later == 0 or days > _LONGEST_LINE_DAYS:
            return None
        rise = self.views[later] - self.views[later - 1]
        return self.views[later - 1] + rise * (age - self.ages[later - 1]) / days


@dataclass
class Item:
    content_id: str
    kind: Kind
    published_at: datetime
    read_at: datetime | None
    view_count: int | None
    like_count: int | None
    comment_count: int | None
    audience: int | None
    score: float | None
    curve: Curve


class Peers:
    """A profile's content of one kind, which says what is usual for it."""

    def __init__(self, items: Sequence[Item], fewest: int) -> None:
        self._fewest = fewest
        self._curves = [item.curve for item in items if item.curve.ages]
        self._lifetime = sorted(item.view_count for item in items if item.view_count is not None)
        self._at = cache(self._sorted_at)

    def _sorted_at(self, age: int) -> list[float]:
        return sorted(views for curve in self._curves if (views := curve.at(age)) is not None)

    def usual_at(self, age: int, own: float | None = None) -> float | None:
        """`own` is the count of the one that is compared, if it is among the peers."""
        return self._median_without(self._at(age), own)

    def usual_lifetime(self, own: int) -> float | None:
        return self._median_without(self._lifetime, own)

    def _median_without(self, counts: Sequence[float], own: float | None) -> float | None:
        others = list(counts)
        if own is not None:
            del others[bisect_left(others, own)]
        return median(others) if len(others) >= self._fewest else None


def curves_of(rt: Runtime, profile_id: int) -> dict[str, Curve]:
    rows = rt.db.execute("select * from views_by_age(%s)", [profile_id], binary=True)
    return {content_id: Curve(ages, views) for content_id, ages, views in rows}


def items_of(rt: Runtime, profile_id: int, curves: dict[str, Curve]) -> list[Item]:
    query = "select * from published_content(%s) order by published_at, content_id"
    rows = rt.db.cursor(row_factory=dict_row).execute(query, [profile_id])
    return [Item(**row, curve=curves.get(row["content_id"], Curve((), ()))) for row in rows]


def peers_of(rt: Runtime, items: Sequence[Item], kind: Kind) -> Peers:
    alike = [item for item in items if item.kind == kind]
    return Peers(alike, rt.settings.video_outlier_min_others)


def figures_of(rt: Runtime, profile_id: int) -> Iterator[dict[str, Any]]:
    """The profile's rows of content_figures. A figure that is unknown may be left out."""
    items, today = items_of(rt, profile_id, curves_of(rt, profile_id)), rt.today()
    peers = {kind: peers_of(rt, items, kind) for kind in {item.kind for item in items}}
    for item in items:
        copied = {name: value for name, value in vars(item).items() if name != "curve"}
        row = copied | _engagement(item) | _gain(item, today) | _multiple(item, peers[item.kind])
        shelf, outgrown_on = shelves.place(item.kind, item.published_at.date(), today)
        gain_ends_on = "gained_until" in row and row["gained_until"] + timedelta(days=_GAIN_DAYS)
        stale_on = min(filter(None, (outgrown_on, gain_ends_on)), default=None)
        yield row | {"shelf": shelf, "stale_on": stale_on}


def _engagement(item: Item) -> dict[str, Any]:
    if item.like_count is None or item.audience is None or item.audience < _SMALLEST_AUDIENCE:
        return {}
    reactions = item.like_count + (item.comment_count or 0)
    return {"engagement_rate": round(100 * reactions / item.audience, 4)}


def _gain(item: Item, today: date) -> dict[str, Any]:
    """Over the week that ends with the newest reading, unless that is a week old itself."""
    curve, published = item.curve, item.published_at.date()
    if not curve.ages or curve.ages[-1] <= (today - published).days - _GAIN_DAYS:
        return {}
    end = curve.ages[-1]
    start = end - _GAIN_DAYS
    before = 0 if start < 0 else curve.at(start)
    if is_partial := before is None:
        start = curve.ages[bisect_left(curve.ages, start)]
        before = curve.at(start)
    if before is None or start == end:
        return {}
    return {
        "views_gained": round(curve.views[-1] - before),
        "gained_since": published + timedelta(days=max(start, 0)),
        "gained_until": published + timedelta(days=end),
        "gain_estimated": start >= 0 and start not in curve.ages,
        "gain_partial": is_partial,
    }


def _multiple(item: Item, peers: Peers) -> dict[str, Any]:
    if item.view_count is None:
        return {}
    age, views, usual = None, item.view_count, None
    if item.curve.ages:
        age, views = item.curve.ages[-1], item.curve.views[-1]
        usual = peers.usual_at(age, views)
    if usual is None:
        age, views, usual = None, item.view_count, peers.usual_lifetime(item.view_count)
    if not usual:
        return {}
    return {
        "outlier_multiple": round(views / usual, 4),
        "outlier_basis": "lifetime" if age is None else "same_age",
        "outlier_age_days": age,
        "usual_views": usual,
    }
