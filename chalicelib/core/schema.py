"""Brings a database up to date.

Tables change through the numbered files in migrations/. Stored functions live in a .sql file
beside their feature and are installed again whenever one changes. Everything commits in one
transaction under a transaction lock, so a kill leaves neither half a schema nor a stale lock;
the usual runners record a step apart from applying it and cannot promise that.
"""

import hashlib
import time
from contextlib import suppress
from pathlib import Path

import psycopg

from chalicelib.core.database import Connection, lock_until_commit, scalar
from chalicelib.core.errors import PostboxError

_PACKAGE = Path(__file__).parent.parent
_FUNCTIONS = "functions"
_OLDEST_POSTGRES = 15
_SECONDS_TO_GET_LOCKS = 600

# Tokens first: every request begins with them, so that holding them lets the others drain.
_OWN_TABLES = """
    select string_agg(quote_ident(tablename), ', ' order by tablename <> 'personal_access_tokens')
    from pg_tables
    where schemaname = current_schema() and strpos(%s, 'create table ' || tablename || ' ') > 0
"""


def _steps() -> dict[str, str]:
    """SQL by step name, in order. The functions' name carries their digest."""
    migrations = sorted(_PACKAGE.glob("core/migrations/*.sql"))
    steps = {path.stem: path.read_text("utf-8") for path in migrations}
    others = sorted(set(_PACKAGE.rglob("*.sql")) - set(migrations))
    # One file may use another's functions, so bodies are checked only when they are called.
    unchecked = "set local check_function_bodies = off;"
    functions = "\n".join([unchecked, *(path.read_text("utf-8") for path in others)])
    digest = hashlib.sha256(functions.encode()).hexdigest()[:12]
    return steps | {f"{_FUNCTIONS}_{digest}": functions}


def pending(db: Connection) -> dict[str, str]:
    steps = _steps()
    if scalar(db, "select to_regclass('schema_migrations')") is None:
        return steps
    applied = {name for (name,) in db.execute("select name from schema_migrations")}
    if any(name not in steps and not name.startswith(_FUNCTIONS) for name in applied):
        # A newer release has been here. Its functions serve this one too, and must stay.
        steps = {name: sql for name, sql in steps.items() if not name.startswith(_FUNCTIONS)}
    return {name: sql for name, sql in steps.items() if name not in applied}


def migrate(db: Connection) -> list[str]:
    """Apply what is pending and return the steps' names."""
    if db.info.server_version < _OLDEST_POSTGRES * 10_000:
        raise PostboxError(f"Postbox needs Postgres {_OLDEST_POSTGRES} or newer.")
    if db.info.parameter_status("server_encoding") != "UTF8":
        raise PostboxError("Postbox needs a database created with ENCODING 'UTF8'.")
    if not scalar(db, "select has_schema_privilege(current_schema(), 'create')"):
        raise PostboxError(
            f"The user {db.info.user} may not create tables in the database {db.info.dbname}."
            " Make it the owner, or grant it CREATE on the schema public."
        )
    with db.transaction():
        lock_until_commit(db, "migrations")
        if steps := pending(db):
            _lock_tables(db)
        db.execute("create table if not exists schema_migrations (name text primary key)")
        for name, sql in steps.items():
            db.execute(sql)
            if name.startswith(_FUNCTIONS):
                db.execute("delete from schema_migrations where name ^@ %s", [_FUNCTIONS])
            db.execute("insert into schema_migrations values (%s)", [name])
    return list(steps)


def _lock_tables(db: Connection) -> None:
    """All at once or none: taken step by step, they would deadlock with the release that runs."""
    tables = scalar(db, _OWN_TABLES, [" ".join(_steps().values())])
    deadline = time.monotonic() + _SECONDS_TO_GET_LOCKS
    while tables:
        # Postgres looks for a deadlock after a second, so it is never the other side that yields.
        with suppress(psycopg.errors.QueryCanceled), db.transaction():
            db.execute("set local statement_timeout = '500ms'")
            db.execute(f"lock table {tables}")
            db.execute("set local statement_timeout = 0")
            return
        if time.monotonic() > deadline:
            raise PostboxError(
                "A long transaction, such as a backup, holds the tables. Nothing was changed."
                " Migrate again when it has ended."
            )
        time.sleep(0.5)
