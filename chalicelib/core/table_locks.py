"""Locks for changing tables while the previous release goes on working."""

import time
from collections.abc import Callable, Collection
from contextlib import suppress

from psycopg import errors, sql

from chalicelib.core.database import Connection
from chalicelib.core.errors import PostboxError

_SECONDS_TO_GET_LOCKS = 600
_TOKENS = "personal_access_tokens"

_EXISTING = """
    select tablename from pg_tables where schemaname = current_schema() and tablename = any(%s)
    order by tablename <> 'personal_access_tokens', tablename
"""


def with_tables_locked(
    db: Connection, tables: Collection[str], change: Callable[[], object]
) -> None:
    """Make the change within the open transaction, which holds the locks until it ends.

    The tables are locked all at once or not at all: one by one, they would deadlock with requests.
    Postgres looks for a deadlock after a second, so each wait is given up sooner and tried again.
    """
    deadline = time.monotonic() + _SECONDS_TO_GET_LOCKS
    while True:
        with suppress(errors.LockNotAvailable, errors.DeadlockDetected), db.transaction():
            db.execute("set local lock_timeout = '500ms'")
            if _try_locking(db, tables):
                change()
                return
        if time.monotonic() > deadline:
            raise PostboxError(
                "A long transaction, such as a backup, holds the tables."
                " Migrate again when it has ended."
            )
        time.sleep(0.5)


def _try_locking(db: Connection, tables: Collection[str]) -> bool:
    names = [name for (name,) in db.execute(_EXISTING, [list(tables)])]
    if len(names) > 1:
        # Every request begins with its token, so holding that table lets the others drain.
        names = [name for (name,) in db.execute(_EXISTING, [[_TOKENS, *names]])]
    with suppress(errors.QueryCanceled), db.transaction():
        db.execute("set local statement_timeout = '500ms'")
        if names:
            db.execute(sql.SQL("lock {}").format(sql.SQL(", ").join(map(sql.Identifier, names))))
        db.execute("set local statement_timeout = 0")
        return True
    return False
