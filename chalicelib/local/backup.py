"""Backs up and restores the embedded database, with Postgres's own programs."""

import os
import subprocess
import tempfile
from pathlib import Path

import psycopg
from psycopg.conninfo import make_conninfo

from chalicelib.core import schema
from chalicelib.core.console import Console
from chalicelib.core.database import Connection, scalar
from chalicelib.core.errors import PostboxError, UsageError
from chalicelib.core.settings import Settings
from chalicelib.local.postgres import EmbeddedPostgres
from chalicelib.local.postgres_programs import client_program

_OTHER_USERS = """
    select exists (select from pg_stat_activity
        where application_name = 'postbox' and datname = 'postgres')
"""
_ONLY_RESTORE = "select pg_try_advisory_lock(hashtext('postbox restore'))"
_IN_USE = "Nothing was changed. The database is in use: stop `postbox serve` and other commands."


def _embedded(settings: Settings) -> EmbeddedPostgres:
    if settings.database_url is not None:
        raise UsageError("This is for the embedded database. With DATABASE_URL, use pg_dump.")
    return EmbeddedPostgres(settings.postbox_home)


def back_up(settings: Settings, file: Path) -> None:
    postgres = _embedded(settings)
    if not postgres.exists:
        raise PostboxError(f"There is no database in {postgres.home}. Check POSTBOX_HOME.")
    if str(file) == "-" or (file.exists() and not file.is_file()):
        raise UsageError(f"{file} is not a regular file. Back up to one, and pass that on.")
    file = file.resolve()  # The rename would replace a link, and leave its target stale.
    if not file.parent.is_dir():
        raise PostboxError(f"There is no folder {file.parent}.")
    # Written aside and renamed, so that a failure never costs the previous backup.
    with postgres.running(), tempfile.TemporaryDirectory(dir=file.parent) as scratch:
        draft = Path(scratch) / "draft"
        draft.touch(0o600)
        _run("pg_dump", "--format=custom", f"--file={draft}", f"--dbname={postgres.url}")
        draft.replace(file)


def restore(settings: Settings, file: Path, console: Console, yes: bool) -> None:
    """The backup is loaded and migrated beside the old data, and only then takes its place."""
    postgres = _embedded(settings)
    if "schema_migrations" not in _run("pg_restore", "--list", os.fspath(file.absolute())):
        raise PostboxError(f"{file} is not a backup of Postbox.")
    if postgres.exists:
        console.confirm(f"Replace all data in {postgres.home}?", yes)
    # A database cannot be renamed by a session that is connected to it.
    with (
        postgres.running(),
        psycopg.connect(postgres.url, dbname="template1", autocommit=True) as server,
    ):
        if scalar(server, _OTHER_USERS) or not scalar(server, _ONLY_RESTORE):
            raise PostboxError(_IN_USE)
        _drop_leftovers(server)
        try:
            server.execute("create database restored template template0")
            _fill(make_conninfo(postgres.url, dbname="restored"), file)
            with server.transaction():
                server.execute("alter database postgres rename to replaced")
                server.execute("alter database restored rename to postgres")
        except psycopg.errors.ObjectInUse:
            raise PostboxError(_IN_USE) from None
        finally:
            _drop_leftovers(server)


def _drop_leftovers(server: Connection) -> None:
    server.execute("drop database if exists restored with (force)")
    server.execute("drop database if exists replaced with (force)")


def _fill(url: str, file: Path) -> None:
    load(url, file)
    try:
        with psycopg.connect(url, autocommit=True) as db:
            schema.migrate(db)
            db.execute("analyze")
    except (psycopg.Error, PostboxError) as error:
        problem = f"The backup could not be brought up to date: {error}"
        raise PostboxError(f"Nothing was changed. {problem}") from None


def load(url: str, file: Path) -> None:
    """Load a backup into an empty database."""
    _run("pg_restore", "--single-transaction", f"--dbname={url}", os.fspath(file.absolute()))


def _run(program: str, *arguments: str) -> str:
    command = [client_program(program), *arguments]
    done = subprocess.run(command, capture_output=True, text=True, errors="replace")
    if done.returncode != 0:
        raise PostboxError(f"Nothing was changed. {done.stderr.strip()}")
    return done.stdout
