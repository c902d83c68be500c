"""Reads a list of profiles: pasted text, a table with links in any column, or an app's export."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import chain, islice

from chalicelib.core.errors import PostboxError
from chalicelib.imports.subscriptions import is_takeout_row, read_export
from chalicelib.imports.tables import BadRow, Table, column_name, read_table
from chalicelib.imports.values import is_null
from chalicelib.platforms.links import PUNCTUATION, Link, Unusable, find_links, parse_handle
from chalicelib.platforms.youtube.links import is_channel_id
from chalicelib.profiles.columns import PLATFORMS

MAX_ENTRIES = 1_000_000

# Columns that may hold bare handles, the likeliest first. A prefix names the platform.
_HANDLE_WORDS = ("handle", "username", "benutzername", "account", "user", "profile", "profil", "")
_PREFIXES = {"instagram": "instagram", "insta": "instagram", "ig": "instagram", "": None}
_PREFIXES |= {"youtube": "youtube", "yt": "youtube"}
_HANDLE_COLUMNS = {
    prefix + word + plural: platform
    for prefix, platform in _PREFIXES.items()
    for word in _HANDLE_WORDS
    for plural in ("", "s")
    if word or (prefix and not plural)
}
_HANDLE_COLUMNS |= {
    prefix + word: "youtube"
    for prefix in ("youtube", "yt")
    for word in ("channel", "channels", "kanal", "kanäle")
}
_HANDLE_COLUMNS |= {prefix + "name": "instagram" for prefix in ("instagram", "insta", "ig")}
_OTHER_COLUMN = re.compile(
    r"(instagram|ig|youtube|profile?|channel|input|canonical)?(url|link)s?|(name|creator)s?"
    "|channelid"
)
_ONE_WORD = re.compile(r"[\w.]+")
_NOTHING = "there is no Instagram or YouTube link here"
_OTHER_LINK = "the row's link, which names another profile, was taken in place of this handle"
_SECTION = re.compile(r"[*:]*[^\W_]+(?:[ -][^\W_]+)?[*:]*")
_OTHER_PLATFORMS = ("tiktok", "twitch", "twitter", "facebook", "threads", "snapchat", "pinterest")
_HEAD_LINES = 100
_EXPORTED = {"platform", "handle", "externalid", "title"}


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
    lines, profiles = iter(lines), ProfileList()
    head = list(islice(lines, _HEAD_LINES))
    if (entries := read_export("".join(head), lines)) is not None:
        for place, link in enumerate(entries, 1):
            profiles.add(place, link)
        return profiles
    table = read_table(chain(head, lines), lambda rows: _find_header(rows, platform))
    layout = _Layout(table, platform)
    for line, cells in table.rows:
        for link in layout.links(cells):
            profiles.add(line, link)
    return profiles


def _find_header(rows: list[list[str]], platform: str | None) -> int | None:
    """Titles may stand above a header, and may look like one; profiles may not."""
    lone_header, handles_began = None, False
    for index, cells in enumerate(rows):
        if any(find_links(cell) or cell.startswith("@") or is_channel_id(cell) for cell in cells):
            if is_takeout_row(cells) and index and len(rows[index - 1]) >= len(cells):
                return index - 1
            break
        names = [column_name(cell) for cell in cells if cell]
        known = [n for n in names if n in _HANDLE_COLUMNS or _OTHER_COLUMN.fullmatch(n)]
        known += [cell for cell in cells if re.search(r"\bURL\b", cell)]  # In most languages.
        expects_handles = platform is not None or lone_header is not None
        is_platform = len(known) == 1 and known[0] in PLATFORMS
        if len(names) > 1:
            if known and not (is_platform and _lists_platforms(rows[index:])):
                return index
        # Among bare handles, "instagram" or a late "link" is somebody's account.
        elif known and not handles_began and not (expects_handles and is_platform):
            lone_header = index
        elif expects_handles and _ONE_WORD.fullmatch("".join(cells)):
            handles_began = True
    return lone_header


def _lists_platforms(rows: list[list[str]]) -> bool:
    """Whether a word like "instagram" is the first row's platform, and not a column's name."""
    return all(any(cell.lower() in PLATFORMS for cell in row) for row in rows)


class _Layout:
    def __init__(self, table: Table, platform: str | None) -> None:
        header, self.heading = table.header or [], table.heading
        column = next((name for name in _HANDLE_COLUMNS if name in header), None)
        # A lone heading may be a title, which says nothing about the first column.
        has_columns = sum(map(bool, header)) > 1
        self.handle_place = header.index(column) if column and has_columns else None
        self.platform_place = header.index("platform") if "platform" in header else None
        self.platform = (_HANDLE_COLUMNS[column] if column else None) or platform
        self.first_platform = self.platform
        # A list under the heading of one platform may go on under that of another.
        self.has_sections = not has_columns and bool(column and _HANDLE_COLUMNS[column])
        # In Postbox's own export, a title is the creator's text, even where it looks like a link.
        self.title_place = header.index("title") if set(header) >= _EXPORTED else None
        self.foreign_places = [
            place
            for place, name in enumerate(header)
            if has_columns and (name.startswith(_OTHER_PLATFORMS) or name == "x")
        ]
        youtube = [i for i, name in enumerate(header) if _HANDLE_COLUMNS.get(name) == "youtube"]
        self.youtube_place = next(
            (i for i in youtube if has_columns and i != self.handle_place), None
        )

    def links(self, cells: list[str]) -> list[Link | Unusable]:
        if cells == self.heading:
            self.platform = self.first_platform
            return []
        if self.has_sections and (section := _section_platform(cells)):
            self.platform = section
            return []
        if self.title_place is not None:
            cells = [cell if place != self.title_place else "" for place, cell in enumerate(cells)]
        # A title in Takeout is the channel's own text, even where it looks like a link.
        if self.handle_place is None and is_takeout_row(cells) and "://" not in "".join(cells[2:]):
            return [Link("youtube", next(filter(None, cells)))]
        found = [link for cell in cells for link in find_links(cell)]
        platform = _cell(cells, self.platform_place).lower() or self.platform
        if not any(isinstance(link, Link) and link.platform == "youtube" for link in found):
            found += self._bare_channels(cells, platform)
        if found and self.handle_place is None:
            return found
        linked = {link.platform for link in found if isinstance(link, Link)}
        if found and (platform is None or platform in linked):
            return found + self._passed_over(cells, platform, found)
        if platform is not None and platform not in PLATFORMS:
            return found or [_unusable(cells, "the platform is neither instagram nor youtube")]
        found += [parse_handle(handle, platform) for handle in self._handles(cells, platform)]
        if found:
            return found
        if platform is None or self.handle_place is not None:
            return [_unusable(cells, _NOTHING)]
        return [_unusable(cells, f"{_NOTHING}; mark handles with @, or head their column 'handle'")]

    def _passed_over(
        self, cells: list[str], platform: str | None, found: list[Link | Unusable]
    ) -> list[Link | Unusable]:
        """A link may be a manager's, or the handle out of date. A channel's id tells neither."""
        linked = {link.platform for link in found if isinstance(link, Link)}
        if platform == "youtube" or "instagram" not in linked:
            return []
        handles = (parse_handle(handle, "instagram") for handle in self._handles(cells, platform))
        return [
            Unusable(handle.reference, _OTHER_LINK)
            for handle in handles
            if isinstance(handle, Link) and handle not in found
        ]

    def _bare_channels(self, cells: list[str], platform: str | None) -> list[Link | Unusable]:
        names = [cell for cell in cells if platform != "instagram" and is_channel_id(cell)]
        own = _cell(cells, self.youtube_place).removeprefix("'")
        if not is_null(own) and not names and not find_links(own):
            names = [own]
        return [parse_handle(name, "youtube") for name in names]

    def _handles(self, cells: list[str], platform: str | None) -> Iterator[str]:
        # A spreadsheet puts an apostrophe before text that starts like a formula.
        cells = [cell.removeprefix("'") for cell in cells]
        filled = [cell for i, cell in enumerate(cells) if cell and i not in self.foreign_places]
        if self.handle_place is not None:
            if not is_null(handle := _cell(cells, self.handle_place)) and not find_links(handle):
                yield handle
        elif marked := [word for cell in filled for word in cell.split() if word[0] == "@"]:
            yield from (word.rstrip(PUNCTUATION + "?)") for word in marked)
        elif (
            len(filled) == 1
            and not self.foreign_places
            and ("/" not in filled[0] if platform else _ONE_WORD.fullmatch(filled[0]))
        ):
            yield filled[0]


def _section_platform(cells: list[str]) -> str | None:
    """The platform that a line like "YouTube:" starts. "@YouTube" and "youtube" are accounts."""
    text = "".join(cells)
    if (text.isalpha() and text.islower()) or not _SECTION.fullmatch(text):
        return None
    name = column_name(text)
    return name if name in _OTHER_PLATFORMS else _HANDLE_COLUMNS.get(name)


def _cell(cells: list[str], place: int | None) -> str:
    return cells[place] if place is not None and place < len(cells) else ""


def _unusable(cells: list[str], reason: str) -> Unusable:
    return Unusable(", ".join(filter(None, cells)), reason)
