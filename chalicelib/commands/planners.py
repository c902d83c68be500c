"""Each platform has planning commands of its own, so that it can have its own schedule."""

from functools import partial

from chalicelib.planning.bonus import queue_bonus
from chalicelib.planning.daily import queue_daily

daily_instagram = partial(queue_daily, platform="instagram")
daily_youtube = partial(queue_daily, platform="youtube")
bonus_instagram = partial(queue_bonus, platform="instagram")
bonus_youtube = partial(queue_bonus, platform="youtube")
