"""Keeps files from taking the room that the database needs."""

import errno
import io
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, BinaryIO

from chalicelib.core.errors import PostboxError

MEGABYTE = 1024 * 1024


class NoRoom(PostboxError):
    def __init__(self) -> None:
        super().__init__(
            "The disk has no room for this file. What DISK_RESERVE_MB keeps is for the database."
        )


def free_bytes(place: Path) -> int:
    """On the disk where `place` is, or would be."""
    place = place.absolute()
    return shutil.disk_usage(next(p for p in (place, *place.parents) if p.exists())).free


def require_room(place: Path, size: int) -> None:
    if free_bytes(place) < size:
        raise NoRoom


class _SparingFile(io.FileIO):
    def __init__(self, descriptor: int, folder: Path, reserve: int) -> None:
        super().__init__(descriptor, "r+", closefd=False)
        self._folder, self._reserve = folder, reserve

    def write(self, content: Any) -> int:
        require_room(self._folder, self._reserve + len(content))
        return super().write(content)


@contextmanager
def sparing(descriptor: int, folder: Path, reserve: int) -> Iterator[BinaryIO]:
    """Write to an open file in `folder`. It raises NoRoom rather than leave less than `reserve`."""
    try:
        with io.BufferedRandom(_SparingFile(descriptor, folder, reserve), MEGABYTE // 4) as file:
            yield file
    except OSError as error:
        if error.errno in (errno.ENOSPC, errno.EDQUOT):
            raise NoRoom from error
        raise
