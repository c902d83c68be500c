"""Opens what people upload: text in any usual encoding, a workbook, or an app's archive."""

import io
import re
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager

import charset_normalizer

from chalicelib.core.errors import UsageError
from chalicelib.imports.tables import Table, split_table

_MAX_LINE_LENGTH = 16_000_000
_MAX_MEMBERS = 50_000
_ENCODINGS = ["utf_8", "utf_16", "utf_32", "cp1252", "latin_1"]
_NOT_TEXT = (b"\xd0\xcf\x11\xe0", b"\x1f\x8b", b"%PDF-", b"{\\rtf", b"\x89PNG", b"\xff\xd8\xff")
# A RuntimeError asks for a password.
_DAMAGED = (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, ValueError, OSError)
# Byte-order, direction and zero-width marks, which come along with copied text.
_INVISIBLE = re.compile("[\ufeff\u200b\u200e\u200f\u202a-\u202e\u2060\u2066-\u2069]")


def cleaned(text: str) -> str:
    """Postgres cannot store NUL, so the control character for a substitute stands in."""
    return (text if text.isascii() else _INVISIBLE.sub("", text)).replace("\0", "\x1a")


def is_zip(content: bytes) -> bool:
    return content.startswith(b"PK\x03\x04")


@contextmanager
def opened_zip(content: bytes) -> Iterator[zipfile.ZipFile]:
    try:
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            if len(archive.filelist) > _MAX_MEMBERS:
                raise UsageError(f"The zip file holds over {_MAX_MEMBERS:,} files. Unpack it.")
            yield archive
    except _DAMAGED:
        raise UsageError("This is not a workbook or zip file that can be read.") from None


def is_workbook(content: bytes) -> bool:
    if not is_zip(content):
        return False
    with opened_zip(content) as archive:
        return "xl/workbook.xml" in archive.namelist()


def open_table(content: bytes, sheet: str | None = None, encoding: str | None = None) -> Table:
    if is_workbook(content):
        from chalicelib.imports.workbooks import read_workbook  # Its libraries load slowly.

        return read_workbook(content, sheet)
    if sheet:
        raise UsageError("This file is not an .xlsx workbook, so leave out --sheet.")
    return text_table(content, encoding or encoding_of(content))


def text_table(content: bytes, encoding: str) -> Table:
    table = split_table(text_lines(content, encoding))
    if encoding in ("cp1252", "latin_1"):
        table.notes.append(f"The text was read as {encoding}. If it looks wrong, set --encoding.")
    return table


def encoding_of(content: bytes) -> str:
    """The first that fits the whole file. Scoring would take lists of links for garbled text."""
    match = charset_normalizer.from_bytes(
        content, steps=1, chunk_size=1, threshold=100, cp_isolation=_ENCODINGS
    ).best()
    if match is None or is_zip(content) or content.startswith(_NOT_TEXT):
        raise UsageError(
            "This is neither text nor an .xlsx workbook without a password."
            " Save the sheet as .xlsx or CSV."
        )
    return match.encoding


def text_lines(content: bytes, encoding: str) -> Iterator[str]:
    try:
        text = io.TextIOWrapper(io.BytesIO(content), encoding)
        while line := text.readline(_MAX_LINE_LENGTH):
            if len(line) == _MAX_LINE_LENGTH:
                raise UsageError(f"A line is longer than {_MAX_LINE_LENGTH:,} characters.")
            if line.count("\0") > 2:  # As in UTF-16 without a byte-order mark.
                raise UnicodeError
            yield cleaned(line)
    except LookupError:
        raise UsageError(f"There is no encoding {encoding}. Try utf-8 or cp1252.") from None
    except UnicodeError:
        raise UsageError(
            f"The file is not {encoding} text. Set --encoding to its own, such as utf-16-le."
        ) from None
