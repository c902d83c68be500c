"""Counts over any period, straight from the readings. The rule is in periods.sql."""

from datetime import date
from typing import NamedTuple

from chalicelib.core.runtime import Runtime

LONGEST_LINE_DAYS = 35

_SPAN = """
    select span.* from social_profiles, rounded_count_over(id, platform, %s, %s, %s) span
    where id = %s
"""


class Span(NamedTuple):
    """A row of rounded_count_over()."""

    start_value: int
    start_date: date
    end_value: int
    end_date: date
    change: int | None
    estimated: bool
    partial: bool
    rounding: int | None
    within_rounding: bool


def count_over(rt: Runtime, profile_id: int, count: str, first: date, last: date) -> Span | None:
    row = rt.db.execute(_SPAN, [count, first, last, profile_id]).fetchone()
    return Span(*row) if row else None
