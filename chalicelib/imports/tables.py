"""Numbered rows of cells, and how separated text is split into them."""

import csv
import re
from collections import Counter, deque
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import chain, islice
from typing import Any, NamedTuple

HEAD_ROWS = 100  # Where the headings are looked for.
SLIPPED = "the row has more cells than the header; quote values that hold the separator"

_MAX_LINES_IN_ROW = 2000
_DELIMITERS = "\t;,|"
# Comments, and the fences, rules and row counts that psql and Markdown draw around a table.
_REMARK = re.compile(r"#(?: |$)|```\w*$|(?=.*-)[-+|: ]{3,}$|\(\d+ rows?\)$")

Row = tuple[int, list[str]]  # Its number in a spreadsheet, and its cells.


class BadRow(NamedTuple):
    line: int
    text: str
    reason: str

    @classmethod
    def of(cls, line: int, text: str, reason: str) -> "BadRow":
        """With the text made short, and fit for Postgres."""
        return cls(line, text[:200].replace("\0", "\ufffd"), reason)


class Linked(str):
    """The text of a cell that has a hyperlink."""

    target: str


@dataclass
class Table:
    """`remarks` and `notes` grow as the rows are read."""

    rows: Iterator[Row] = field(default_factory=lambda: iter(()))  # Those that hold something.
    remarks: list[Row] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)  # What the user should know about the file.
    sheets: list[str] = field(default_factory=list)  # Of a workbook; the one read is first.


def column_name(cell: str) -> str:
    """`Followers Count`, `followersCount` and `followers_count` are one name."""
    return re.sub(r"[\W_]", "", cell.lower())


def column_letter(place: int) -> str:
    before, last = divmod(place, 26)
    return (column_letter(before - 1) if before else "") + chr(ord("A") + last)


def usual_width(rows: Iterable[Row]) -> int:
    widths = Counter(len(cells) for _, cells in islice(rows, HEAD_ROWS))
    return max(widths, key=widths.__getitem__, default=0)


def has_slipped(cells: list[str], headings: list[str], width: int) -> bool:
    """Whether cells may have left their columns, as after an unquoted 15,420."""
    return len(cells) > len(headings) and (len(cells) > width or any(cells[len(headings) :]))


def split_table(lines: Iterable[str]) -> Table:
    """Split at the delimiter that gives the most rows of one width."""
    lines = iter(lines)
    head = list(islice(lines, HEAD_ROWS))

    bare = re.sub(r'"[^"]*"', "", "".join(head)).splitlines()

    def regularity(delimiter: str) -> tuple[int, int]:
        counts = Counter(line.count(delimiter) for line in bare if delimiter in line)
        return max(((rows, count) for count, rows in counts.items()), default=(0, 0))

    table = Table()
    table.rows = _rows(chain(head, lines), max(_DELIMITERS, key=regularity), table)
    return table


def _rows(lines: Iterator[str], delimiter: str, table: Table) -> Iterator[Row]:
    again: deque[str] = deque()
    dialect: dict[str, Any] = {"delimiter": delimiter, "skipinitialspace": True}

    def continuation(taken: list[str]) -> Iterator[str]:
        yield taken[0]
        while len(taken) < _MAX_LINES_IN_ROW:
            if (line := again.popleft() if again else next(lines, None)) is None:
                return
            taken.append(line)
            yield line

    def unquoted(line: str, number: int) -> list[str]:
        taken = [line]
        try:
            cells = next(csv.reader(continuation(taken), strict=True, **dialect))
        except csv.Error:  # A stray quote spoils no line but its own.
            again.extendleft(reversed(taken[1:]))
            if line.count('"') % 2 == 0 and len(line) < csv.field_size_limit():
                return next(csv.reader([line.replace("\r", "")], **dialect))
            table.notes.append(f"Row {number} has a quote that is never closed, and ignored.")
            return line.replace('"', "").split(delimiter)
        # Two stray quotes make one valid cell of everything between them.
        if len(taken) > 1 and sum(part.count(delimiter) >= len(cells) - 1 for part in taken) > 1:
            table.notes.append(
                f"Row {number} has quotes around {len(taken)} lines that look like rows."
                " They were read as one cell; if they are rows, remove the quotes."
            )
        return cells

    number = 0
    while (line := again.popleft() if again else next(lines, None)) is not None:
        number += 1
        if _REMARK.match(line):
            table.remarks.append((number, [cell.strip() for cell in line.split(delimiter)]))
            continue
        cells = unquoted(line, number) if '"' in line else line.split(delimiter)
        if any(cells := list(map(str.strip, cells))):
            yield number, cells
