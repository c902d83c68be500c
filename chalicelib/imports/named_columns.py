"""Finds the columns of a file whose columns have fixed meanings, such as history."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import chain, islice

from chalicelib.core.errors import UsageError
from chalicelib.imports.choices import chosen_places
from chalicelib.imports.tables import (
    HEAD_ROWS,
    SLIPPED,
    Row,
    Table,
    column_name,
    has_slipped,
    usual_width,
)

Spellings = Mapping[str, Sequence[str]]


@dataclass
class Columns:
    places: dict[str, int]
    header: list[str]
    rows: Iterator[Row]
    width: int  # Of most rows.

    def overflow(self, cells: list[str]) -> str | None:
        return SLIPPED if has_slipped(cells, self.header, self.width) else None

    def describe(self) -> str:
        names = {place: name for name, place in self.places.items()}
        roles = (
            f'"{text}" = {names.get(place, "left out")}'
            for place, text in enumerate(self.header)
            if text or place in names
        )
        return f"Columns: {'; '.join(roles)}."


def read_columns(
    table: Table,
    spellings: Spellings,
    required: Sequence[str],
    chosen: Mapping[str, str] | None = None,
) -> Columns:
    """Find each column as chosen, or under its own name, or under one of its other spellings.

    With `chosen` as None the user has no choice, and errors quote nothing from the file.
    """
    head = list(islice(table.rows, HEAD_ROWS))
    wanted = set(map(column_name, chosen or ()))

    def likeness(row: Row) -> tuple[int, int]:
        known = len(_places(row[1], spellings, {}).keys() & set(required))
        known += len(wanted.intersection(map(column_name, row[1])))
        return min(known, len(required)), not known and sum(map(bool, row[1])) > 1

    # A comment is the header only where no other row is: it may be `# of posts,url,date`.
    line, header = max(head + table.remarks, key=likeness, default=(0, []))
    (roles,) = chosen_places(chosen or {}, [header], [*spellings, "ignore"])
    places = _places(header, spellings, roles)
    if missing := [name for name in required if name not in places]:
        message = f"The file needs a header with the columns {', '.join(required)}."
        message += f" It has none for {', '.join(missing)}."
        if chosen is not None and any(header):
            found = ", ".join(text[:40] for text in header[:50] if text)
            message += f" Row {line} has {found}. Name a column with --column HEADING={missing[0]}."
        raise UsageError(message)
    names = [column_name(text) for place, text in enumerate(header) if place not in roles]
    for name, place in places.items():
        if place not in roles and names.count(column_name(header[place])) > 1:
            raise UsageError(f"The header has the column {name} twice.")
    head = [row for row in head if row[0] > line]
    below = (row for row in chain(head, table.rows) if row[1] != header)  # Joined files repeat it.
    return Columns(places, header, below, usual_width(head))


def _places(header: list[str], spellings: Spellings, roles: Mapping[int, str]) -> dict[str, int]:
    names = ["" if place in roles else column_name(text) for place, text in enumerate(header)]
    places = {}
    for column, others in spellings.items():
        if name := next((n for n in map(column_name, (column, *others)) if n in names), None):
            places[column] = names.index(name)
    return places | {role: place for place, role in roles.items() if role != "ignore"}
