"""What can be ranked. The command table reads this, so it loads no feature."""

from typing import NamedTuple

from chalicelib.profiles.columns import COUNTS

GROWTH_DAYS = (1, 7, 30)

_DATE_COLUMNS = {"followers_count": "followers_date", "view_count": "views_date"}


class Ranking(NamedTuple):
    column: str  # Of dashboard_daily_rollups.
    reads: str  # The count that it is made from.
    days: int | None = None  # The span of a change.
    direction: str = "desc"

    @property
    def date_column(self) -> str:
        return _DATE_COLUMNS.get(self.reads, "reading_date")


_COUNTS = [Ranking(count, count) for count in COUNTS]
_GROWTH = [
    Ranking(f"followers_growth_{days}d{unit}", "followers_count", days)
    for days in GROWTH_DAYS
    for unit in ("", "_percent")
]
_VIEWS_GAINED = [Ranking(f"views_gained_{days}d", "view_count", days) for days in GROWTH_DAYS]

METRICS = {each.column: each for each in _COUNTS + _GROWTH + _VIEWS_GAINED} | {
    f"{each.column}_flop": each._replace(direction="asc") for each in _GROWTH
}
