"""With this folder on PYTHONPATH, Postbox's processes read a test's clock. See live.py."""

import os
from datetime import UTC, datetime, timedelta
from pathlib import Path

from chalicelib.core import clock

_SECONDS_AHEAD = Path(os.environ["MOVED_CLOCK_FILE"])

clock.system_clock = lambda: (
    datetime.now(UTC) + timedelta(seconds=float(_SECONDS_AHEAD.read_text()))
)
