"""Reads a list of profiles: pasted text, CSV or TSV, with the links in any column."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

from chalicelib.core.errors import PostboxError
from chalicelib.imports.tables import BadRow, column_name, read_table
from chalicelib.profiles.links import (
    PLATFORMS,
    Link,
    Unusable,
    find_links,
    is_channel_id,
    parse_handle,
)

MAX_ENTRIES = 1_000_000

# Columns that may hold bare handles, the likeliest first. A prefix names the platform.
_HANDLE_WORDS = ("handle", "username", "benutzername", "account", "user", "profile", "profil", "")
_PREFIXES = {"instagram": "instagram", "insta": "instagram", "ig": "instagram", "": None}
_HANDLE_COLUMNS = {
    prefix + word + plural: platform
    for prefix, platform in _PREFIXES.items()
    for word in _HANDLE_WORDS
    for plural in ("", "s")
    if word or (prefix and not plural)
}
_LINK_COLUMN = re.compile(r"(instagram|ig|youtube|profile?|channel|input|canonical)?(url|link)s?")
_NOTHING = "there is no Instagram link here"


@dataclass
class ProfileList:
    """What a file names, in its order and without duplicates."""

    lines: dict[Link, int] = field(default_factory=dict)
    bad_rows: list[BadRow] = field(default_factory=list)
    duplicates: int = 0

    def add(self, line: int, link: Link | Unusable) -> None:
        if isinstance(link, Unusable):
            self.bad_rows.append(BadRow.of(line, *link))
        elif link in self.lines:
            self.duplicates += 1
        else:
            self.lines[link] = line
        if len(self.lines) + len(self.bad_rows) > MAX_ENTRIES:
            raise PostboxError(f"A list can hold {MAX_ENTRIES:,} entries. Split this one.")


def read_list(lines: Iterable[str], platform: str | None = None) -> ProfileList:
    """`platform` is that of bare handles, where the file does not say."""
    table = read_table(lines, _HeaderTest(platform))
    layout = _Layout(table.header or [], platform)
    profiles = ProfileList()
    for line, cells in table.rows:
        for link in layout.links(cells):
            profiles.add(line, link)
    return profiles


def _names_profile(cells: list[str]) -> bool:
    return any(find_links(cell) or cell.startswith("@") for cell in cells)


@dataclass
class _HeaderTest:
    """Asked about the rows in turn. Only titles stand above a header, never profiles."""

    platform: str | None
    after_handle: bool = False
    after_data: bool = False

    def __call__(self, cells: list[str]) -> bool:
        names = [column_name(cell) for cell in cells if cell]
        known = any(name in _HANDLE_COLUMNS or _LINK_COLUMN.fullmatch(name) for name in names)
        if len(names) == 1 and self.platform:
            # In a list of bare handles, "instagram" or a late "link" is somebody's account.
            known = known and not self.after_handle and names != ["instagram"]
            self.after_handle |= isinstance(parse_handle("".join(cells), self.platform), Link)
        is_header = known and not _names_profile(cells) and not self.after_data
        self.after_data |= _names_profile(cells)
        return is_header


class _Layout:
    def __init__(self, header: list[str], platform: str | None) -> None:
        column = next((name for name in _HANDLE_COLUMNS if name in header), None)
        self.handle_place = header.index(column) if column else None
        self.platform_place = header.index("platform") if "platform" in header else None
        self.platform = (_HANDLE_COLUMNS[column] if column else None) or platform

    def links(self, cells: list[str]) -> list[Link | Unusable]:
        found = [link for cell in cells for link in find_links(cell)]
        if found and self.handle_place is None:
            return found
        platform = _cell(cells, self.platform_place).lower() or self.platform
        linked = {link.platform for link in found if isinstance(link, Link)}
        if found and (platform is None or platform in linked):
            return found
        if platform is not None and platform not in PLATFORMS:
            return found or [_unusable(cells, "the platform is neither instagram nor youtube")]
        found += [parse_handle(handle, platform) for handle in self._handles(cells, platform)]
        if found:
            return found
        if platform is None or self.handle_place is not None:
            return [_unusable(cells, _NOTHING)]
        return [_unusable(cells, f"{_NOTHING}; mark handles with @, or head their column 'handle'")]

    def _handles(self, cells: list[str], platform: str | None) -> Iterator[str]:
        # A spreadsheet puts an apostrophe before text that starts like a formula.
        cells = [cell.removeprefix("'") for cell in cells]
        filled = [cell for cell in cells if cell]
        if platform != "instagram" and (ids := [cell for cell in filled if is_channel_id(cell)]):
            yield from ids
        elif self.handle_place is not None:
            if (handle := _cell(cells, self.handle_place)) and not find_links(handle):
                yield handle
        elif marked := [word for cell in filled for word in cell.split() if word[0] == "@"]:
            yield from marked
        elif len(filled) == 1 and re.fullmatch("[^/]+" if platform else r"[\w.]+", filled[0]):
            yield filled[0]


def _cell(cells: list[str], place: int | None) -> str:
    return cells[place] if place is not None and place < len(cells) else ""


def _unusable(cells: list[str], reason: str) -> Unusable:
    return Unusable(", ".join(filter(None, cells)), reason)
