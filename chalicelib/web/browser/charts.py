"""Lays out charts for the templates to draw as SVG. Places are percentages from the top left."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import date, timedelta
from itertools import pairwise
from statistics import median_high
from typing import NamedTuple

from chalicelib.analytics.periods import LONGEST_LINE_DAYS
from chalicelib.web.browser import formats

Tick = tuple[float, str]

_NEIGHBOURS = 3


class Series(NamedTuple):
    name: str
    points: Sequence[tuple[date, float | None]]  # Oldest first.
    is_unbroken: bool = False  # Its points are samples of a known line, and not readings.


class Mark(NamedTuple):
    x: float
    y: float
    text: str


class Line(NamedTuple):
    name: str
    stretches: list[list[Mark]]  # Nothing is drawn from one to the next.


@dataclass
class Chart:
    x_ticks: list[Tick]
    y_ticks: list[Tick]
    lines: Sequence[Line] = ()
    bars: Sequence[Mark] = ()
    flags: Sequence[Tick] = ()  # Days on which something happened.


def _scale(low: float, high: float, finest: float) -> tuple[Callable[[float], float], list[float]]:
    """Round steps that span the values, and a function from a value to its place."""
    rough = max((high - low) / 6, finest, abs(high) * 1e-9)
    magnitude = 10 ** math.floor(math.log10(rough))
    step = next(magnitude * factor for factor in (1, 2, 5, 10) if magnitude * factor >= rough)
    first = math.floor(low / step)
    steps = max(math.ceil(high / step) - first, 1)
    ticks = [(first + index) * step for index in range(steps + 1)]
    return lambda value: round(100 - 100 * (value - ticks[0]) / (steps * step), 2), ticks


def _labels(ticks: list[float], unit: str) -> list[str]:
    """As short as they can be while each still says its exact value."""
    figures = next(
        (
            n
            for n in range(1, 13)
            if all(math.isclose(float(f"{t:.{n}g}"), t, rel_tol=1e-12) for t in ticks)
        ),
        12,
    )
    return [formats.compact(tick, figures) + unit for tick in ticks]


def _after_gaps(days: Sequence[date]) -> set[date]:
    """The days that follow a missed reading, judged by the rhythm before them and after them.

    A history may be weekly at first and daily later, so no one interval fits all of it.
    """
    waits = [(later - earlier).days for earlier, later in pairwise(days)]

    def is_gap(at: int) -> bool:
        sides = (waits[max(at - _NEIGHBOURS, 0) : at], waits[at + 1 : at + 1 + _NEIGHBOURS])
        usual = max((median_high(side) for side in sides if side), default=waits[at])
        return waits[at] > min(1.5 * usual, LONGEST_LINE_DAYS)

    return {day for at, day in enumerate(days[1:]) if is_gap(at)}


def line_chart(
    series: Sequence[Series], last: date, unit: str = "", flags: Sequence[tuple[date, str]] = ()
) -> Chart | None:
    """From the first value to the day `last`. None if there is no value to draw."""
    known = [(day, value) for each in series for day, value in each.points if value is not None]
    if not known:
        return None
    days = max((last - min(day for day, _ in known)).days, 3)
    values = [value for _, value in known]
    high = max(values)
    # A flat line sits at the top, so that a full 100% has no scale above it.
    low = min(values) if min(values) < high or high <= 0 else high - 1
    height, ticks = _scale(low, high, 0.1 if unit else 1)

    def across(day: date) -> float:
        return round(100 - 100 * (last - day).days / days, 2)

    def line(each: Series) -> Line:
        stretches: list[list[Mark]] = []
        after_gaps, previous = _after_gaps([day for day, _ in each.points]), None
        for day, value in each.points:
            if value is not None:
                if previous is None or (day in after_gaps and not each.is_unbroken):
                    stretches.append([])
                text = f"{formats.day(day)}: {formats.number(value, 2)}{unit}"
                stretches[-1].append(Mark(across(day), height(value), text))
            previous = value
        return Line(each.name, stretches)

    notes: dict[date, str] = {}
    for day, text in flags:
        notes[day] = f"{notes.get(day, formats.day(day))}\n{text}"
    marked = [last - timedelta(days=round(days * third / 3)) for third in (3, 2, 1, 0)]
    form = "%b %Y" if days > 400 else "%b"
    return Chart(
        [(across(day), f"{day.day} " * (days <= 400) + day.strftime(form)) for day in marked],
        list(zip(map(height, ticks), _labels(ticks, unit), strict=True)),
        lines=[line(each) for each in series],
        flags=[(across(day), text) for day, text in notes.items() if 0 <= across(day) <= 100],
    )


def bar_chart(bars: Sequence[tuple[str, int]]) -> Chart:
    height, ticks = _scale(0, max(value for _, value in bars), 1)
    marks = [
        Mark(round(100 * (index + 0.5) / len(bars), 2), height(value), f"{label}: {value:,}")
        for index, (label, value) in enumerate(bars)
    ]
    marked = [round((len(bars) - 1) * third / 3) for third in range(4)]
    return Chart(
        [(marks[index].x, bars[index][0]) for index in marked],
        list(zip(map(height, ticks), _labels(ticks, ""), strict=True)),
        bars=marks,
    )
