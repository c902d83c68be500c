"""Finds the profiles that links and handles name."""

import re
from collections.abc import Callable
from typing import NamedTuple
from urllib.parse import unquote

PLATFORMS = ("instagram", "youtube")


class Link(NamedTuple):
    platform: str
    reference: str  # An Instagram handle in lower case, or a YouTube channel id.


class Unusable(NamedTuple):
    text: str
    reason: str


# The look-arounds keep out other sites' addresses that merely contain one of these hosts.
_LINK = re.compile(
    r"""(?<![\w.@/%=-])(?:https?://|//)?(?P<subdomain>(?:[\w-]{1,63}\.){0,3})
    (?P<site>(?a:instagram\.com|instagr\.am|youtube\.com|youtu\.be))(?![\w@-]|\.\w)(?::443|:80)?
    (?P<path>/[^\s,;|"<>()\[\]?\#]*)?(?:[?\#][^\s,;|"<>()\[\]]*)?""",
    re.IGNORECASE | re.VERBOSE,
)
_PUNCTUATION = ".:!'`*\u2019\u201c\u201d\u00bb"
_INSTAGRAM_HANDLE = re.compile(r"(?!\.+$)[A-Za-z0-9._]{1,30}")
_CHANNEL_ID = re.compile(r"UC[A-Za-z0-9_-]{22}")
_INSTAGRAM_PAGES = frozenset(
    {"p", "reel", "reels", "tv", "share", "explore", "s", "stories", "_u"}
    | {"accounts", "direct", "about", "legal", "developer", "challenge"}
)
_NO_PROFILE = "this link names no profile; use the link of the profile's own page"


def find_links(text: str) -> list[Link | Unusable]:
    """Every Instagram or YouTube link in a piece of text."""
    found: list[Link | Unusable] = []
    for match in _LINK.finditer(text):
        subdomain, site, path = match.group("subdomain", "site", "path")
        if match[0] != text and path:
            path = path.rstrip(_PUNCTUATION)  # It belongs to the sentence around the link.
        segments = [unquote(segment) for segment in (path or "").split("/") if segment]
        link = _SITES[site.lower()](subdomain.lower(), segments)
        found.append(Unusable(match[0], link) if isinstance(link, str) else link)
    return found


def parse_handle(text: str, platform: str | None) -> Link | Unusable:
    """The profile that a bare handle or channel id names."""
    if platform != "instagram" and _CHANNEL_ID.fullmatch(text):
        return Link("youtube", text)
    if platform is None:
        return Unusable(text, "a bare handle needs a platform: add --platform, or use the link")
    link = _instagram_handle(text) if platform == "instagram" else _youtube("", [text])
    return Unusable(text, link) if isinstance(link, str) else link


def is_channel_id(text: str) -> bool:
    return _CHANNEL_ID.fullmatch(text) is not None


def _instagram_handle(text: str) -> Link | str:
    handle = text.removeprefix("@")
    if not _INSTAGRAM_HANDLE.fullmatch(handle):
        return "an Instagram handle has 1 to 30 letters, digits, dots and underscores"
    return Link("instagram", handle.lower())


def _instagram(subdomain: str, segments: list[str]) -> Link | str:
    if subdomain not in ("www.", "", "m.") or not segments:
        return _NO_PROFILE
    first = segments[0].lower()
    if first not in _INSTAGRAM_PAGES:
        return _instagram_handle(segments[0])
    if first in ("_u", "stories") and segments[1:] and segments[1].lower() != "highlights":
        return _instagram_handle(segments[1])
    return _NO_PROFILE


def _youtube(subdomain: str, segments: list[str]) -> Link | str:
    if len(segments) > 1 and segments[0].lower() == "channel" and is_channel_id(segments[1]):
        return Link("youtube", segments[1])
    return "a YouTube channel needs its /channel/UC... link or its channel id"


# A site's reader returns the link, or the reason why there is none.
_SITES: dict[str, Callable[[str, list[str]], Link | str]] = {
    "instagram.com": _instagram,
    "instagr.am": _instagram,
    "youtube.com": _youtube,
    "youtu.be": _youtube,
}
