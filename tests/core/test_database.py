from datetime import UTC, datetime

from psycopg.conninfo import make_conninfo

from chalicelib.core.database import Database, delete_in_batches


def test_dates_read_the_same_whatever_the_servers_style(server_url):
    german = make_conninfo(server_url, options="-c datestyle=German")
    with Database(german).connect() as db:
        row = db.execute("select '2027-01-02'::date::text, '2027-01-02'::timestamptz").fetchone()
    assert row == ("2027-01-02", datetime(2027, 1, 2, tzinfo=UTC))


def test_deleting_in_batches_spares_the_same_places_in_other_partitions(rt):
    rt.db.execute(
        "create table parts (n integer) partition by range (n);"
        " create table low partition of parts for values from (0) to (15000);"
        " create table high partition of parts default;"
        " insert into parts select generate_series(0, 29999)"
    )
    assert delete_in_batches(rt.db, "parts", "n < %s", [12_000]) == 12_000
    assert rt.db.execute("select min(n), count(*) from parts").fetchone() == (12_000, 18_000)
