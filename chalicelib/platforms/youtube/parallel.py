from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

from chalicelib.core.runtime import Runtime

_T = TypeVar("_T")
_R = TypeVar("_R")


def in_parallel(rt: Runtime, work: Callable[[_T], _R], items: Sequence[_T]) -> list[_R]:
    """`work` must not use the database: each thread would open a connection."""
    if len(items) < 2:
        return [work(item) for item in items]
    with ThreadPoolExecutor(rt.settings.youtube_http_concurrency) as threads:
        return list(threads.map(work, items))
