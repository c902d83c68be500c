"""Decides what each column of a list is. No cell is read as an account before that."""

import re
from collections.abc import Mapping
from dataclasses import dataclass

from chalicelib.imports.cells import is_placeholder, links_in, names_account, read_accounts
from chalicelib.imports.headings import Block, role_of
from chalicelib.imports.roster_sheet import exported_columns
from chalicelib.imports.tables import Linked, column_letter
from chalicelib.imports.values import is_null
from chalicelib.platforms.links import Link
from chalicelib.platforms.registry import PLATFORMS

# What a column can be, and how that is put to the user.
ROLES = {name: f"{platform.label} accounts" for name, platform in PLATFORMS.items()} | {
    "account": "accounts",
    "platform": "the row's platform",
    "creator": "the creator's name",
    "workspace": "the workspace",
    "field": "a field",
    "ignore": "left out",
}
ACCOUNT_ROLES = ("account", *PLATFORMS)

_SAMPLE_SIZE = 200
_ABOUT_OTHERS = re.compile("post|reel|brand|sponsor|campaign|client|note|manager|agen", re.I)
_LIKE_A_HANDLE = re.compile(r"[a-z\d._-]+|\w*[._\d][\w.]*")  # Unlike "Mara", a name.


@dataclass
class Column:
    place: int
    heading: str
    cells: list[str]  # A sample of the filled ones, from top to bottom.
    role: str = "field"
    is_chosen: bool = False  # By the user.

    @property
    def letter(self) -> str:
        return column_letter(self.place)

    @property
    def label(self) -> str:
        return f'{self.letter} "{self.heading[:60]}"' if self.heading else self.letter

    @property
    def linked(self) -> list[Link]:
        return [link for cell in self.cells for link in links_in(cell) if isinstance(link, Link)]

    @property
    def platforms(self) -> set[str]:
        return {link.platform for link in self.linked}

    def share(self, *shapes: str) -> float:
        """Of the cells, leaving out placeholders, though not counts."""
        found = [shape for shape in map(_shape, self.cells) if shape != "placeholder"]
        return sum(shape in shapes for shape in found) / len(found) if found else 0


def _shape(cell: str) -> str:
    if links_in(cell):
        return "link" if isinstance(cell, Linked) or " " not in cell else "text with a link"
    if names_account(cell.split()[0]):
        return "marked"
    if is_placeholder(cell):
        return "count" if cell[0].isdigit() else "placeholder"
    if _LIKE_A_HANDLE.fullmatch(cell):
        return "handle"
    return "text" if re.search(r"[\s/@]", cell) else "word"


def find_columns(block: Block, chosen: Mapping[int, str]) -> list[Column]:
    """Those that have a heading or hold something, each with the role that its heading claims."""
    columns = []
    for place in range(len(block.headings) or len(block.rows[0][1])):
        heading = block.headings[place] if block.headings else ""
        filled = [cells[place] for _, cells in block.rows if place < len(cells) and cells[place]]
        sample = [cell for cell in filled[:: len(filled) // _SAMPLE_SIZE + 1] if not is_null(cell)]
        if heading or filled:
            role = chosen.get(place) or role_of(heading)
            if role == "field" and place not in chosen and place < exported_columns(block.headings):
                role = "ignore"
            columns.append(Column(place, heading, sample, role, place in chosen))
    return columns


def decide(block: Block, columns: list[Column]) -> str | None:
    """Give each column its role. Return what is unclear, if anything is."""
    free = [column for column in columns if not column.is_chosen]
    if len(columns) == 1 and free and free[0].role not in PLATFORMS:
        free[0].role = "account"
        if not block.headings:
            return None
    has_platform = block.platform is not None or any(c.role == "platform" for c in columns)
    doubt = _check_headings(columns, has_platform)
    if not doubt and not any(column.role in ACCOUNT_ROLES for column in columns):
        doubt = _find_by_cells(block, free, has_platform)
    doubt = doubt or _check_twins(block, columns)
    taken: set[str] = set()
    # The user's choice comes first, and "Creator" before "Name".
    for column in sorted(
        columns, key=lambda c: (not c.is_chosen, "creator" not in c.heading.lower())
    ):
        role = column.role
        is_second = role in ("creator", "workspace", "platform") and role in taken
        is_idle = role == "platform" and all(other.role != "account" for other in columns)
        if is_second or is_idle or role == "elsewhere":
            column.role = "field"
        if column.role == "field" and not block.headings and not column.is_chosen:
            column.role = "ignore"
        taken.add(role)
    return doubt


def _check_twins(block: Block, columns: list[Column]) -> str | None:
    """Ids beside their links are read once. "Handle" beside "Account" may be a client's."""
    is_one_account = any(column.role == "platform" for column in columns)
    earlier: list[tuple[Column, list[Link]]] = []
    for column in (c for c in columns if c.role == "account" and not c.is_chosen):
        found = (each for cell in column.cells for each in read_accounts(cell, block.platform))
        links = [each for each in found if isinstance(each, Link)]
        for other, its_links in earlier:
            if links and links == its_links:
                column.role = "ignore"
                break
            is_rival = {link.platform for link in links} & {link.platform for link in its_links}
            if is_rival and block.headings and not is_one_account:
                return _both(other, column)
        earlier.append((column, links))
    return None


def _both(one: Column, other: Column) -> str:
    return f"Both column {one.label} and column {other.label} hold accounts."


def _check_headings(columns: list[Column], has_platform: bool) -> str | None:
    """A heading is believed only if its cells fit it, and no other column fits clearly better."""
    headed = [c for c in columns if c.role in ACCOUNT_ROLES and not c.is_chosen]
    rivals = [c for c in columns if c.role in ("creator", "field") and _holds_handles(c)]
    own = {c.role for c in columns if c.role in PLATFORMS}
    doubted = [column for column in headed if not _fits(column, rivals)]
    for column in headed:
        if column.role == "account" and column not in doubted:
            is_bare = not column.platforms and not has_platform
            others = [c for c in columns if c.role in ACCOUNT_ROLES and c not in (column, *doubted)]
            # Beside "Instagram", a column "Link" of Instagram links holds posts or brands.
            if (is_bare and others) or (own and column.platforms <= own):
                column.role = "field"
            elif is_bare and column.share("marked", "handle", "word") >= 0.5:
                return f"Column {column.label} has bare handles, so it needs --platform."
    is_enough = any(c.role in ACCOUNT_ROLES and c not in doubted for c in columns)
    is_enough |= any(c.role == "field" and c.share("link") >= 0.5 for c in columns)
    for column in doubted:
        role, column.role = column.role, "field"
        is_settled = any(c.is_chosen and c.role == role for c in columns)
        if not is_settled and (role != "account" or not is_enough):
            better = "".join(f" Column {c.label} looks more like handles." for c in rivals[:3])
            return f"The cells of column {column.label} do not look like accounts.{better}"
    return None


def _fits(column: Column, rivals: list[Column]) -> bool:
    cells = column.cells
    if all(_shape(cell) == "placeholder" for cell in cells):
        return column.role != "account"
    if column.heading.lower().endswith("id"):  # Not every platform's ids are understood.
        return bool(column.platforms) or column.share("marked", "handle") >= 0.5
    if len(cells) > 2 and len(set(cells)) == 1 and not column.platforms:
        return column.share("marked", "handle") == 1
    if column.share("link", "text with a link", "marked", "handle") >= 0.5:
        return True
    # Capitalised words are handles, such as MrBeast, unless something says that they are names.
    says_name = re.search(r"(?<!user)(?<!user[ _])(?<!nutzer)names?$", column.heading.lower())
    is_one_word = column.share("link", "marked", "handle", "word") >= 0.8
    return is_one_word and not says_name and not rivals


def _holds_handles(column: Column) -> bool:
    is_varied = len(set(column.cells)) >= 0.9 * len(column.cells)
    return not column.is_chosen and is_varied and column.share("link", "marked", "handle") >= 0.8


def _find_by_cells(block: Block, free: list[Column], has_platform: bool) -> str | None:
    """Without a heading for accounts, only links and @handles are evidence enough."""
    open_columns = [column for column in free if column.role in ("creator", "field")]
    shapes = ("link",) if block.headings else ("link", "text with a link")
    found = [column for column in open_columns if column.share(*shapes) >= 0.5]
    if has_platform and not (found and block.headings):
        found += [c for c in open_columns if c.share("marked") >= 0.5 and c not in found]
    others = [c for c in found[1:] if c.linked != found[0].linked or not c.linked]
    if block.headings and others:
        return _both(found[0], others[0])
    if found and _ABOUT_OTHERS.search(found[0].heading):
        return f"Column {found[0].label} holds accounts, which may not be the creators' own."
    for column in found:
        column.role = "account"
    if not found and (likely := [c.label for c in open_columns if _holds_handles(c)]):
        return f"No heading says where the accounts are. They may be in {' or '.join(likely)}."
    return None
