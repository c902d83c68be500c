"""What headings say, and which rows of a list are headings."""

import re
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import dropwhile
from operator import eq, not_

from chalicelib.core.errors import UsageError
from chalicelib.imports.cells import is_placeholder, links_in, names_account
from chalicelib.imports.tables import HEAD_ROWS, Row, column_name
from chalicelib.imports.values import is_null
from chalicelib.platforms.registry import PLATFORMS

FIELD_PREFIX = "field:"  # Makes a field of a column whose heading would say something else.

_SITES = {name: name for name in PLATFORMS} | {"insta": "instagram", "ig": "instagram"}
_SITES |= {"yt": "youtube"}
_OTHER_SITES = "tiktok|twitch|twitter|facebook|threads|snapchat|pinterest|linkedin|bluesky"
_ACCOUNT_WORD = (
    "(?:handle|username|benutzername|nutzername|account|konto|user|profile?|channel|kanal|kanäle"
    "|canal|url|link|page|id|name|canonical|input|external|social|main|second)s?"
)
_ACCOUNT = re.compile(
    rf"(?:{_ACCOUNT_WORD}){{0,2}}(?P<site>{'|'.join(_SITES)}|{_OTHER_SITES}|x)?"
    rf"(?:{_ACCOUNT_WORD}){{0,3}}\d?"
)
_CREATOR = re.compile(
    r"(creator|influencer|talent|artist|youtuber)s?(name)?|(full|display|channel)?names?"
    r"|channeltitle|nombre|nome?"
)


@lru_cache(1000)
def role_of(heading: str) -> str:
    """What a heading claims. "elsewhere" is a column of another site."""
    name = column_name(heading)
    if heading.lower().startswith(FIELD_PREFIX) or len(name) > 50:
        return "field"
    if name in ("workspace", "platform", "plattform", "network"):
        return "workspace" if name == "workspace" else "platform"
    if _CREATOR.fullmatch(name):
        return "creator"
    if re.search(_OTHER_SITES, name) and not re.search("|".join(PLATFORMS), name):
        return "elsewhere"
    if (match := _ACCOUNT.fullmatch(name)) and not re.fullmatch(r"(id|main|second)?\d?", name):
        return _SITES.get(match["site"], "elsewhere") if match["site"] else "account"
    return "field"


def site_named(text: str) -> str | None:
    """The platform that a cell such as "IG" or "YouTube channels:" names, or another site."""
    role, name = role_of(text), column_name(text)
    if role == "elsewhere" and (match := _ACCOUNT.fullmatch(name)):
        return match["site"]
    return role if role in PLATFORMS else None


@dataclass
class Block:
    """The rows under one set of headings."""

    line: int  # Of the headings, or 0.
    headings: list[str]
    platform: str | None  # Of its bare handles, unless their column or row says.
    rows: list[Row] = field(default_factory=list)


def split_blocks(
    rows: list[Row], platform: str | None, heading_row: int | None
) -> tuple[list[Block], list[int]]:
    """The blocks, and the numbers of the rows that are titles or headings."""
    if heading_row is None:
        heading_row = _find_headings(rows[:HEAD_ROWS], platform)
    elif heading_row and all(line != heading_row for line, _ in rows):
        raise UsageError(f"Row {heading_row} is empty, so --heading-row cannot name it.")
    block = Block(0, [], platform)
    blocks, previous = [block], 0
    skipped: list[int] = []
    for row in rows:
        line, cells = row
        after_gap, previous = line > previous + 1, line
        is_alone = cells.count("") == len(cells) - 1
        if is_alone and (site := _section(cells, is_first=not (skipped or block.rows or platform))):
            block = Block(block.line, block.headings, site)
        elif line < heading_row:
            pass
        elif line == heading_row or (
            not is_alone
            and (after_gap or any(map(eq, cells, block.headings)))
            and _heads_another_block(cells, block.headings, after_gap)
        ):
            # A section's title holds for the headings right below it, and no further.
            block = Block(line, cells, platform if block.rows else block.platform)
        elif cells != block.headings:
            block.rows.append(row)
            continue
        skipped.append(line)
        if block is not blocks[-1]:
            blocks.append(block)
    return [block for block in blocks if block.rows], skipped


def _section(cells: list[str], is_first: bool) -> str | None:
    """The site that a line like "YouTube:" starts. "@YouTube" and "youtube" are accounts."""
    text = "".join(cells)
    is_handle = re.search(r"[@/._\d]", text) or (text.isalpha() and text.islower() and not is_first)
    return None if is_handle else site_named(text)


def _find_headings(rows: list[Row], platform: str | None) -> int:
    """Titles may stand above the headings. Accounts may not, nor may a run of full rows."""
    above: list[Row] = []
    for line, cells in rows:
        if any(map(names_account, cells)):
            break
        above.append((line, cells))
    widths = [sum(map(bool, cells)) for _, cells in above]
    for index, (line, cells) in enumerate(above):
        if widths[index] < 2:
            continue
        if _gives_its_platform(cells, rows[index + 1 : index + 10]):
            return _fullest(above[:index])
        if _names_accounts(cells) and sum(width >= widths[index] for width in widths[:index]) < 2:
            return line
    if line := _fullest(above):
        return line
    for line, cells in above:  # A list of one column.
        if role_of(text := "".join(cells)) in ("account", "creator"):
            return line
        if platform and " " not in text:  # After the first handle, "link" is somebody's account.
            break
    return 0


def _gives_its_platform(cells: list[str], below: list[Row]) -> bool:
    """Whether "Instagram" in this row is one of a column of platforms, and not a heading."""
    return any(
        sum(site_named("".join(row[place : place + 1])) is not None for _, row in below) * 2
        > len(below)
        for place, cell in enumerate(cells)
        if site_named(cell) in PLATFORMS
    )


def _fullest(rows: list[Row]) -> int:
    """Headings in words that are not known fill more cells than a title does."""
    widths = {line: sum(map(bool, cells)) for line, cells in rows if not any(map(links_in, cells))}
    line = max(widths, key=widths.__getitem__, default=0)
    return line if line and widths[line] > 1 else 0


def _names_accounts(cells: list[str]) -> bool:
    return any(role_of(cell) in ("account", *PLATFORMS) for cell in cells)


def _heads_another_block(cells: list[str], headings: list[str], after_gap: bool) -> bool:
    """It has a heading for accounts, and something shows that it is no creator's row."""
    if not (_names_accounts(cells) or any(map(site_named, cells))) or cells == headings:
        return cells == headings
    known = {cell for cell in cells if cell and (role_of(cell) != "field" or cell in headings)}
    above = zip(headings, cells, strict=False)
    handles = [cell for heading, cell in above if _names_accounts([heading]) and cell not in known]
    if any(map(names_account, cells)) or any(map(str.islower, handles)):
        return False
    # "Instagram, instagram" is a row of that account, and "Name, Instagram" is not.
    if len({site_named(cell) or column_name(cell) for cell in known}) > 1:
        return True
    words = list(dropwhile(not_, reversed(cells)))
    is_data = (is_null(word) or is_placeholder(word) or re.search(r"\d", word) for word in words)
    return after_gap and not any(is_data)
