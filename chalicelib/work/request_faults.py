"""Remembers for a moment that the database failed requests, so that the status can say so."""

from contextlib import suppress
from datetime import timedelta
from typing import Literal

import psycopg
from psycopg import errors

from chalicelib.core.runtime import Runtime

Fault = Literal["write", "lock", "slow"]

_REMEMBERED = timedelta(seconds=45)

_FAULTS: dict[type[Exception], Fault] = {
    errors.DiskFull: "write",
    errors.IoError: "write",
    errors.ReadOnlySqlTransaction: "write",
    errors.LockNotAvailable: "lock",
    errors.QueryCanceled: "slow",
}

CAUSES: dict[Fault, str] = {
    "write": "The database cannot write: its disk is full or failing, or it is read-only.",
    "lock": "Another session holds a lock in the database.",
    "slow": "The database took too long.",
}

_NOTE = """
    update request_faults set last_at = %(now)s,
        requests = case when last_at between %(since)s and %(until)s then requests + 1 else 1 end
    where fault = %(fault)s
"""
_RECENT = """
    select fault, requests from request_faults
    where last_at between %(since)s and %(until)s order by fault
"""


def fault_of(error: Exception) -> Fault | None:
    return _FAULTS.get(type(error))


def note(rt: Runtime, fault: Fault) -> None:
    with suppress(psycopg.Error):  # The fault may stop this write, too.
        rt.db.execute(_NOTE, _window(rt) | {"fault": fault})


def recent(rt: Runtime) -> dict[Fault, int]:
    """How many requests have failed in close succession, up to a moment ago."""
    return dict(rt.db.execute(_RECENT, _window(rt)).fetchall())


def _window(rt: Runtime) -> dict[str, object]:
    now = rt.now()
    return {"now": now, "since": now - _REMEMBERED, "until": now + _REMEMBERED}
