"""Real Postgres, cloned from a migrated template for each test. Nothing leaves this machine."""

import io
import itertools
import os
import tempfile
from dataclasses import dataclass
from pathlib import Path

import hypothesis
import psycopg
import pytest
from psycopg.conninfo import make_conninfo

from chalicelib.commands.runner import run_command
from chalicelib.commands.table import COMMANDS
from chalicelib.core import schema
from chalicelib.core.console import Console
from chalicelib.core.runtime import Runtime
from chalicelib.core.settings import Settings
from chalicelib.local.postgres import EmbeddedPostgres
from tests.support.clock import FakeClock
from tests.support.isolation import isolate_environment

pytest_plugins = ["tests.support.chromium", "tests.support.youtube", "tests.support.instagram"]

isolate_environment()
hypothesis.settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
hypothesis.settings.load_profile("seeded")

_database_numbers = itertools.count()


@pytest.fixture(scope="session")
def server_url():
    with tempfile.TemporaryDirectory() as home, EmbeddedPostgres(Path(home)).running() as server:
        with psycopg.connect(server.url, autocommit=True) as db:
            # Far from UTC, to catch SQL that leans on the server's zone.
            db.execute("alter system set timezone = 'Pacific/Kiritimati'")
            db.execute("alter system set fsync = off")
            db.execute("select pg_reload_conf()")
            db.execute("create database migrated")
        with psycopg.connect(server.url, dbname="migrated", autocommit=True) as db:
            schema.migrate(db)
        yield server.url


@pytest.fixture
def new_database(server_url):
    """A function that makes a database (migrated, or `template0` for empty) and returns its URL."""
    names = []
    with psycopg.connect(server_url, autocommit=True) as server:

        def create(template="migrated"):
            names.append(f"test_{os.getpid()}_{next(_database_numbers)}")
            server.execute(f"create database {names[-1]} template {template}")
            return make_conninfo(server_url, dbname=names[-1])

        yield create
        for name in names:
            server.execute(f"drop database {name} with (force)")


@pytest.fixture
def clock():
    return FakeClock()


@pytest.fixture
def rt(new_database, clock, tmp_path):
    """A runtime on a fresh database. Change a setting by assigning to `rt.settings`' fields."""
    runtime = Runtime(Settings(database_url=new_database(), postbox_home=tmp_path), clock)
    yield runtime
    runtime.database.close()


@dataclass
class Output:
    out: str
    err: str
    counts: dict


@pytest.fixture
def command(rt):
    """Run a command of the table: `command("tokens:list", format="json").out`."""

    def call(command_name, /, deadline=None, **options):
        console = Console(io.StringIO(newline=""), io.StringIO())
        run = run_command(rt, COMMANDS[command_name], options, console, deadline)
        return Output(console.out.getvalue(), console.err.getvalue(), dict(run.counts))

    return call
