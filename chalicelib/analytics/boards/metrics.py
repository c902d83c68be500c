"""What can be ranked. The command table reads this, so it loads no feature."""

from typing import NamedTuple

from chalicelib.profiles.columns import COUNTS

GROWTH_DAYS = (1, 7, 30)
GROWTH_METRICS = tuple(
    f"followers_growth_{days}d{unit}" for days in GROWTH_DAYS for unit in ("", "_percent")
)


class Ranking(NamedTuple):
    column: str  # Of dashboard_daily_rollups.
    direction: str


METRICS = {column: Ranking(column, "desc") for column in COUNTS + GROWTH_METRICS} | {
    f"{column}_flop": Ranking(column, "asc") for column in GROWTH_METRICS
}
