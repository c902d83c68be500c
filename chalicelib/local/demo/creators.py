"""Made-up names, and Instagram counts that follow from a handle and the time."""

import math
import random
from datetime import datetime, timedelta
from itertools import product
from typing import Any

from chalicelib.core.clock import system_clock

_FIRST = "amber brisk cedar dusky early fern golden hazel indigo jolly keen lunar maple north olive"
_SECOND = (
    "atlas bakery cycles diaries garden kitchen lab motors paws records sketches studio trails"
)
_SUFFIX = ".synthetic"
_START = system_clock()

NAMES = [
    f"{first}_{second}"
    for first, second in product(
        f"{_FIRST} pixel quiet river salty tiny urban velvet wild young zesty".split(),
        f"{_SECOND} travels vintage waves workshop yoga".split(),
    )
]
random.Random(0).shuffle(NAMES)


def handle_of(name: str) -> str:
    return name + _SUFFIX


def title_of(handle: str) -> str:
    return f"{handle.removesuffix(_SUFFIX).replace('_', ' ').title()} (synthetic)"


def instagram_result(handle: str, time: datetime) -> dict[str, Any]:
    """What a collector would read: a trend, a slow wave, and for some a day of going viral."""
    chance, days = random.Random(handle), (time - _START) / timedelta(days=1)
    trend = chance.uniform(-0.0008, 0.004) * days
    wave = chance.uniform(0.002, 0.01) * math.sin(
        days / chance.uniform(2, 6) + chance.uniform(0, 6)
    )
    viral = chance.choice((0, 0, 0.08)) * math.tanh((days + chance.uniform(0, 70)) / 2)
    return {
        "handle": handle,
        "canonical_url": f"https://www.instagram.com/{handle}/",
        "title": title_of(handle),
        "followers_count": int(10 ** chance.uniform(3.3, 6.3) * math.exp(trend + wave + viral)),
        "following_count": chance.randint(50, 1500),
        "post_count": int(chance.randint(100, 2000) + days * chance.random()),
        "is_private": False,
        "is_verified": chance.random() < 0.2,
        "profile_type": "creator",
    }
