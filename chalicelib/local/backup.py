"""Backs up and restores the embedded database, with Postgres's own programs."""

import os
import subprocess
import tempfile
from pathlib import Path

import psycopg

from chalicelib.core import schema
from chalicelib.core.console import Console
from chalicelib.core.database import scalar
from chalicelib.core.errors import PostboxError, UsageError
from chalicelib.core.settings import Settings
from chalicelib.local.postgres import EmbeddedPostgres
from chalicelib.local.postgres_programs import client_program

_OTHER_USERS = """
    select exists (select from pg_stat_activity
        where application_name = 'postbox' and datname = current_database())
"""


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
    postgres = _embedded(settings)
    if "schema_migrations" not in _run("pg_restore", "--list", os.fspath(file.absolute())):
        raise PostboxError(f"{file} is not a backup of Postbox.")
    if postgres.exists:
        console.confirm(f"Replace all data in {postgres.home}?", yes)
    with postgres.running(), psycopg.connect(postgres.url, autocommit=True) as db:
        if scalar(db, _OTHER_USERS):
            raise PostboxError("The database is in use. Stop `postbox serve` first.")
        replace_all(postgres.url, file)
        schema.migrate(db)
        db.execute("analyze")


def replace_all(url: str, file: Path) -> None:
    """One transaction, which commits only once the whole file has been read."""
    psql = [client_program("psql"), "-qX", "--set=ON_ERROR_STOP=1", f"--dbname={url}"]
    with subprocess.Popen(
        psql, bufsize=0, stdin=subprocess.PIPE, stdout=subprocess.DEVNULL
    ) as session:
        assert session.stdin is not None
        session.stdin.write(b"begin; set client_min_messages = error;")
        session.stdin.write(b"drop schema public cascade; create schema public;\n")
        _run("pg_restore", "--file=-", os.fspath(file.absolute()), into=session.stdin.fileno())
        session.stdin.write(b"\ncommit;\n")
    if session.returncode != 0:
        raise PostboxError("The backup could not be loaded. Nothing was changed.")


def _run(program: str, *arguments: str, into: int = subprocess.PIPE) -> str:
    command = [client_program(program), *arguments]
    done = subprocess.run(command, stdout=into, stderr=subprocess.PIPE, text=True, errors="replace")
    if done.returncode != 0:
        raise PostboxError(f"Nothing was changed. {done.stderr.strip()}")
    return done.stdout or ""
