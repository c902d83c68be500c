"""What every feature says about profiles. The command table reads this, so it loads no feature."""

from collections.abc import Iterable
from datetime import date
from typing import Literal, get_args

# The values of the SQL type `platform`, for models and for packages below the registry.
Platform = Literal["instagram", "youtube"]
PLATFORMS: tuple[Platform, ...] = get_args(Platform)

# Of a reading.
COUNTS = ("followers_count", "following_count", "post_count", "video_count", "view_count")
EARLIEST_DAY = date(2005, 1, 1)  # Neither platform is older, so an earlier day is a typing error.


def id_array(ids: Iterable[int]) -> str:
    """A parameter for `%s::bigint[]`. For many ids this is far quicker than psycopg's own list."""
    return "{" + ",".join(map(str, ids)) + "}"
