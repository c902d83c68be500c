"""Exports of YouTube subscriptions: Google Takeout, OPML and NewPipe."""

import shutil
import tempfile
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from io import BytesIO
from itertools import islice
from typing import IO, Any, BinaryIO

from pydantic import ValidationError

from chalicelib.core.errors import PostboxError
from chalicelib.core.fields import Model
from chalicelib.platforms.links import Link, Unusable, find_links
from chalicelib.platforms.youtube.feeds.safe_xml import parse_xml
from chalicelib.platforms.youtube.links import is_channel_id

MAX_EXPORT_SIZE = 20_000_000  # Room for 100,000 subscriptions.

_MAX_TAGS = 200_000
_MAX_SHEETS = 5000
_SAMPLE_BYTES = 4096
_YOUTUBE_SERVICE = "0"
_DAMAGED = (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError)  # The last: a password.


class _Subscription(Model):
    service_id: Any = None
    url: Any = ""


class _NewPipeExport(Model):
    subscriptions: list[_Subscription]


def is_takeout_row(cells: list[str]) -> bool:
    """A channel's id, its link and its title. The header's words depend on the language."""
    filled = [cell for cell in cells if cell]
    return (
        len(filled) in (2, 3)
        and is_channel_id(filled[0])
        and filled[1].endswith(f"/channel/{filled[0]}")
    )


@contextmanager
def unpacked(file: BinaryIO) -> Iterator[BinaryIO]:
    """The subscriptions in a Takeout archive, or else the file itself."""
    with ExitStack() as stack:
        source: Any = file
        if not file.seekable():  # An archive is read from its end.
            source = stack.enter_context(tempfile.TemporaryFile())
            shutil.copyfileobj(file, source)
            source.seek(0)
        start = source.tell()
        is_archive = source.read(4) == b"PK\x03\x04"
        source.seek(start)
        yield BytesIO(_takeout_sheet(source)) if is_archive else source


def _takeout_sheet(file: IO[bytes]) -> bytes:
    """Found by its rows, since folder and file names are translated."""
    try:
        with zipfile.ZipFile(file) as archive:
            sheets = (name for name in archive.namelist() if name.lower().endswith(".csv"))
            for name in islice(sheets, _MAX_SHEETS):
                with archive.open(name) as sheet:
                    sample = sheet.read(_SAMPLE_BYTES)
                    rows = sample.decode(errors="replace").replace('"', "").splitlines()[:3]
                    if any(is_takeout_row(row.split(",", 2)) for row in rows):
                        content = sample + sheet.read(MAX_EXPORT_SIZE)
                        _check_size(len(content))
                        return content
    except _DAMAGED:
        raise PostboxError("This is not a text file, nor a zip file that can be read.") from None
    raise PostboxError(
        "This is not a text file, nor a Takeout archive with YouTube subscriptions."
        " Unpack it, or save the sheet as CSV."
    )


def read_export(head: str, rest: Iterator[str]) -> list[Link | Unusable] | None:
    """The entries of an OPML or NewPipe file that begins with `head`; None for any other file."""
    start = head.lstrip().lower()
    if start.startswith(("<?xml", "<opml", "<!doctype opml")):
        root = parse_xml(_whole(head, rest), MAX_EXPORT_SIZE, _MAX_TAGS)
        if root.tag != "opml":
            raise PostboxError("This XML file is not OPML.")
        feeds = [outline.get("xmlUrl") for outline in root.iter("outline")]
        return [_entry(url) for url in feeds if url is not None]  # The others are folders.
    if start.startswith("{") and '"subscriptions"' in start:
        try:
            export = _NewPipeExport.model_validate_json(_whole(head, rest))
        except ValidationError as error:
            raise PostboxError(
                f"This is not a NewPipe export: {error.errors()[0]['msg']}."
            ) from None
        return [
            _entry(str(entry.url))
            if str(entry.service_id) == _YOUTUBE_SERVICE
            else Unusable(str(entry.url), "this subscription is not on YouTube")
            for entry in export.subscriptions
        ]
    return None


def _entry(url: str) -> Link | Unusable:
    return next(iter(find_links(url)), Unusable(url, "this is not a YouTube channel's address"))


def _whole(head: str, rest: Iterator[str]) -> str:
    parts, size = [head], len(head)
    for line in rest:
        parts.append(line)
        _check_size(size := size + len(line))
    return "".join(parts)


def _check_size(size: int) -> None:
    if size > MAX_EXPORT_SIZE:
        raise PostboxError(f"The export is larger than {MAX_EXPORT_SIZE // 1_000_000} MB.")
