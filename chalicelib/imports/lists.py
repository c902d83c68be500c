"""Reads a list in two steps: it decides what each column is, and then reads the cells."""

from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from itertools import islice

from chalicelib.core.errors import UsageError
from chalicelib.imports import files, subscriptions
from chalicelib.imports.cells import NO_ACCOUNT, Accounts, read_accounts, unguarded
from chalicelib.imports.choices import Choices, chosen_places
from chalicelib.imports.columns import ACCOUNT_ROLES, ROLES, Column, decide, find_columns
from chalicelib.imports.entries import Entry, ProfileList
from chalicelib.imports.headings import FIELD_PREFIX, Block, role_of, site_named, split_blocks
from chalicelib.imports.tables import SLIPPED, Linked, Table, has_slipped, usual_width
from chalicelib.platforms.links import Link, Unusable
from chalicelib.platforms.registry import PLATFORMS

MAX_ROWS = 1_000_000
MAX_COLUMNS = 200

_SHOWN = 10  # Of the notes, the blocks and the skipped rows.


@dataclass
class Layout:
    """How a file was understood."""

    blocks: list[tuple[Block, list[Column]]] = field(default_factory=list)
    skipped: list[int] = field(default_factory=list)  # Titles, headings and comments.
    notes: list[str] = field(default_factory=list)
    sheets: list[str] = field(default_factory=list)

    def describe(self) -> list[str]:
        lines = []
        for block, columns in self.blocks[:_SHOWN]:
            if block.headings or len(columns) > 1:
                where = f"Headings in row {block.line}" if block.headings else "No headings"
                roles = "; ".join(f"{column.label} = {ROLES[column.role]}" for column in columns)
                lines.append(f"{where}: {roles}.")
        return lines + self.remarks()

    def remarks(self) -> list[str]:
        lines = self.notes[:_SHOWN]
        if more := len(self.notes[_SHOWN:]):
            lines.append(f"There are {more:,} more notes like these.")
        first_headings = self.blocks[0][0].line if self.blocks else 0
        if skipped := [str(line) for line in self.skipped if line != first_headings]:
            rows = ", ".join(skipped[:_SHOWN]) + (", ..." if skipped[_SHOWN:] else "")
            lines.append(f"Skipped {len(skipped):,} titles, headings or comments, in row {rows}.")
        return lines


class Unclear(UsageError):
    """The user has to say what the columns are."""

    def __init__(self, doubt: str, layout: Layout) -> None:
        super().__init__(f"{doubt} Say what the columns are with --column.")
        self.layout = layout


def read_list(
    content: bytes, choices: Choices, most_rows: int = MAX_ROWS
) -> tuple[ProfileList, Layout]:
    if files.is_workbook(content) or choices.sheet:
        table = files.open_table(content, choices.sheet)
    else:
        content = subscriptions.unpacked(content) if files.is_zip(content) else content
        encoding = choices.encoding or files.encoding_of(content)
        if subscriptions.is_structured("".join(islice(files.text_lines(content, encoding), 20))):
            subscriptions.check_size(len(content))
            kind, accounts = subscriptions.read_export("".join(files.text_lines(content, encoding)))
            entries = [Entry(place, [account]) for place, account in enumerate(accounts, 1)]
            return ProfileList(entries), Layout(notes=[f"Read as {kind}. Each entry is a row."])
        table = files.text_table(content, encoding)
    layout = _lay_out(table, choices, most_rows)
    profiles = ProfileList()
    names = [_field_names(columns) for _, columns in layout.blocks]
    profiles.fields = list(dict.fromkeys(name for places in names for name in places))
    for (block, columns), places in zip(layout.blocks, names, strict=True):
        profiles.entries += _entries(block, columns, [places.get(name) for name in profiles.fields])
        profiles.names_creators |= _name_place(columns) is not None
    return profiles, layout


def _lay_out(table: Table, choices: Choices, most_rows: int) -> Layout:
    rows = list(islice(table.rows, most_rows + 2))
    if len(rows) > most_rows + 1:
        larger = "Split this one" if most_rows == MAX_ROWS else "Use `postbox watchers:import`"
        raise UsageError(f"The list has over {most_rows:,} rows. {larger}.")
    blocks, skipped = split_blocks(rows, choices.platform, choices.heading_row)
    skipped = sorted(skipped + [line for line, _ in table.remarks])
    layout = Layout([], skipped, table.notes, table.sheets)
    for block in blocks:
        widths = {len(cells) for _, cells in block.rows}
        is_text = len(block.headings) == 1 or (not block.headings and len(widths) > 1)
        if widths != {1} and (is_text or (not block.headings and max(widths) > MAX_COLUMNS)):
            block.rows = [(line, [", ".join(filter(None, cells))]) for line, cells in block.rows]
        if any(block.headings[MAX_COLUMNS:]):
            raise UsageError(f"A list can have {MAX_COLUMNS} columns. Delete some.")
    headings = [block.headings or [""] * len(block.rows[0][1]) for block in blocks]
    doubts = []
    for block, chosen in zip(blocks, chosen_places(choices.columns, headings, ROLES), strict=True):
        columns = find_columns(block, chosen)
        doubts.append(decide(block, columns))
        layout.blocks.append((block, columns))
    if blocks and all(c.role not in ACCOUNT_ROLES for _, columns in layout.blocks for c in columns):
        doubts.append("No column has Instagram or YouTube accounts.")
    if doubt := next(filter(None, doubts), None):
        raise Unclear(doubt, layout)
    return layout


def _field_names(columns: list[Column]) -> Mapping[str, int]:
    places, seen = {}, Counter[str]()
    for column in columns:
        if column.role == "field":
            name = " ".join(unguarded(column.heading).split())
            name = (
                name[len(FIELD_PREFIX) :].strip() if name.lower().startswith(FIELD_PREFIX) else name
            )
            name = name or f"Column {column.letter}"
            seen[name.lower()] += 1
            places[name if seen[name.lower()] == 1 else f"{name} ({column.letter})"] = column.place
    return places


def _name_place(columns: list[Column]) -> int | None:
    """Names with hyperlinks are a column of accounts too."""
    named = [column for column in columns if column.role == "creator"] or [
        column
        for column in columns
        if role_of(column.heading) == "creator" and column.role in ACCOUNT_ROLES
        if any(isinstance(cell, Linked) for cell in column.cells)
    ]
    return named[0].place if named else None


def _entries(block: Block, columns: list[Column], fields: list[int | None]) -> Iterator[Entry]:
    places = {column.role: column.place for column in columns}
    by_row, width = places.get("platform"), usual_width(block.rows)
    accounts = [(c.place, c.role) for c in columns if c.role in ACCOUNT_ROLES]
    labels = (_name_place(columns), places.get("workspace"))
    sites = [site for column in columns if (site := site_named(column.heading))]
    nothing = NO_ACCOUNT + (
        f", and Postbox does not read {sites[0]}" if sites and not accounts else ""
    )
    for line, cells in block.rows:
        found: Accounts = []
        if block.headings and has_slipped(cells, block.headings, width):
            yield Entry(line, [Unusable(", ".join(cells), SLIPPED)], values=("",) * len(fields))
            continue
        cells += [""] * (len(block.headings) - len(cells))
        platform = block.platform
        if by_row is not None and cells[by_row]:
            platform = site_named(cells[by_row]) or cells[by_row]
        for place, role in accounts:
            found += read_accounts(cells[place], platform if role == "account" else role)
        if by_row is not None:
            found = _once(found)
        found = found or [Unusable(", ".join(filter(None, cells)), nothing)]
        name, workspace = ["" if at is None else unguarded(cells[at]) for at in labels]
        values = tuple(["" if at is None else _value(cells[at]) for at in fields])
        if len(columns) > 1 and (block.headings or name):
            yield Entry(line, found, name, workspace, values)
        else:  # Nothing says that these accounts are one creator.
            yield from (Entry(line, [one], name, workspace, values) for one in found)


def _value(cell: str) -> str:
    if type(cell) is Linked and cell not in cell.target:
        return f"{cell} ({cell.target})"
    return unguarded(cell)


def _once(found: Accounts) -> Accounts:
    """A row with a platform is one account, which its handle, id and link all name."""
    links = [link for link in found if isinstance(link, Link)]
    ids = [link for link in links if PLATFORMS[link.platform].is_id(link.reference)]
    if ids:  # A channel's handle may be out of date.
        return [*dict.fromkeys(ids + [link for link in links if link.platform != ids[0].platform])]
    return [*dict.fromkeys(found)]
