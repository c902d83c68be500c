"""Installs the stored functions, views and triggers of the features' .sql files.

The previous release is still calling functions meanwhile. So one that is no longer defined, or no
longer with the same arguments, is only retired, and the next upgrade drops it.
"""

import hashlib
import re
from contextlib import suppress
from dataclasses import dataclass, field

from psycopg import errors, sql

from chalicelib.core.database import Connection
from chalicelib.core.errors import PostboxError
from chalicelib.core.sql_text import statements
from chalicelib.core.table_locks import with_tables_locked

_FUNCTION = re.compile(r"create or replace function (\w+)")
_TRIGGER = re.compile(r"create (?:or replace |constraint )?trigger (\w+)\s.*?\bon\s+(\w+)", re.S)

# Replacing a function keeps its oid and changes its xmin.
_FUNCTIONS = """
    select oid, proname, oid::regprocedure::text, pg_proc.xmin::text,
        pronargs - pronargdefaults, pronargs, retired
    from pg_proc left join installed_functions on signature = oid::regprocedure::text
    where pronamespace = (select oid from pg_namespace where nspname = current_schema())
      and (proname = any(%s) or signature is not null)
"""

_TRIGGERS = """
    select name, table_name, digest from installed_triggers
    join pg_trigger on tgname = name and tgrelid = to_regclass(table_name)
"""


@dataclass(frozen=True)
class _Function:
    oid: int
    name: str
    signature: str
    version: str
    fewest_arguments: int
    most_arguments: int
    retired: bool | None = field(compare=False)  # None if Postbox has no record of it.

    def could_be_taken_for(self, other: "_Function") -> bool:
        return (
            self.name == other.name
            and self.fewest_arguments <= other.most_arguments
            and other.fewest_arguments <= self.most_arguments
        )


def install(db: Connection, text: str) -> None:
    """Call in a transaction. Only the table of a new, changed or removed trigger is locked."""
    functions, views, triggers = [], [], {}
    for statement in statements(text):
        if function := _FUNCTION.match(statement):
            functions.append((function[1], statement))
        elif trigger := _TRIGGER.match(statement):
            digest = hashlib.sha256(" ".join(statement.split()).encode()).hexdigest()
            triggers[trigger[1], trigger[2], digest] = statement
        elif statement.startswith("create or replace view "):
            views.append(statement)
        elif not statement.startswith("drop "):  # What has to be dropped is worked out here.
            raise PostboxError(f"This belongs in a migration: {statement.splitlines()[0]}")
    installed = set(db.execute(_TRIGGERS))
    outdated = installed - triggers.keys()
    missing = {key: statement for key, statement in triggers.items() if key not in installed}

    def change() -> None:
        for name, table, _ in outdated:
            drop = sql.SQL("drop trigger {} on {}")
            db.execute(drop.format(sql.Identifier(name), sql.Identifier(table)))
        _install_functions(db, functions)
        for statement in (*views, *missing.values()):
            db.execute(statement)
        db.execute("delete from installed_triggers")
        db.cursor().executemany("insert into installed_triggers values (%s, %s, %s)", triggers)

    with_tables_locked(db, {table for _, table, _ in (*outdated, *missing)}, change)


def _install_functions(db: Connection, definitions: list[tuple[str, str]]) -> None:
    def present() -> set[_Function]:
        names = [name for name, _ in definitions]
        return {_Function(*row) for row in db.execute(_FUNCTIONS, [names])}

    for function in present():
        if function.retired:
            # A view or trigger of the operator's may still need it.
            with suppress(errors.DependentObjectsStillExist), db.transaction():
                db.execute(sql.SQL("drop function {}").format(sql.SQL(function.signature)))

    # One file may use another's functions, so bodies are checked only when they are called.
    db.execute("set local check_function_bodies = off")
    before = present()
    old = {function.oid for function in before if function.retired is not None}
    for name, statement in definitions:
        try:
            with db.transaction():
                db.execute(statement)
        except errors.InvalidFunctionDefinition:
            # Postgres replaces no function whose result or parameter names have changed.
            for function in present() & before:
                if function.name == name and function.oid in old:
                    _move_aside(db, function)
            db.execute(statement)

    current = present() - before
    for function in present() & before:
        if function.oid in old and any(map(function.could_be_taken_for, current)):
            _move_aside(db, function)
    defined = {function.oid for function in current}
    db.execute("delete from installed_functions")
    db.execute(
        "insert into installed_functions select oid::regprocedure::text, oid <> all(%s::oid[])"
        " from pg_proc where oid = any(%s::oid[])",
        [list(defined), list(defined | old)],
    )


def _move_aside(db: Connection, function: _Function) -> None:
    """Free its name. Unlike dropping it, this lets the calls that are under way finish."""
    rename = sql.SQL("alter function {} rename to {}")
    name = sql.Identifier(f"retired_{function.oid}")
    db.execute(rename.format(sql.SQL(function.signature), name))
