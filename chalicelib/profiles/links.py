"""Finds the profiles that links and handles name."""

import re
from collections.abc import Callable
from typing import NamedTuple
from urllib.parse import unquote

from chalicelib.profiles import youtube_links
from chalicelib.profiles.youtube_links import is_channel_id


class Link(NamedTuple):
    platform: str
    reference: str  # An Instagram handle in lower case, or what youtube_links makes.


class Unusable(NamedTuple):
    text: str
    reason: str


# The look-arounds keep out other sites' addresses that merely contain one of these hosts.
_LINK = re.compile(
    r"""(?<![\w.@/%=-])(?:https?://|//)?(?P<subdomain>(?:[\w-]{1,63}\.){0,3})
    (?P<site>(?a:instagram\.com|instagr\.am|youtube(?:-nocookie)?\.com|youtu\.be))
    (?![\w@-]|\.\w)(?::443|:80)?
    (?P<path>/[^\s,;|"<>()\[\]?\#]*)?(?P<rest>[?\#](?:&amp;|[^\s,;|"<>()\[\]])*)?""",
    re.IGNORECASE | re.VERBOSE,
)
PUNCTUATION = ".:!'`*\u2019\u201c\u201d\u00bb"
_INSTAGRAM_HANDLE = re.compile(r"(?!\.+$)[A-Za-z0-9._]{1,30}")
_INSTAGRAM_PAGES = frozenset(
    {"p", "reel", "reels", "tv", "share", "explore", "s", "stories", "_u"}
    | {"accounts", "direct", "about", "legal", "developer", "challenge"}
)
_NO_PROFILE = "this link names no profile; use the link of the profile's own page"


def find_links(text: str) -> list[Link | Unusable]:
    """Every Instagram or YouTube link in a piece of text."""
    found: list[Link | Unusable] = []
    for match in _LINK.finditer(text):
        subdomain, site, path, rest = match.groupdict("").values()
        if match[0] != text:  # Punctuation at the end belongs to the sentence around the link.
            path, rest = path.rstrip(PUNCTUATION), rest.rstrip(PUNCTUATION)
        segments = [unquote(segment) for segment in path.split("/") if segment]
        site, query = site.lower(), rest.partition("#")[0][1:].replace("&amp;", "&")
        if site.startswith("instagr"):
            link = _instagram(subdomain.lower(), segments)
        elif site == "youtu.be":
            link = _youtube(youtube_links.video_reference, "".join(segments[:1]))
        else:
            link = _youtube(youtube_links.page_reference, segments, query)
        found.append(Unusable(match[0], link) if isinstance(link, str) else link)
    return found


def parse_handle(text: str, platform: str | None) -> Link | Unusable:
    """The profile that a bare handle or channel id names."""
    if platform != "instagram" and is_channel_id(text):
        return Link("youtube", text)
    if platform is None:
        return Unusable(text, "a bare handle needs a platform: add --platform, or use the link")
    if platform == "instagram":
        link = _instagram_handle(text)
    else:
        link = _youtube(youtube_links.handle_reference, text)
    return Unusable(text, link) if isinstance(link, str) else link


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


def _youtube(read: Callable[..., str], *parts: object) -> Link | str:
    """Like the Instagram readers, this returns the link or the reason why there is none."""
    try:
        return Link("youtube", read(*parts))
    except youtube_links.NoChannel as reason:
        return str(reason)
