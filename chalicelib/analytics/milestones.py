"""The next round number of followers, and when a straight line reaches it."""

import math
from datetime import date, timedelta
from fractions import Fraction

_FURTHEST_DAYS = 3650


def next_milestone(followers: int) -> int:
    """The next number with one significant digit, from 100: 15,420 gives 20,000."""
    return last_milestone(followers) + _step(followers)


def last_milestone(followers: int) -> int:
    """15,420 gives 10,000, and anything under 100 gives 0."""
    return followers - followers % _step(followers)


def _step(followers: int) -> int:
    return int(10 ** max(len(str(followers)) - 1, 2))


def projected_date(followers: int, read_on: date, gain: float, in_days: int) -> date | None:
    """None without growth, or if it is more than ten years away."""
    if gain <= 0:
        return None
    # With floats, a whole number of days can come out a hair larger and be rounded up.
    days = math.ceil((next_milestone(followers) - followers) * in_days / Fraction(str(gain)))
    return read_on + timedelta(days=days) if days <= _FURTHEST_DAYS else None
