"""Finds the profiles that links and handles name."""

import re
from typing import NamedTuple
from urllib.parse import unquote

from chalicelib.platforms.interface import NoProfile, WebAddress
from chalicelib.platforms.registry import PLATFORMS


class Link(NamedTuple):
    platform: str
    reference: str  # What names the profile on its platform.


class Unusable(NamedTuple):
    text: str
    reason: str


_PLATFORM_OF_SITE = {site: platform for platform in PLATFORMS.values() for site in platform.sites}
_SITES = "|".join(map(re.escape, _PLATFORM_OF_SITE))

# The look-arounds keep out other sites' addresses that merely contain one of these hosts.
_LINK = re.compile(
    rf"""(?<![\w.@/%=-])(?:https?://|//)?(?P<subdomain>(?:[\w-]{{1,63}}\.){{0,3}})
    (?P<site>(?a:{_SITES}))
    (?![\w@-]|\.\w)(?::443|:80)?
    (?P<path>/[^\s,;|"<>()\[\]?\#]*)?(?P<rest>[?\#](?:&amp;|[^\s,;|"<>()\[\]])*)?""",
    re.IGNORECASE | re.VERBOSE,
)
_GOES_ON = re.compile(r",\d")
PUNCTUATION = ".:!'`*\u2019\u201c\u201d\u00bb"


def find_links(text: str) -> list[Link | Unusable]:
    """Every link to one of the platforms in a piece of text."""
    found: list[Link | Unusable] = []
    for match in _LINK.finditer(text):
        subdomain, site, path, rest = match.groupdict("").values()
        if match[0] != text:  # Punctuation at the end belongs to the sentence around the link.
            path, rest = path.rstrip(PUNCTUATION), rest.rstrip(PUNCTUATION)
        segments = [unquote(segment) for segment in path.split("/") if segment]
        site, query = site.lower(), rest.partition("#")[0][1:].replace("&amp;", "&")
        platform = _PLATFORM_OF_SITE[site]
        address = WebAddress(subdomain.lower(), site, segments, query)
        try:
            if _GOES_ON.match(text, match.end()) and not rest and not path.endswith("/"):
                raise NoProfile("this link goes on after a comma, which no account's name has")
            found.append(Link(platform.name, platform.parse_link(address)))
        except NoProfile as reason:
            found.append(Unusable(match[0], str(reason)))
    return found


def parse_handle(text: str, platform: str | None) -> Link | Unusable:
    """The profile that a bare handle or id names."""
    for candidate in PLATFORMS.values():
        if platform in (None, candidate.name) and candidate.is_id(text):
            return Link(candidate.name, text)
    if platform is None:
        return Unusable(text, "a bare handle needs a platform: set --platform, or use the link")
    try:
        return Link(platform, PLATFORMS[platform].parse_handle(text))
    except NoProfile as reason:
        return Unusable(text, str(reason))
