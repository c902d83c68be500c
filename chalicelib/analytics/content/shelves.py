"""Each ranking's index is divided into shelves, by kind and by age.

Young content has few views. Without a shelf of its own, the best of this week would be found only
behind most of the older content.
"""

from collections.abc import Iterable
from datetime import date, timedelta
from typing import get_args

from chalicelib.platforms.content import Kind

_FIRST_AGES = (0, 8, 31)  # In days. Stored shelves depend on these, and on the order of Kind.


def _shelf(kind: Kind, band: int) -> int:
    return get_args(Kind).index(kind) * len(_FIRST_AGES) + band


def _band(published: date, today: date) -> int:
    return sum((today - published).days >= age for age in _FIRST_AGES[1:])


def place(kind: Kind, published: date, today: date) -> tuple[int, date | None]:
    """The shelf, and the day on which the content outgrows it."""
    band = _band(published, today)
    later = [published + timedelta(days=age) for age in _FIRST_AGES[band + 1 :]]
    return _shelf(kind, band), min(later, default=None)


def holding(kinds: Iterable[Kind], since: date | None, today: date) -> list[str]:
    """The shelves to search. A row that was not moved in time is on a younger one, and is found."""
    oldest = _band(since or date.min, today)
    return [str(_shelf(kind, band)) for kind in kinds for band in range(oldest + 1)]
