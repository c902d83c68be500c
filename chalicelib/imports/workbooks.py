"""Reads one sheet of an .xlsx workbook, with its hyperlinks and merged cells."""

import io
import re
import warnings
from collections.abc import Iterator
from typing import Any

from python_calamine import CalamineError, CalamineSheet, CalamineWorkbook, SheetVisibleEnum

from chalicelib.core.errors import UsageError
from chalicelib.imports.files import cleaned, opened_zip
from chalicelib.imports.tables import Linked, Row, Table

MAX_UNPACKED_MB = 600
MAX_CELLS = 20_000_000

# A small file may not unpack to the full limit either. Real workbooks shrink about tenfold.
_MAX_PACKING = 100
_ALWAYS_ALLOWED_MB = 20
_FILLED_COLUMN = re.compile(rb' r="([A-Z]+)\d+"[^>/]*>')
_FILLED_LATE_ROW = re.compile(rb' r="[A-Z]+(\d{4,9})"[^>/]*>')
_LINK_FORMULA = re.compile(r'=\s*HYPERLINK\(\s*"([^"]+)"\s*[,;)]', re.IGNORECASE)

_Targets = dict[tuple[int, int], str]  # By row and column, both from 0.


def read_workbook(content: bytes, wanted: str | None) -> Table:
    """The sheet that is wanted, or else the first that is visible and holds something."""
    has_link_formulas = _inspect(content)
    try:
        book = CalamineWorkbook.from_filelike(io.BytesIO(content))
        names = [s.name for s in book.sheets_metadata if s.visible == SheetVisibleEnum.Visible]
        choices = [n for n in book.sheet_names if n.lower() == wanted.lower()] if wanted else names
        sheets = (
            book.get_sheet_by_name(name, load_merged_cells=True, load_hyperlinks=True)
            for name in choices
        )
        sheet = next((sheet for sheet in sheets if sheet.height), None)
    except CalamineError as error:
        raise UsageError(f"The workbook cannot be read: {str(error)[:100]}.") from None
    if sheet is None:
        lack = f"no sheet {wanted} with anything in it" if wanted else "only empty sheets"
        raise UsageError(f"The workbook has {lack}. Its sheets are {', '.join(names)}.")
    targets = _formula_targets(content, sheet.name) if has_link_formulas else {}
    others = [name for name in names if name != sheet.name]
    table = Table(_rows(sheet, targets), sheets=[sheet.name, *others])
    if others:
        table.notes.append(
            f"Only the sheet {sheet.name} was read. Set --sheet for {', '.join(others)}."
        )
    return table


def _inspect(content: bytes) -> bool:
    """Refuse what would not fit in memory. Return whether a cell has a HYPERLINK formula."""
    has_link_formulas = False
    allowed = min(MAX_UNPACKED_MB, max(_ALWAYS_ALLOWED_MB, len(content) * _MAX_PACKING // 10**6))
    with opened_zip(content) as archive:
        parts = [part for part in archive.filelist if not part.filename.startswith("xl/media/")]
        if sum(part.file_size for part in parts) > allowed * 10**6:
            raise UsageError(f"The workbook unpacks to over {allowed} MB. Save the sheet as CSV.")
        for xml in map(archive.read, parts):
            # The library reserves room for every cell between the first and the last.
            letters = max(set(_FILLED_COLUMN.findall(xml)), key=_column_number, default=b"")
            rows = max(map(int, set(_FILLED_LATE_ROW.findall(xml))), default=1000)
            if rows * _column_number(letters) > MAX_CELLS:
                raise UsageError(
                    f"A sheet spans over {MAX_CELLS:,} cells, as far as column {letters.decode()}"
                    f" and row {rows}. Delete stray cells, or save the sheet as CSV."
                )
            has_link_formulas |= b"HYPERLINK(" in xml
    return has_link_formulas


def _column_number(letters: bytes) -> int:
    return sum(26**power * (letter - 64) for power, letter in enumerate(reversed(letters[:4])))


def _formula_targets(content: bytes, name: str) -> _Targets:
    """Calamine is ten times as fast as openpyxl, but does not give formulas."""
    import openpyxl

    with warnings.catch_warnings(action="ignore"):  # About styles and the like.
        sheet = openpyxl.load_workbook(io.BytesIO(content), read_only=True)[name]
        sheet.reset_dimensions()
        return {
            (row, place): formula[1]
            for row, values in enumerate(sheet.iter_rows(values_only=True))
            for place, value in enumerate(values)
            if isinstance(value, str) and (formula := _LINK_FORMULA.match(value))
        }


def _rows(sheet: CalamineSheet, targets: _Targets) -> Iterator[Row]:
    grid = [list(map(_text, values)) for values in sheet.to_python(skip_empty_area=False)]

    def within(first: tuple[int, int], last: tuple[int, int]) -> Iterator[tuple[int, int]]:
        for row in range(first[0], min(last[0] + 1, len(grid))):
            for place in range(first[1], min(last[1] + 1, len(grid[row]))):
                yield row, place

    for link in sheet.hyperlinks:
        if link.target:
            targets |= {(r, p): link.target for r, p in within(*link.range) if grid[r][p]}
    for corner, target in targets.items():
        for row, place in within(corner, corner):
            cell = grid[row][place] = Linked(grid[row][place] or target)
            cell.target = target
    # A client's name is often merged down the rows of their creators.
    for (top, place), (bottom, _) in sheet.merged_cell_ranges:
        for row, _ in within((top + 1, place), (bottom, place)):
            if any(grid[row]):
                grid[row][place] = grid[top][place]
    return ((number, cells) for number, cells in enumerate(grid, 1) if any(cells))


def _text(value: Any) -> str:
    if type(value) is str:
        return cleaned(value).strip()
    if type(value) is float:
        return str(int(value)) if value.is_integer() else f"{value:.15g}"
    return str(value)
