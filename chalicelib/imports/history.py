"""Reads a file of readings, one row at a time."""

import json
import tempfile
from collections.abc import Iterator, Mapping
from datetime import date
from functools import lru_cache
from typing import NamedTuple

from chalicelib.imports.headings import site_named
from chalicelib.imports.named_columns import Columns, read_columns
from chalicelib.imports.tables import BadRow, Linked, Table
from chalicelib.imports.values import AmbiguousDate, BadValue, Dates, parse_count
from chalicelib.platforms.links import Link, Unusable, find_links, parse_handle
from chalicelib.platforms.youtube.links import is_channel_id
from chalicelib.profiles.columns import COUNTS, EARLIEST_DAY, PLATFORMS

# The likeliest first. A channel's id is preferred to its handle, which history cannot look up.
_SPELLINGS = {
    "url": (
        *("channel_id", "link", "profile_url", "canonical_url", "input_url", "channel_url"),
        *("profile", "handle", "username", "account", "instagram", "instagram_handle", "channel"),
    ),
    "platform": ("plattform", "network"),
    "date": (
        *("day", "datum", "date_utc", "snapshot_date", "timestamp", "timestamp_utc", "datetime"),
        *("taken_at", "fetched_at", "collected_at", "scraped_at", "recorded_at"),
    ),
    "followers_count": (
        *("followers", "follower_count", "follower", "subscribers", "subscriber_count"),
        *("subscribers_count", "subs", "abonnenten"),
    ),
    "following_count": ("following", "follows_count"),
    "post_count": ("posts", "posts_count", "media_count"),
    "video_count": ("videos", "videos_count", "total_videos"),
    "view_count": ("views", "views_count", "total_views"),
}


class Reading(NamedTuple):
    line: int
    link: Link
    day: date
    counts: list[int | None]  # In the order of COUNTS.


def history_columns(table: Table, chosen: Mapping[str, str]) -> Columns:
    return read_columns(table, _SPELLINGS, ("url", "date", "followers_count"), chosen)


def read_history(
    columns: Columns, today: date, platform: str | None = None, date_order: str | None = None
) -> Iterator[Reading | BadRow]:
    platform = site_named(columns.header[columns.places["url"]]) or platform
    dates, place = Dates(date_order), columns.places["url"]
    parser = _RowParser(columns, dates, today, platform)
    # Rows such as 01/02/2024 wait on disk until the rest has shown the order of day and month.
    with tempfile.TemporaryFile("w+") as undecided:
        for line, cells in columns.rows:
            if type(url := cells[place] if place < len(cells) else "") is Linked:
                cells[place] = url.target if find_links(url.target) else url
            try:
                yield parser.reading(line, cells)
            except AmbiguousDate:
                print(json.dumps([line, cells]), file=undecided)
        dates.conclude()
        undecided.seek(0)
        for line, cells in map(json.loads, undecided):
            try:
                yield parser.reading(line, cells)
            except AmbiguousDate as reason:
                yield BadRow.of(line, cells[columns.places["date"]], f"the date {reason}")


class _RowParser:
    def __init__(self, columns: Columns, dates: Dates, today: date, platform: str | None) -> None:
        self._columns, self._today = columns, today
        self._url, self._date = columns.places["url"], columns.places["date"]
        self._counts = [(name, columns.places.get(name)) for name in COUNTS]
        self._day = lru_cache(10_000)(lambda text: dates.parse(text).date())
        self._platform, self._usual_platform = columns.places.get("platform"), platform
        self._link = lru_cache(100_000)(_link)

    def reading(self, line: int, cells: list[str]) -> Reading | BadRow:
        if len(cells) != len(self._columns.header):
            if reason := self._columns.overflow(cells):
                return BadRow.of(line, ", ".join(cells), reason)
            cells = cells + [""] * len(self._columns.header)
        platform = None if self._platform is None else cells[self._platform].lower()
        link = self._link(cells[self._url], platform or self._usual_platform)
        if isinstance(link, Unusable):
            return BadRow.of(line, *link)
        name, text = "the date", cells[self._date]
        try:
            day = self._day(text)
            if not EARLIEST_DAY <= day <= self._today:
                raise BadValue("is in the future" if day > self._today else "is before 2005")
            counts = []
            for name, place in self._counts:  # noqa: B007
                text = "" if place is None else cells[place]
                counts.append(parse_count(text) if text else None)
        except AmbiguousDate:
            raise
        except BadValue as problem:
            return BadRow.of(line, text, f"{name} {problem}")
        if counts.count(None) == len(counts):
            return BadRow.of(line, cells[self._url], "the row has no count")
        return Reading(line, link, day, counts)


def _link(text: str, platform: str | None) -> Link | Unusable:
    links = find_links(text)
    if len(links) > 1 or (not links and (not text or "/" in text)):
        return Unusable(text, "the url is not one Instagram or YouTube link")
    if not links and platform not in (None, *PLATFORMS):
        return Unusable(text, "the platform is neither instagram nor youtube")
    link = links[0] if links else parse_handle(text.removeprefix("'"), platform)
    if isinstance(link, Link) and link.platform == "youtube" and not is_channel_id(link.reference):
        return Unusable(text, "a YouTube channel needs its /channel/UC... link or its channel id")
    return link
