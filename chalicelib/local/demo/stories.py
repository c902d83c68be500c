"""What happens to some of the demo's creators, so that there are events and held readings."""

import csv
import io
import random
from typing import Any

from chalicelib.local.demo import creators
from chalicelib.local.instagram import accounts

# These profiles' last days are read one by one, since imported history raises no events.
LIVE_HANDLES = creators.INSTAGRAM_HANDLES[:40]
LIVE_DAYS = 21

# By handle: how many days ago the followers leapt, and by what factor.
_LEAPS = {
    LIVE_HANDLES[0]: (5, 1.18),
    LIVE_HANDLES[1]: (12, 1.25),
    LIVE_HANDLES[2]: (9, 0.88),
    LIVE_HANDLES[3]: (3, 1.12),
}
# By handle: the days ago on which a reading had other details.
_EPISODES: dict[str, tuple[range, dict[str, Any]]] = {
    LIVE_HANDLES[2]: (range(7, 10), {"title": "HACKED (synthetic)"}),
    LIVE_HANDLES[4]: (range(4, 15), {"is_private": True}),
}
_TYPOS = dict(zip(creators.INSTAGRAM_HANDLES[40:43], (10, 0, 1000), strict=True))
_TYPO_AGE = 25


def followers(handle: str, age: int, usual: int) -> int:
    """The count `age` days ago, where the stand-in says `usual`."""
    if age == _TYPO_AGE:
        usual *= _TYPOS.get(handle, 1)
    leap_age, factor = _LEAPS.get(handle, (0, 1))
    return round(usual / factor) if age > leap_age else usual


def details(handle: str, age: int) -> dict[str, Any]:
    ages, changes = _EPISODES.get(handle, (range(0), {}))
    return changes if age in ages else {}


def roster_sheet(handles: list[str]) -> io.BytesIO:
    """A list with fields, as an agency keeps one."""
    text = io.StringIO()
    sheet = csv.writer(text)
    sheet.writerow(["Creator", "Instagram", "Niche", "Market", "Fee"])
    for handle in handles:
        chance = random.Random(handle)
        sheet.writerow(
            [
                accounts.name_of(handle),
                f"https://www.instagram.com/{handle}/",
                chance.choice(("Beauty", "Food", "Travel", "Fitness", "Music")),
                chance.choice(("Germany", "France", "Spain", "Brazil")),
                chance.randrange(200, 5000, 50),
            ]
        )
    return io.BytesIO(text.getvalue().encode())
