"""One autocommit connection per thread, so one per Lambda instance."""

import re
import threading
import time
from collections.abc import Callable
from functools import wraps
from typing import Any, ParamSpec, Self, TypeVar

import psycopg
from psycopg import sql
from psycopg.conninfo import conninfo_to_dict
from psycopg.pq import TransactionStatus
from psycopg.rows import TupleRow
from psycopg.types.json import Json

from chalicelib.core.errors import UsageError

Connection = psycopg.Connection[TupleRow]

_P = ParamSpec("_P")
_R = TypeVar("_R")

_TRUSTED_IDLE_SECONDS = 1.0
_DEFAULTS = {"connect_timeout": 5, "tcp_user_timeout": 10_000, "application_name": "postbox"}
# A request gives up well within API Gateway's 29 seconds. Other work waits as long as it must.
REQUEST_LIMITS = {"lock_timeout": "3s", "statement_timeout": "25s"}
_NO_LIMITS = dict.fromkeys(REQUEST_LIMITS, "0")
_DIFFERING = """
    select name, value from json_each_text(%s) wanted (name, value)
    where current_setting(name) <> value
"""
# libpq would take the rest of such a password for the host or port, and quote it in its errors.
_UNESCAPED_PASSWORD = re.compile(r"postgres(ql)?://[^@/]*[@/][^?]*@")


class _Cursor(psycopg.Cursor[TupleRow]):
    """Gets over an upgrade that changes the columns which a prepared statement returns."""

    def execute(self, *arguments: Any, **options: Any) -> Self:
        try:
            return super().execute(*arguments, **options)
        except psycopg.errors.FeatureNotSupported as error:
            stale = error.diag.source_function == "RevalidateCachedQuery"
            # A transaction has failed by now, and its rollback forgets the prepared statements.
            if not stale or self.connection.info.transaction_status != TransactionStatus.IDLE:
                raise
        self.connection.execute("deallocate all")
        return super().execute(*arguments, **options)


class _Slot(threading.local):
    connection: Connection | None = None
    checked_at = 0.0

    def __init__(self) -> None:
        self.cursors: dict[str, psycopg.Cursor[TupleRow]] = {}


class Database:
    def __init__(
        self, url: str, credentials: Callable[[], dict[str, str]] = dict, for_requests: bool = False
    ) -> None:
        if _UNESCAPED_PASSWORD.match(url):
            raise UsageError("In DATABASE_URL's user and password, write @ as %40 and / as %2F.")
        try:
            self._parameters: dict[str, Any] = _DEFAULTS | conninfo_to_dict(
                url, client_encoding="utf8"
            )
        except psycopg.ProgrammingError:
            # psycopg's message would quote the password.
            raise UsageError("DATABASE_URL is not like postgresql://user@host/name.") from None
        self._credentials = credentials
        # Compiling would outlast these queries.
        self._settings = {"jit": "off"} | (REQUEST_LIMITS if for_requests else _NO_LIMITS)
        self._slot = _Slot()

    def connect(self) -> Connection:
        """Open a new connection. Credentials are read each time, since passwords rotate."""
        parameters: dict[str, Any] = self._parameters | self._credentials()
        connection = psycopg.connect(autocommit=True, cursor_factory=_Cursor, **parameters)
        # SET pins a connection in RDS Proxy, so it is sent only where needed. The proxy's
        # connections begin with REQUEST_LIMITS: see infra/database.yaml.
        if connection.info.parameter_status("TimeZone") not in ("UTC", "Etc/UTC"):
            connection.execute("set time zone 'UTC'")
        if not (connection.info.parameter_status("DateStyle") or "").startswith("ISO"):
            connection.execute("set datestyle = 'ISO'")
        for name, value in connection.execute(_DIFFERING, [Json(self._settings)]).fetchall():
            connection.execute(sql.SQL("set {} = {}").format(sql.Identifier(name), value))
        return connection

    @property
    def connection(self) -> Connection:
        if self._slot.connection is None:
            self._slot.connection = self.connect()
        return self._slot.connection

    def fetch(self, statement: str, parameters: dict[str, Any]) -> TupleRow:
        """The one row of a constant statement on a hot path.

        The statement keeps its cursor, which saves setting up psycopg's adapters on each call.
        """
        cursors = self._slot.cursors
        if statement not in cursors:
            cursors[statement] = self.connection.cursor()
        row = cursors[statement].execute(statement, parameters).fetchone()
        assert row is not None
        return row

    def discard_if_dead(self) -> None:
        """Call between units of work only: reconnecting inside one would lose its locks."""
        slot, now = self._slot, time.monotonic()
        idle, slot.checked_at = now - slot.checked_at, now
        if slot.connection is not None and (slot.connection.closed or idle > _TRUSTED_IDLE_SECONDS):
            try:
                slot.connection.execute("")
            except psycopg.OperationalError:
                self.close()

    def close(self) -> None:
        if self._slot.connection is not None:
            self._slot.connection.close()
            self._slot.connection = None
            self._slot.cursors.clear()


def scalar(db: Connection, query: str, parameters: Any = None) -> Any:
    """The first value of the first row, or None without a row."""
    row = db.execute(query, parameters).fetchone()
    return row[0] if row else None


def again_after_deadlock(transaction: Callable[_P, _R]) -> Callable[_P, _R]:
    """For a function that is one transaction. Postgres undoes a deadlock's loser whole."""

    @wraps(transaction)
    def twice(*arguments: _P.args, **options: _P.kwargs) -> _R:
        try:
            return transaction(*arguments, **options)
        except psycopg.errors.DeadlockDetected:
            return transaction(*arguments, **options)

    return twice


def lock_until_commit(db: Connection, name: str) -> None:
    """Wait for the transactions that hold the lock of this name. Stored functions share some."""
    db.execute("select pg_advisory_xact_lock(hashtext('postbox ' || %s))", [name])


def containing(text: str) -> str:
    """A pattern for LIKE that finds this text, wildcards and all."""
    return "%" + re.sub(r"[\\%_]", r"\\\g<0>", text) + "%"
