"""Sorts more rows than fit into memory, with the help of a temporary file."""

import heapq
import pickle
import tempfile
from collections.abc import Iterable, Iterator
from itertools import islice
from typing import IO, Any, TypeVar

Row = TypeVar("Row", bound=tuple[Any, ...])

_ROWS_TO_A_CHUNK = 200  # While the sorted runs are merged, one chunk of each is in memory.


def sorted_on_disk(rows: Iterable[Row], rows_in_memory: int) -> Iterator[Row]:
    unread, runs = iter(rows), []
    with tempfile.TemporaryFile() as file:
        while run := sorted(islice(unread, rows_in_memory)):
            offsets = []
            for start in range(0, len(run), _ROWS_TO_A_CHUNK):
                offsets.append(file.tell())
                pickle.dump(run[start : start + _ROWS_TO_A_CHUNK], file)
            runs.append(_read_run(file, offsets))
        yield from heapq.merge(*runs)


def _read_run(file: IO[bytes], offsets: list[int]) -> Iterator[Any]:
    for offset in offsets:
        file.seek(offset)
        yield from pickle.load(file)
