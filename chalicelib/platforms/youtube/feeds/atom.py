"""Reads a feed or a push. Only ids are taken: everything else comes from the API."""

import re
from typing import NamedTuple

from chalicelib.platforms.youtube.feeds.safe_xml import BadXml, parse_xml

MAX_BYTES = 1024 * 1024  # Fifteen entries with the longest descriptions come to 300 KB.

_ATOM = "{http://www.w3.org/2005/Atom}"
_YT = "{http://www.youtube.com/xml/schemas/2015}"
_TOMBSTONE = "{http://purl.org/atompub/tombstones/1.0}deleted-entry"
_MAX_TAGS = 10_000
_VIDEO_ID = re.compile("[A-Za-z0-9_-]{11}")


class Feed(NamedTuple):
    video_ids: list[str]
    shorts: list[str]  # Those among them that are linked as Shorts.
    deleted: list[str]
    entries: int  # Other channels' entries included.


def read_feed(body: bytes, channel_id: str) -> Feed:
    root = parse_xml(body, MAX_BYTES, _MAX_TAGS)
    if root.tag != f"{_ATOM}feed":
        raise BadXml("The document is not an Atom feed.")
    entries = root.findall(f"{_ATOM}entry")
    is_short = {}
    for entry in entries:
        video_id = entry.findtext(f"{_YT}videoId", "").strip()
        owner = entry.findtext(f"{_YT}channelId", "").strip()
        if _VIDEO_ID.fullmatch(video_id) and owner in (channel_id, channel_id[2:], ""):
            links = (link.get("href", "") for link in entry.findall(f"{_ATOM}link"))
            is_short[video_id] = any(f"/shorts/{video_id}" in link for link in links)
    gone = (stone.get("ref", "").removeprefix("yt:video:") for stone in root.findall(_TOMBSTONE))
    shorts = [video_id for video_id, short in is_short.items() if short]
    return Feed(list(is_short), shorts, list(filter(_VIDEO_ID.fullmatch, gone)), len(entries))
