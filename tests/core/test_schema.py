import multiprocessing
import os
import signal
from concurrent.futures import ThreadPoolExecutor

import psycopg
import pytest

from chalicelib.core import schema, table_locks
from chalicelib.core.database import scalar
from chalicelib.core.errors import PostboxError
from tests.schema_page import schema_page
from tests.support.processes import eventually


def test_racing_migrations_apply_each_step_once(new_database):
    url = new_database("template0")

    def migrate(_):
        with psycopg.connect(url, autocommit=True) as db:
            return schema.migrate(db)

    with ThreadPoolExecutor(3) as pool:
        applied = [name for names in pool.map(migrate, range(3)) for name in names]
    assert sorted(applied) == list(schema._steps())


def add_migration(release, name, text):
    (release / f"core/migrations/{name}.sql").write_text(text)


def test_a_failing_step_leaves_nothing_of_itself_and_the_next_run_goes_on(rt, release):
    add_migration(release, "9998_good", "create table good ()")
    add_migration(release, "9999_bad", "create table bad (); select 1 / 0")
    with pytest.raises(psycopg.errors.DivisionByZero):
        schema.migrate(rt.db)
    tables = "select to_regclass('good')::text, to_regclass('bad')::text"
    assert rt.db.execute(tables).fetchone() == ("good", None)
    add_migration(release, "9999_bad", "create table bad ()")
    assert schema.migrate(rt.db)[:-1] == ["9999_bad"]


def test_one_upgrade_adds_an_enum_value_and_uses_it(rt, release):
    add_migration(release, "9998_add", "alter type alert_level add value 'extra'")
    add_migration(release, "9999_use", "create table extra as select 'extra'::alert_level")
    schema.migrate(rt.db)
    assert scalar(rt.db, "select * from extra") == "extra"


def migrate_until_killed(url, statements):
    class FatalCursor(psycopg.Cursor):
        def execute(self, *arguments, **options):
            nonlocal statements
            super().execute(*arguments, **options)
            statements -= 1
            if statements == 0:
                os.kill(os.getpid(), signal.SIGKILL)
            return self

    schema.migrate(psycopg.connect(url, autocommit=True, cursor_factory=FatalCursor))


def test_runs_that_are_killed_ever_later_end_in_the_whole_schema(rt, new_database):
    url, processes = new_database("template0"), multiprocessing.get_context("forkserver")
    processes.set_forkserver_preload([__name__])
    states = set()
    with psycopg.connect(url, autocommit=True) as db:
        for statements in range(1, 1000):
            run = processes.Process(target=migrate_until_killed, args=(url, statements))
            run.start(), run.join()
            if run.exitcode != -signal.SIGKILL:
                break
            states.add(len(schema.pending(db)))
        assert run.exitcode == 0 and len(states) > 5
        assert schema_page(db) == schema_page(rt.db)
        for table in ("schema_migrations", "installed_functions", "installed_triggers"):
            assert set(db.execute(f"table {table}")) == set(rt.db.execute(f"table {table}"))


def migrate_release(url, release):
    schema._PACKAGE = release
    schema.migrate(psycopg.connect(url, autocommit=True))


def test_a_step_that_is_killed_in_mid_statement_is_applied_once(rt, release):
    slow = "insert into deleted_tokens values (random()); select pg_advisory_xact_lock(1)"
    add_migration(release, "9999_slow", slow)
    rt.db.execute("select pg_advisory_lock(1)")
    run = multiprocessing.get_context("spawn").Process(
        target=migrate_release, args=(rt.settings.database_url, release)
    )
    run.start()
    eventually(lambda: scalar(rt.db, "select count(*) from pg_locks where not granted"))
    run.kill(), run.join()
    rt.db.execute("select pg_advisory_unlock(1)")
    assert schema.migrate(rt.db)[0] == "9999_slow"
    assert scalar(rt.db, "select count(*) from deleted_tokens") == 1


def test_changed_functions_are_installed_again_and_commands_ask_for_it(rt, command):
    rt.db.execute("update schema_migrations set name = 'functions_old' where name ^@ 'functions'")
    with pytest.raises(PostboxError, match="db:migrate"):
        command("tokens:list")
    assert command("db:migrate").counts == {"applied": 1}
    assert command("db:migrate").out == "Already up to date.\n"


def test_an_older_release_leaves_a_newer_ones_functions_alone(rt):
    rt.db.execute("update schema_migrations set name = 'functions_new' where name ^@ 'functions'")
    rt.db.execute("insert into schema_migrations values ('9999_future')")
    assert schema.migrate(rt.db) == []


def test_a_user_who_may_not_create_tables_is_told_so(new_database):
    with psycopg.connect(new_database("template0"), autocommit=True) as db:
        db.execute("set role pg_monitor")
        with pytest.raises(PostboxError, match="may not create tables"):
            schema.migrate(db)


def test_a_migration_yields_to_work_that_locks_in_another_order(rt, monkeypatch):
    change = "alter table social_profiles add extra text; alter table collector_jobs add extra text"
    steps = schema._steps() | {"9999_extra": change}
    monkeypatch.setattr(schema, "_steps", lambda: steps)
    with ThreadPoolExecutor(1) as pool, rt.database.connect() as other:
        with rt.db.transaction():
            rt.db.execute("update collector_jobs set priority = 1")
            migration = pool.submit(schema.migrate, other)
            waits = "select count(*) from pg_locks where pid = %s and not granted"
            eventually(lambda: scalar(rt.db, waits, [other.info.backend_pid]))
            rt.db.execute("update social_profiles set title = ''")
        assert migration.result() == ["9999_extra"]


def test_a_migration_waits_only_for_its_own_tables_and_says_why(rt, release, monkeypatch):
    monkeypatch.setattr(table_locks, "_SECONDS_TO_GET_LOCKS", 0)
    add_migration(release, "9998_free", "alter table alerts add extra text -- Not youtube_videos.")
    add_migration(release, "9999_held", "alter table youtube_videos add extra text")
    with rt.database.connect() as backup:
        backup.execute("begin; select from youtube_videos, personal_access_tokens")
        with pytest.raises(PostboxError, match="long transaction"):
            schema.migrate(rt.db)
    assert list(schema.pending(rt.db))[:-1] == ["9999_held"]
