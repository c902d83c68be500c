"""What a command's function is handed for one run."""

import time
from collections import Counter
from dataclasses import dataclass, field
from typing import Any

from psycopg.types.json import Jsonb

from chalicelib.core.console import Console
from chalicelib.core.runtime import Runtime


class Paused(Exception):
    """The run is out of time. A schedule calls the function again with its cursor."""


@dataclass
class Run:
    rt: Runtime
    console: Console
    id: int | None = None  # None in a dry run, which is not recorded.
    deadline: float | None = None  # On time.monotonic(); None on the command line.
    cursor: Any = None  # JSON: what save_cursor() last stored, when resumed.
    counts: Counter[str] = field(default_factory=Counter)

    @property
    def out_of_time(self) -> bool:
        return self.deadline is not None and time.monotonic() >= self.deadline

    def save_cursor(self, cursor: Any) -> None:
        """Call inside a batch's transaction, so that the work and its cursor commit together."""
        self.cursor = cursor
        if self.id is not None:
            self.rt.db.execute(
                "update command_runs set cursor = %s, counts = %s where id = %s",
                [Jsonb(cursor), Jsonb(self.counts), self.id],
            )

    def pause_if_out_of_time(self) -> None:
        """Call between batches, outside any transaction."""
        if self.out_of_time:
            raise Paused
