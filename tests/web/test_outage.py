import psycopg
from psycopg.conninfo import conninfo_to_dict

from chalicelib.core import database
from tests.support.collector import Collector, add_jobs


def cut_connections(server, name):
    query = "select pg_terminate_backend(pid, 5000) from pg_stat_activity where datname = %s"
    server.execute(query, [name])


def test_an_outage_is_503_and_heals_by_itself(rt, server_url):
    add_jobs(rt, "a")
    collector = Collector(rt)
    job = collector.lease()
    name = conninfo_to_dict(rt.settings.database_url)["dbname"]
    with psycopg.connect(server_url, autocommit=True) as server:
        server.execute(f"alter database {name} allow_connections false")
        cut_connections(server, name)
        for reply in (collector.complete(job), collector.heartbeat()):
            assert reply.refusal == (503, "database_unavailable")
            assert reply.headers["Retry-After"] == "5"
        server.execute(f"alter database {name} allow_connections true")
    assert collector.complete(job).status == 200


def test_a_connection_that_died_while_idle_is_replaced_unnoticed(rt, server_url, monkeypatch):
    monkeypatch.setattr(database, "_TRUSTED_IDLE_SECONDS", 0)
    collector = Collector(rt)
    with psycopg.connect(server_url, autocommit=True) as server:
        cut_connections(server, rt.db.info.dbname)
    assert collector.heartbeat().status == 200


def test_after_a_failover_the_read_only_connection_is_given_up(rt):
    collector = Collector(rt)
    rt.db.execute("set default_transaction_read_only = on")
    assert [collector.heartbeat().status for _ in range(2)] == [503, 200]
