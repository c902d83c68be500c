"""Upgrades that change stored functions and triggers."""

import threading
from concurrent.futures import ThreadPoolExecutor

import psycopg
import pytest

from chalicelib.core import schema, table_locks
from chalicelib.core.database import scalar
from chalicelib.core.errors import PostboxError
from tests.support.collector import Collector, add_jobs
from tests.support.processes import eventually


def function(head, body):
    return f"create or replace function {head} language sql as $$ {body} $$;"


def trigger(event, name):
    return f"""
        create or replace function note() returns trigger language plpgsql as $$
        begin insert into deleted_tokens values ('{name}'); return null; end $$;
        create constraint trigger noted after {event} on users
            deferrable initially deferred for each row execute function note();"""


@pytest.fixture
def upgrade(rt, release):
    def to(*definitions):
        (release / "extra.sql").write_text("\n".join(definitions))
        with rt.database.connect() as db:
            assert len(schema.migrate(db)) == 1

    return to


def extras(rt):
    query = "select count(*) from pg_proc where proname = 'extra' or proname ^@ 'retired_'"
    return scalar(rt.db, query)


def test_changed_functions_wait_for_no_table(rt, upgrade, monkeypatch):
    upgrade(function("extra(p users) returns text", "select p.name"), trigger("insert", "old"))
    monkeypatch.setattr(table_locks, "_SECONDS_TO_GET_LOCKS", 0)
    tables = "select string_agg(tablename, ', ') from pg_tables where schemaname = 'public'"
    own = " and tablename !~ '^(installed_|schema_migrations)'"
    with rt.db.transaction():
        rt.db.execute(f"lock {scalar(rt.db, tables + own)}")
        upgrade(
            function("extra(p users) returns setof users", "select p"), trigger("insert", "new")
        )
    rt.db.execute("insert into users (name) values ('a')")
    assert scalar(rt.db, "select (extra(u)).name from users u where name = 'a'") == "a"
    assert scalar(rt.db, "select token from deleted_tokens") == "new"


def test_a_prepared_statement_gets_over_a_new_return_type(rt, upgrade):
    upgrade(function("extra() returns integer", "select 1"))
    assert [rt.database.fetch("select * from extra()", {}) for _ in range(9)] == [(1,)] * 9
    upgrade(function("extra() returns table (a integer, b text)", "select 1, 'b'"))
    assert rt.database.fetch("select * from extra()", {}) == (1, "b")


def test_a_call_that_is_under_way_outlives_a_new_return_type(rt, upgrade):
    upgrade(function("extra(n integer) returns integer", "select 0; select n"))
    slow = "select extra(n) from generate_series(1, 2) n where pg_advisory_lock(n) is not null"
    with ThreadPoolExecutor(1) as pool, rt.database.connect() as request:
        rt.db.execute("select pg_advisory_lock(1)")
        call = pool.submit(lambda: request.execute(slow).fetchall())
        eventually(lambda: scalar(rt.db, "select count(*) from pg_locks where not granted"))
        upgrade(function("extra(n integer) returns text", "select 'new'"))
        rt.db.execute("select pg_advisory_unlock(1)")
        assert call.result() == [(1,), (2,)]
    assert scalar(rt.db, "select extra(1)") == "new"


@pytest.mark.parametrize("successor", ["other()", "extra(a integer, b integer)"])
def test_what_the_running_release_calls_stays_until_the_next_upgrade(rt, upgrade, successor):
    upgrade(function("extra(a integer) returns text", "select 'old'"))
    upgrade(function(f"{successor} returns text", "select 'new'"))
    assert scalar(rt.db, "select extra(1)") == "old"
    upgrade(function(f"{successor} returns text", "select 'newer'"))
    assert scalar(rt.db, "select to_regprocedure('extra(integer)')") is None


@pytest.mark.parametrize("arguments", ["a integer, b integer default 0", "a bigint", "b integer"])
def test_an_old_function_never_answers_for_its_successor(rt, upgrade, arguments):
    upgrade(function("extra(a integer) returns text", "select 'old'"))
    upgrade(function(f"extra({arguments}) returns text", "select 'new'"))
    assert scalar(rt.db, "select extra(1)") == "new"
    upgrade(function(f"extra({arguments}) returns text", "select 'newer'"))
    assert extras(rt) == 1


def test_the_operators_functions_and_views_survive(rt, upgrade):
    upgrade(function("extra() returns integer", "select 1"))
    rt.db.execute(function("is_visible(a text) returns integer", "select 2"))
    rt.db.execute("create view own as select extra(), is_visible('a'::text)")
    upgrade(), upgrade("-- A later release.")
    assert rt.db.execute("select *, is_visible('a'::text) from own").fetchone() == (1, 2, 2)


def test_a_view_follows_its_function(rt, upgrade):
    view = "create or replace view extras as select extra()::text;"
    upgrade(view, function("extra() returns integer", "select 1"))
    upgrade(view, function("extra() returns bigint", "select 2"))
    assert scalar(rt.db, "select * from extras") == "2"


def test_a_trigger_is_changed_and_removed_at_once(rt, upgrade):
    def fired(statement):
        rt.db.execute(statement)
        return scalar(rt.db, "delete from deleted_tokens returning token")

    upgrade(trigger("insert", "inserted"))
    assert fired("insert into users (name) values ('a')") == "inserted"
    upgrade(trigger("delete", "deleted"))
    assert fired("insert into users (name) values ('b')") is None
    assert fired("delete from users where name = 'a'") == "deleted"
    upgrade()
    assert fired("delete from users where name = 'b'") is None


@pytest.mark.parametrize(
    ("mistake", "error"),
    [
        ("create table extra ();", PostboxError),
        (function("other() returns anyelement", "select 1"), psycopg.ProgrammingError),
    ],
)
def test_a_mistake_in_one_definition_installs_none(rt, upgrade, mistake, error):
    with pytest.raises(error):
        upgrade(function("extra() returns integer", "select 1"), mistake)
    assert extras(rt) == 0


def test_collectors_lose_no_request_to_an_upgrade(rt, release):
    add_jobs(rt, *(f"user{n}" for n in range(5000)))
    upgraded, results = threading.Event(), []

    def collect(name):
        collector = Collector(rt, name)
        while not upgraded.is_set() and (job := collector.lease()):
            results.append(collector.complete(job).status)
        rt.database.close()

    (release / "core/migrations/9999_extra.sql").write_text(
        "alter table social_profiles add extra text; alter table collector_jobs add extra text"
    )
    with ThreadPoolExecutor(3) as pool:
        rt.settings.collector_rate_limit_per_minute = 1_000_000
        fleet = [pool.submit(collect, name) for name in "abc"]
        try:
            eventually(lambda: len(results) > 30)
            schema.migrate(rt.db)
            before = len(results)
            eventually(lambda: len(results) > before + 30)
        finally:
            upgraded.set()
        for collector in fleet:
            collector.result()
    assert set(results) == {200}
