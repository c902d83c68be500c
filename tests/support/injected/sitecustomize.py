"""With this folder on PYTHONPATH, Postbox's processes get a test's clock and disk. See live.py."""

import os
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from pathlib import Path

from chalicelib.core import clock, disk

_SECONDS_AHEAD = Path(os.environ["MOVED_CLOCK_FILE"])

clock.system_clock = lambda: (
    datetime.now(UTC) + timedelta(seconds=float(_SECONDS_AHEAD.read_text()))
)


def _left_of_quota(place):
    left = int(os.environ["FILES_QUOTA_BYTES"])
    for file in Path(os.environ["POSTBOX_HOME"], "files").rglob("*"):
        with suppress(FileNotFoundError):
            left -= file.stat().st_size
    return max(left, 0)


# The disk seems to be of this size, and to hold `files/` alone.
if "FILES_QUOTA_BYTES" in os.environ:
    disk.free_bytes = _left_of_quota
