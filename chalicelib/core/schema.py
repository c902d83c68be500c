"""Brings a database up to date.

Tables change through the numbered files in migrations/. Stored functions and triggers live in a
.sql file beside their feature, and are installed together as the last step. Each step commits
with its record, under a transaction lock. So a kill leaves neither half a step nor a stale lock,
which the usual runners cannot promise, since they record a step apart from applying it.
"""

import hashlib
import re
from pathlib import Path

from chalicelib.core import definitions
from chalicelib.core.database import Connection, lock_until_commit, scalar
from chalicelib.core.errors import PostboxError
from chalicelib.core.sql_text import statements
from chalicelib.core.table_locks import with_tables_locked

_PACKAGE = Path(__file__).parent.parent
_FUNCTIONS = "functions"
_OLDEST_POSTGRES = 15


def _steps() -> dict[str, str]:
    """SQL by step name, in order. The last name carries a digest, so any change makes it new."""
    migrations = sorted(_PACKAGE.glob("core/migrations/*.sql"))
    steps = {path.stem: path.read_text("utf-8") for path in migrations}
    others = sorted(set(_PACKAGE.rglob("*.sql")) - set(migrations))
    functions = "\n".join(path.read_text("utf-8") for path in others)
    # A migration may take a function or a trigger away with its table, so the names count too.
    digest = hashlib.sha256(" ".join([*steps, functions]).encode()).hexdigest()[:12]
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
    applied = []
    while name := _apply_next(db):
        applied.append(name)
    return applied


def _apply_next(db: Connection) -> str | None:
    with db.transaction():
        lock_until_commit(db, "migrations")
        steps = pending(db)
        if not steps:
            return None
        name, text = next(iter(steps.items()))
        db.execute("create table if not exists schema_migrations (name text primary key)")
        if name.startswith(_FUNCTIONS):
            definitions.install(db, text)
            db.execute("delete from schema_migrations where name ^@ %s", [_FUNCTIONS])
        else:
            with_tables_locked(db, _tables_named_in(text), lambda: db.execute(text))
        db.execute("insert into schema_migrations values (%s)", [name])
    return name


def _tables_named_in(migration: str) -> set[str]:
    own = re.findall(r"create table (\w+)", " ".join(_steps().values()))
    return set(own) & set(re.findall(r"\w+", " ".join(statements(migration))))
