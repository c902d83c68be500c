from datetime import UTC, datetime

from psycopg.conninfo import make_conninfo

from chalicelib.core.database import Database


def test_dates_read_the_same_whatever_the_servers_style(server_url):
    german = make_conninfo(server_url, options="-c datestyle=German")
    with Database(german).connect() as db:
        row = db.execute("select '2027-01-02'::date::text, '2027-01-02'::timestamptz").fetchone()
    assert row == ("2027-01-02", datetime(2027, 1, 2, tzinfo=UTC))


def test_plans_are_not_compiled_whatever_the_servers_setting(server_url):
    with Database(make_conninfo(server_url, options="-c jit=on")).connect() as db:
        assert db.execute("show jit").fetchone() == ("off",)
