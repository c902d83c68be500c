"""Instagram's entry in the registry, and its links. A reference is a handle in lower case."""

import re
from typing import TYPE_CHECKING

from chalicelib.platforms.interface import NoProfile, Platform, Reads, WebAddress

if TYPE_CHECKING:
    from chalicelib.core.runtime import Runtime

_HANDLE = re.compile(r"(?!\.+$)[A-Za-z0-9._]{1,30}")
_OWN_PAGES = frozenset(
    {"p", "reel", "reels", "tv", "share", "explore", "s", "stories", "_u"}
    | {"accounts", "direct", "about", "legal", "developer", "challenge"}
    | {"invites", "web", "privacy", "terms", "_n", "_uid", "api", "graphql", "oauth", "emails"}
    | {"directory", "popular", "ar", "nametag", "qr", "session", "download", "help", "press"}
)
# What may follow a handle: a tab of the profile, or one of its posts.
_BELOW_A_PROFILE = re.compile(
    r"|reels|reel|tagged|profilecard|feed|channel|guides|saved|reposts|followers|following|live"
    r"|embed|(p|reel|reels|tv)/[\w-]+(/embed)?"
)


def _parse_handle(text: str) -> str:
    handle = text.removeprefix("@")
    if not _HANDLE.fullmatch(handle):
        raise NoProfile("an Instagram handle has 1 to 30 letters, digits, dots and underscores")
    return handle.lower()


def _parse_link(address: WebAddress) -> str:
    segments = address.segments
    if address.subdomain in ("www.", "", "m.") and segments:
        page = segments[0].lower()
        if page not in _OWN_PAGES and _BELOW_A_PROFILE.fullmatch("/".join(segments[1:]).lower()):
            return _parse_handle(segments[0])
        if re.fullmatch(
            r"_u/[^/]+|stories/(?!highlights\b)[^/]+(/\d+)?", "/".join(segments).lower()
        ):
            return _parse_handle(segments[1])
    raise NoProfile("this link names no profile; use the link of the profile's own page")


def _reads(rt: "Runtime") -> Reads:
    from chalicelib.platforms.instagram.queueing import InstagramReads

    return InstagramReads(rt)


INSTAGRAM = Platform(
    name="instagram",
    label="Instagram",
    key_column="handle",
    rotation_days=lambda settings: settings.instagram_rotation_days,
    sites=("instagram.com", "instagr.am"),
    parse_link=_parse_link,
    parse_handle=_parse_handle,
    is_id=lambda text: False,
    reads=_reads,
)
