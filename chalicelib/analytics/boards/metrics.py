"""What can be ranked. The command table reads this, so it imports nothing."""

from typing import NamedTuple

PLATFORMS = ("instagram", "youtube")

COUNT_METRICS = ("followers_count", "following_count", "video_count", "post_count", "view_count")
GROWTH_DAYS = (1, 7, 30)
GROWTH_METRICS = tuple(
    f"followers_growth_{days}d{unit}" for days in GROWTH_DAYS for unit in ("", "_percent")
)


class Ranking(NamedTuple):
    column: str  # Of dashboard_daily_rollups.
    direction: str


METRICS = {column: Ranking(column, "desc") for column in COUNT_METRICS + GROWTH_METRICS} | {
    f"{column}_flop": Ranking(column, "asc") for column in GROWTH_METRICS
}
