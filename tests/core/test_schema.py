from concurrent.futures import ThreadPoolExecutor

import psycopg
import pytest

from chalicelib.core import schema
from chalicelib.core.database import scalar
from chalicelib.core.errors import PostboxError
from tests.support.processes import eventually


def test_racing_migrations_apply_each_step_once(new_database):
    url = new_database("template0")

    def migrate(_):
        with psycopg.connect(url, autocommit=True) as db:
            return schema.migrate(db)

    with ThreadPoolExecutor(3) as pool:
        assert sorted(map(bool, pool.map(migrate, range(3)))) == [False, False, True]


def test_a_failing_step_leaves_the_database_as_it_was(rt, monkeypatch):
    steps = schema._steps() | {"9998_good": "create table extra ()", "9999_bad": "nonsense"}
    monkeypatch.setattr(schema, "_steps", lambda: steps)
    with pytest.raises(psycopg.errors.SyntaxError):
        schema.migrate(rt.db)
    assert scalar(rt.db, "select to_regclass('extra')") is None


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


def test_a_migration_that_never_gets_its_turn_says_why(rt, monkeypatch):
    monkeypatch.setattr(schema, "_SECONDS_TO_GET_LOCKS", 0)
    rt.db.execute("delete from schema_migrations where name ^@ 'functions'")
    with rt.database.connect() as backup:
        backup.execute("begin; select from youtube_videos")
        with pytest.raises(PostboxError, match="long transaction"):
            schema.migrate(rt.db)
