"""How the pages write numbers and times. Unknown is a dash, never zero."""

import json
from collections.abc import Callable
from datetime import date, datetime
from functools import wraps
from typing import Any

from chalicelib.analytics.boards.metrics import GROWTH_DAYS
from chalicelib.core.plurals import counted

_UNKNOWN = "\u2013"
_MINUS = "\u2212"
_SPANS = (("d", 86_400), ("h", 3600), ("min", 60), ("s", 1))

_MOST_COMPACT_FIGURES = 4  # With more, 1,229,999 is easier to read than 1.229999M.

_METRIC_NAMES = {
    "followers_count": "Followers",
    "following_count": "Following",
    "post_count": "Posts",
    "video_count": "Videos",
    "view_count": "Views",
} | {
    metric: name.format(counted(days, "day"))
    for days in GROWTH_DAYS
    for metric, name in {
        f"followers_growth_{days}d": "Growth, {}",
        f"followers_growth_{days}d_percent": "Growth, {} (%)",
        f"followers_growth_{days}d_flop": "Flop, {}",
        f"followers_growth_{days}d_percent_flop": "Flop, {} (%)",
        f"views_gained_{days}d": "Views gained, {}",
    }.items()
}

FILTERS: dict[str, Callable[..., str]] = {}


def _filter(function: Callable[..., str]) -> Callable[..., str]:
    @wraps(function)
    def or_dash(value: Any, *arguments: Any) -> str:
        return _UNKNOWN if value is None else function(value, *arguments)

    FILTERS[function.__name__] = or_dash
    return or_dash


_filter(counted)


@_filter
def number(value: float, digits: int = 0) -> str:
    text = f"{value:,}" if isinstance(value, int) else f"{value:z,.{digits}f}"
    return text.replace("-", _MINUS)


@_filter
def signed(value: float, digits: int = 0) -> str:
    return ("+" if round(value, digits) > 0 else "") + number(value, digits)


@_filter
def compact(value: float, figures: int = 3) -> str:
    value = float(f"{value:.{figures}g}")
    if figures > _MOST_COMPACT_FIGURES:
        return number(int(value)) if value.is_integer() else f"{value:,}".replace("-", _MINUS)
    units = ((1e12, "T"), (1e9, "B"), (1e6, "M"), (1e3, "K"))
    size, unit = next(((size, unit) for size, unit in units if abs(value) >= size), (1, ""))
    return f"{value / size:.12g}{unit}".replace("-", _MINUS)


@_filter
def percent(share: float, digits: int = 0) -> str:
    return f"{share:.{digits}%}"


@_filter
def day(value: date) -> str:
    return f"{value.day} {value:%b %Y}"


@_filter
def moment(value: datetime) -> str:
    return f"{day(value)}, {value:%H:%M:%S} UTC"


@_filter
def relative(value: datetime, now: datetime) -> str:
    seconds = (now - value).total_seconds()
    for unit, size in _SPANS:
        if abs(seconds) >= size * 2:
            span = f"{abs(seconds) // size:,.0f} {unit}"
            return f"{span} ago" if seconds > 0 else f"in {span}"
    return "just now"


@_filter
def duration(seconds: int) -> str:
    hours, minutes = divmod(seconds // 60, 60)
    return (f"{hours}:{minutes:02}" if hours else str(minutes)) + f":{seconds % 60:02}"


@_filter
def words(name: str) -> str:
    return name.replace("_", " ").capitalize().replace("Youtube", "YouTube")


@_filter
def pretty(value: Any, indent: int | None = 2) -> str:
    return json.dumps(value, indent=indent, ensure_ascii=False)


@_filter
def metric_name(metric: str) -> str:
    return _METRIC_NAMES[metric]
