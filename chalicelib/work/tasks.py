"""How features ask for background work.

A task is a row, written in the transaction that calls for it. On AWS a message carries only its
id, so a lost or repeated one loses and doubles nothing. A handler is `function(rt, **payload)`; it
may run more than once and must be idempotent.
"""

import json
from collections.abc import Iterable, Mapping
from datetime import datetime
from typing import Any

from chalicelib.core.database import scalar
from chalicelib.core.runtime import Runtime


class Defer(Exception):
    """Raised by a handler to run again at `until` without using up a try.

    `why` is a sentence for the pages. A task that only paces itself gives none.
    """

    def __init__(self, until: datetime, why: str | None = None) -> None:
        super().__init__(until)
        self.until, self.why = until, why


def enqueue(
    rt: Runtime,
    queue: str,
    kind: str,
    payloads: Iterable[Mapping[str, Any]],
    not_before: datetime | None = None,
) -> int:
    """Write a task per payload and return how many are new.

    A task equal to one that has not started yet is dropped, so asking twice works once.
    """
    arguments = [queue, kind, json.dumps(list(payloads)), rt.now(), not_before]
    return int(scalar(rt.db, "select enqueue_tasks(%s, %s, %s::jsonb, %s, %s)", arguments))
