"""Writes rows as a table, CSV or JSON. CSV and JSON stream."""

import json
import re
from collections.abc import Iterable, Sequence
from datetime import UTC, date, datetime
from decimal import Decimal
from itertools import islice
from typing import Any, TextIO

from chalicelib.core.console import printable

# A spreadsheet runs a cell that starts with one of these, or their full-width forms.
# Text that looks guarded already gets another apostrophe, so that an import can take one off.
_FORMULA = re.compile(r"'*\s*[-=+@\uff1d\uff0b\uff0d\uff20]|[\t\r]")
_NUMBERS = {int, float, Decimal}

Rows = Iterable[Sequence[Any]]


def write_rows(out: TextIO, format: str, columns: Sequence[str], rows: Rows) -> None:
    {"table": _write_table, "csv": _write_csv, "json": _write_json}[format](out, columns, rows)


def plain(value: Any) -> Any:
    """The JSON form of a database value that JSON has no type for."""
    if isinstance(value, datetime):
        return value.astimezone(UTC).strftime("%Y-%m-%dT%H:%M:%SZ")
    return float(value) if isinstance(value, Decimal) else str(value)


def _cell(value: Any) -> Any:
    if isinstance(value, str):
        return "'" + value if _FORMULA.match(value) else value
    if isinstance(value, bool | dict | list):
        return json.dumps(value, default=plain, ensure_ascii=False)
    return plain(value) if isinstance(value, datetime) else value


def _csv_field(value: Any) -> str:
    """Text is always quoted: where spreadsheets split on ";", bare text could start a new cell."""
    if type(value) in _NUMBERS:
        return str(value)
    text = "" if value is None else str(_cell(value))
    return '"' + text.replace('"', '""') + '"'


def _csv_fields(column: Sequence[Any]) -> Iterable[str]:
    """Links and days repeat. Writing each once beats csv.writer, which looks at every letter."""
    types = set(map(type, column)) - {type(None)}
    if types <= _NUMBERS:
        return ['""' if value is None else str(value) for value in column]
    if types <= {str, date}:
        fields = {value: _csv_field(value) for value in set(column)}
        return map(fields.__getitem__, column)
    return map(_csv_field, column)


def _write_csv(out: TextIO, columns: Sequence[str], rows: Rows) -> None:
    # Postbox's own headings are bare. A user's is text like any other.
    out.write(
        ",".join(name if name.isidentifier() else _csv_field(name) for name in columns) + "\r\n"
    )
    rows = iter(rows)
    while batch := list(islice(rows, 1000)):
        lines = zip(*map(_csv_fields, zip(*batch, strict=True)), strict=True)
        out.write("\r\n".join(map(",".join, lines)) + "\r\n")


def _write_json(out: TextIO, columns: Sequence[str], rows: Rows) -> None:
    encode = json.JSONEncoder(default=plain, ensure_ascii=False).encode
    out.write("[")
    for index, row in enumerate(rows):
        out.write((",\n" if index else "\n") + encode(dict(zip(columns, row, strict=True))))
    out.write("\n]\n")


def _write_table(out: TextIO, columns: Sequence[str], rows: Rows) -> None:
    from rich.cells import cell_len, set_cell_size

    def text(value: Any) -> str:
        if isinstance(value, str):
            return printable(value)
        if isinstance(value, float):
            value = round(value, 4)
        return "" if value is None else printable(str(_cell(value)))

    lines = [list(columns), *([text(value) for value in row] for row in rows)]
    widths = [max(map(cell_len, column)) for column in zip(*lines, strict=True)]
    for line in lines:
        print("  ".join(map(set_cell_size, line, widths)).rstrip(), file=out)
