from collections.abc import Sequence
from typing import TypeVar

IDS_PER_CALL = 50

_T = TypeVar("_T")


def batches(items: Sequence[_T], size: int = IDS_PER_CALL) -> list[list[_T]]:
    return [list(items[start : start + size]) for start in range(0, len(items), size)]
