import os
import stat

import psycopg
import pytest

from chalicelib.local.postgres import EmbeddedPostgres
from tests.support.processes import Installation

HISTORY = "url,date,followers_count\n" + "".join(
    f"instagram.com/user{n},2024-05-01,{n}\n" for n in range(3000)
)


@pytest.fixture(scope="module")
def backed_up(tmp_path_factory):
    folder = tmp_path_factory.mktemp("backup")
    installation = Installation(folder)
    installation.output("metrics:import", "-", input=HISTORY)
    installation.output("db:backup", folder / "good.dump")
    return installation, folder / "good.dump", installation.output("metrics:export")


def test_a_backup_is_private_and_restores_on_a_new_machine(backed_up, tmp_path):
    _, file, history = backed_up
    assert stat.S_IMODE(file.stat().st_mode) == 0o600
    new = Installation(tmp_path)
    assert "no database" in new.run("db:backup", tmp_path / "empty.dump").stderr
    new.output("db:restore", file)
    assert "no folder" in new.run("db:backup", tmp_path / "absent/new.dump").stderr
    assert new.output("metrics:export") == history


def test_only_a_whole_confirmed_backup_replaces_the_data(backed_up, tmp_path):
    installation, file, history = backed_up
    installation.output("metrics:import", "-", input=HISTORY.replace("05-01", "05-02"))
    newer = installation.output("metrics:export")
    (tmp_path / "cut").write_bytes(file.read_bytes()[:-3000])
    (tmp_path / "text").write_text("drop table users")
    assert "Not confirmed" in installation.run("db:restore", file).stderr
    for damaged in ("cut", "text"):
        done = installation.run("db:restore", "--yes", tmp_path / damaged)
        assert (done.returncode, "Nothing was changed" in done.stderr) == (1, True)
    with installation.serving("--no-schedule"):
        assert "in use" in installation.run("db:restore", "--yes", file).stderr
    assert installation.output("metrics:export") == newer != history
    installation.output("db:restore", "--yes", file)
    assert installation.output("metrics:export") == history


def test_the_shell_passes_on_arguments_input_and_status(backed_up):
    installation = backed_up[0]
    assert installation.output("db:shell", "-At", input="select count(*) from watchers") == "3000\n"
    assert installation.run("db:shell", "-c", "nonsense").returncode == 1


def test_a_backup_follows_a_link_and_replaces_no_pipe(backed_up, tmp_path):
    installation, link, pipe = backed_up[0], tmp_path / "link", tmp_path / "pipe"
    link.symlink_to("target")
    installation.output("db:backup", link)
    assert link.is_symlink() and (tmp_path / "target").read_bytes().startswith(b"PGDMP")
    os.mkfifo(pipe)
    assert [installation.run("db:backup", name).returncode for name in (pipe, "-")] == [2, 2]
    assert pipe.is_fifo()


def test_a_backup_that_cannot_be_migrated_leaves_the_old_data(backed_up, tmp_path):
    installation, file, _ = backed_up
    before = installation.output("metrics:export")
    other = Installation(tmp_path)
    with EmbeddedPostgres(other.home).running() as server, psycopg.connect(server.url) as db:
        db.execute("create table schema_migrations (name text); create table tasks ()")
        db.commit()
        other.output("db:backup", tmp_path / "odd.dump")
    done = installation.run("db:restore", "--yes", tmp_path / "odd.dump")
    assert done.returncode == 1 and "Nothing was changed. The backup could not be" in done.stderr
    assert installation.output("metrics:export") == before
    databases = "select datname from pg_database where not datistemplate"
    assert installation.output("db:shell", "-Atc", databases) == "postgres\n"
    # A restore that was killed leaves this behind.
    installation.output("db:shell", "-c", "create database restored")
    installation.output("db:restore", "--yes", file)
    assert installation.output("db:shell", "-Atc", databases) == "postgres\n"
