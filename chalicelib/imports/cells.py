"""Reads the accounts in one cell."""

import re

from chalicelib.imports.tables import Linked
from chalicelib.imports.values import is_null
from chalicelib.platforms.links import PUNCTUATION, Link, Unusable, find_links, parse_handle
from chalicelib.platforms.registry import PLATFORMS

Accounts = list[Link | Unusable]

NO_ACCOUNT = "there is no Instagram or YouTube account here"

# What people write where they have no handle, counts included.
_PLACEHOLDER = re.compile(
    r"tb[acd]|todo|pending|unknown|missing|private|deleted|yes|no|true|false|na|n\.a\.?|nil|x"
    r"|\W+|[\d.,]+[kmb%]?",
    re.IGNORECASE,
)
_GUARDED = re.compile(r"'+\s*[-=+@\uff1d\uff0b\uff0d\uff20]")
_MARKED = re.compile(r"(?<![^\s,;(])@[^\s,;()]+")


def unguarded(cell: str) -> str:
    """Without the apostrophe that keeps a spreadsheet from running the text as a formula."""
    return cell[1:] if cell[:1] == "'" and _GUARDED.match(cell) else cell


def is_placeholder(cell: str) -> bool:
    return _PLACEHOLDER.fullmatch(cell) is not None


def links_in(cell: str) -> Accounts:
    """What a cell names on its own: by hyperlink, by links in its text, or by an id."""
    found = (isinstance(cell, Linked) and find_links(cell.target)) or find_links(cell)
    if found and " " not in cell:
        return found
    words = cell.replace(",", " ").split()
    ids = (Link(name, word) for word in words for name in PLATFORMS if PLATFORMS[name].is_id(word))
    return found + [link for link in ids if link not in found]


def names_account(cell: str) -> bool:
    """Whether the whole cell is a link, an id or an @handle."""
    is_one_word = isinstance(cell, Linked) or " " not in cell
    return is_one_word and bool(links_in(cell) or _MARKED.match(unguarded(cell)))


def read_accounts(cell: str, platform: str | None) -> Accounts:
    """`platform` is that of bare handles. Only an empty cell gives nothing."""
    if is_null(cell):
        return []
    if links := links_in(cell):
        return links if type(cell) is str and " " not in cell else _checked(cell, links)
    text = cell.removeprefix("'")
    if platform is not None and platform not in PLATFORMS:
        return [Unusable(text, f"Postbox reads Instagram and YouTube, and not {platform[:30]}")]
    if "@" in text and (marked := _marked(text)):
        return [parse_handle(handle, platform) for handle in marked]
    if "/" in text or text.lower().startswith("www."):
        return [Unusable(text, "this is not an Instagram or YouTube link")]
    if is_placeholder(text):
        return [Unusable(text, "this is not a handle; if it is one, put @ before it")]
    if platform is None and " " in text:
        return [Unusable(text, NO_ACCOUNT)]
    return [parse_handle(text, platform)]


def _marked(text: str) -> list[str]:
    return [handle.rstrip(PUNCTUATION + "?") for handle in _MARKED.findall(text)]


def _checked(cell: str, links: Accounts) -> Accounts:
    """A handle beside a link may be somebody else, and a hyperlink outlives its cell's text."""
    first = links[0]
    if isinstance(first, Unusable):
        return links
    shown = [parse_handle(handle, first.platform) for handle in _marked(cell)]
    if isinstance(cell, Linked):
        is_handle = re.fullmatch(r"[a-z\d]*[._\d][a-z\d._]*", cell)
        shown += find_links(cell) or ([parse_handle(cell, first.platform)] if is_handle else [])
    # A handle cannot be compared with a channel's id or a video.
    is_comparable = parse_handle(first.reference, first.platform) == first
    is_comparable &= not PLATFORMS[first.platform].is_id(first.reference)
    others = [link for link in shown if isinstance(link, Link) and link not in links]
    if not others or not is_comparable:
        return links
    if isinstance(cell, Linked):
        return [Unusable(cell, f"the cell's hyperlink leads to another account, {first.reference}")]
    reason = "the link in the same cell, which names another account, was taken"
    return links + [Unusable(link.reference, reason) for link in others]
