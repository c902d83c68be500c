"""Names a download for its list, its filter and its period, so that files are not mixed up."""

import re
from urllib.parse import quote

from pydantic import BaseModel

_LONGEST_FILTER = 120  # In bytes. File systems take 255 for the whole name.
_SELF_EXPLAINING = ("workspace", "platform", "state", "status", "metric")
_PERIOD = {"since": "from", "from": "from", "until": "to", "to": "to", "date": "on"}


def file_name(listing: str, id: str | None, filters: BaseModel | None) -> str:
    """Such as readings_Acme_from-2026-12-01_to-2026-12-31. A long filter is cut short."""
    given = filters.model_dump(mode="json", by_alias=True, exclude_none=True) if filters else {}
    period = [f"{word}-{given.pop(name)}" for name, word in _PERIOD.items() if name in given]
    parts = [given.pop(name) for name in _SELF_EXPLAINING if name in given]
    parts += [f"{name}-{value}" for name, value in given.items() if value != []]
    chosen = "_".join(_plain(part) for part in (listing, id, *parts) if part)
    shortened = chosen.encode()[:_LONGEST_FILTER].decode(errors="ignore")
    return "_".join([shortened, *map(_plain, period)])


def disposition(name: str) -> str:
    """A header holds only ASCII, so other letters go into a second, encoded name."""
    in_ascii = re.sub("[^ -~]", "-", name)
    header = f'attachment; filename="{in_ascii}.csv"'
    return header if name.isascii() else f"{header}; filename*=UTF-8''{quote(name)}.csv"


def _plain(part: object) -> str:
    return re.sub(r"[^\w.-]+", "-", str(part)).strip("-.")
