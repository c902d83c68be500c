"""Looks after `files/` while `serve` runs: abandoned drafts go, and lost pictures come back."""

import time

from chalicelib.commands.lost_files import Place, repair_batch
from chalicelib.core.runtime import Runtime
from chalicelib.core.storage import FolderStorage

_PAUSE_SECONDS = 10
_QUIET_BATCHES = 3


class FileWatch:
    """It goes round all pictures, a few at a time, and does not pause while it finds losses."""

    def __init__(self, rt: Runtime) -> None:
        self._rt = rt
        self._place = Place()
        self._due = 0.0

    def tick(self) -> None:
        rt = self._rt
        # A bucket does not lose files by itself, and each look at it costs money.
        if not isinstance(rt.storage, FolderStorage) or time.monotonic() < self._due:
            return
        rt.storage.delete_abandoned_drafts()
        rt.database.discard_if_dead()
        quiet = 0
        while quiet < _QUIET_BATCHES:
            following, lost = repair_batch(rt, self._place)
            self._place = following or Place()
            quiet = 0 if lost else quiet + 1
        self._due = time.monotonic() + _PAUSE_SECONDS
