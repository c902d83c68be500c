"""Turns a file, as people and spreadsheets save it, into numbered rows of cells."""

import csv
import io
import re
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import chain, islice
from statistics import mode
from typing import Any, BinaryIO, NamedTuple

import charset_normalizer

from chalicelib.core.errors import PostboxError

_SAMPLE_BYTES = 1 << 20
_MAX_LINE_LENGTH = 16_000_000
_MAX_LINES_IN_ROW = 200
_HEAD_LINES = 100  # Where the header is looked for.
_DELIMITERS = "\t;,|"
_ENCODINGS = ["utf_8", "utf_16", "utf_32", "cp1252", "latin_1"]
_NOT_TEXT = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0", b"\x1f\x8b", b"%PDF-", b"{\\rtf")
# Byte-order, direction and zero-width marks, which come along with copied text.
_INVISIBLE = re.compile("[\ufeff\u200b\u200e\u200f\u202a-\u202e\u2060\u2066-\u2069]")
# Comments, and the fences, rules and row counts that psql and Markdown draw around a table.
_DECORATION = re.compile(r"#(?: |$)|```\w*$|[-+|: ]{3,}$|\(\d+ rows?\)$")

Row = tuple[int, list[str]]  # The number of its first line, and its cells.


class BadRow(NamedTuple):
    line: int
    text: str
    reason: str

    @classmethod
    def of(cls, line: int, text: str, reason: str) -> "BadRow":
        """With the text made short, and fit for Postgres."""
        return cls(line, text[:200].replace("\0", "\ufffd"), reason)


@dataclass
class Table:
    header: list[str] | None  # In the form of column_name().
    rows: Iterator[Row]  # Those below the header. A heading of one cell may come again in them.
    heading: list[str] | None = None  # The header as written.


def column_name(cell: str) -> str:
    """`Followers Count`, `followersCount` and `followers_count` are one name."""
    return re.sub(r"[\W_]", "", cell.lower())


def text_lines(file: BinaryIO) -> Iterator[str]:
    source: Any = file
    buffered = io.BufferedReader(source, _SAMPLE_BYTES)
    sample = buffered.peek()
    if len(sample) == _SAMPLE_BYTES:
        sample = sample[: sample.rfind(b"\n")]  # Not in the middle of a character.
    # The first encoding that fits. Scoring is off: it takes lists of links for garbled text.
    match = charset_normalizer.from_bytes(
        sample, steps=1, chunk_size=1, threshold=100, cp_isolation=_ENCODINGS
    ).best()
    if match is None or sample.startswith(_NOT_TEXT):
        raise PostboxError("This is not a text file. Unpack it, or save the sheet as CSV.")
    text = io.TextIOWrapper(buffered, match.encoding, errors="replace")
    while line := text.readline(_MAX_LINE_LENGTH):
        if len(line) == _MAX_LINE_LENGTH:
            raise PostboxError(f"A line is longer than {_MAX_LINE_LENGTH:,} characters.")
        yield line if line.isascii() else _INVISIBLE.sub("", line)


def read_table(lines: Iterable[str], find_header: Callable[[list[list[str]]], int | None]) -> Table:
    """Split at the delimiter that reveals a header among the first rows, or at the commonest."""
    lines = iter(lines)
    head = list(islice(lines, _HEAD_LINES))
    delimiters = sorted(_DELIMITERS, key=lambda d: -sum(d in line for line in head))
    for delimiter in delimiters:
        first_rows = [cells for _, cells in _rows(iter(head), delimiter)]
        index = find_header(first_rows)
        # A rarer delimiter that leaves the line in one piece has revealed nothing.
        if index is not None and (len(first_rows[index]) > 1 or delimiter == delimiters[0]):
            header = first_rows[index]
            below: Iterator[Row] = islice(_rows(chain(head, lines), delimiter), index + 1, None)
            if sum(map(bool, header)) > 1:
                below = (row for row in below if row[1] != header)  # Joined files repeat it.
            return Table([column_name(cell) for cell in header], below, header)
    return Table(None, _rows(chain(head, lines), delimiters[0]))


def _rows(lines: Iterator[str], delimiter: str) -> Iterator[Row]:
    """Rows that hold something. A stray quote spoils no line but its own."""
    number = 0
    again: deque[str] = deque()

    def continuation(taken: list[str]) -> Iterator[str]:
        yield taken[0]
        while len(taken) < _MAX_LINES_IN_ROW:
            if (line := again.popleft() if again else next(lines, None)) is None:
                return
            taken.append(line)
            yield line

    while (line := again.popleft() if again else next(lines, None)) is not None:
        first = number = number + 1
        if _DECORATION.match(line):
            continue
        cells = line.split(delimiter)
        if '"' in line:
            taken = [line]
            dialect: dict[str, Any] = {"delimiter": delimiter, "skipinitialspace": True}
            try:
                cells = next(csv.reader(continuation(taken), strict=True, **dialect))
                number += len(taken) - 1
            except csv.Error:
                again.extendleft(reversed(taken[1:]))
                if len(line) < csv.field_size_limit():
                    cells = next(csv.reader([line.replace("\r", "")], **dialect))
        cells = [cell.strip() for cell in cells]
        if any(cells):
            yield first, cells


@dataclass
class Columns:
    """A table's named columns."""

    places: dict[str, int]
    header: list[str]
    rows: Iterator[Row]
    width: int  # Of most rows, or of the header if that is wider.

    def overflow(self, cells: list[str]) -> str | None:
        """Why the cells may have slipped out of their columns, as after an unquoted 15,420."""
        if len(cells) > self.width or any(cells[len(self.header) :]):
            return "the row has more cells than the header; quote values that hold the separator"
        return None


def read_columns(
    lines: Iterable[str], spellings: Mapping[str, Sequence[str]], required: Sequence[str]
) -> Columns:
    """Find each column under its own name or, failing that, one of its other spellings."""

    def places(header: list[str]) -> dict[str, int]:
        found = {}
        for column, others in spellings.items():
            names = (name for name in map(column_name, (column, *others)) if name in header)
            if name := next(names, None):
                found[column] = header.index(name)
        return found

    def find_header(rows: list[list[str]]) -> int | None:
        found = (places([column_name(cell) for cell in cells]) for cells in rows)
        return next((i for i, columns in enumerate(found) if columns.keys() >= set(required)), None)

    lines = iter(lines)
    for top in _uncommented_in_turn(list(islice(lines, _HEAD_LINES))):
        table = read_table(chain(top, lines), find_header)
        if table.header is not None:
            break
    else:
        raise PostboxError(f"The file needs a header with the columns {', '.join(required)}.")
    found = places(table.header)
    for column, place in found.items():
        if table.header.count(table.header[place]) > 1:
            raise PostboxError(f"The header has the column {column} twice.")
    head = list(islice(table.rows, _HEAD_LINES))
    width = max(len(table.header), mode([len(cells) for _, cells in head] or [0]))
    return Columns(found, table.header, chain(head, table.rows), width)


def _uncommented_in_turn(head: list[str]) -> Iterator[list[str]]:
    """The lines as written, then with each comment as a row: it may be `# of posts,url,date`."""
    yield head
    for index, line in enumerate(head):
        if line.startswith("# "):
            yield [*head[:index], line[2:], *head[index + 1 :]]
