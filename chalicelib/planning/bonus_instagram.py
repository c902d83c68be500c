"""The name that the command table still uses."""

from functools import partial

from chalicelib.planning import bonus

queue_bonus = partial(bonus.queue_bonus, platform="instagram")
