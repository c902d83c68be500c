"""The name that the command table still uses."""

from functools import partial

from chalicelib.planning import daily

queue_daily = partial(daily.queue_daily, platform="youtube")
