from chalicelib.core.database import delete_in_batches


def test_deleting_in_batches_spares_the_same_places_in_other_partitions(rt):
    rt.db.execute(
        "create table parts (n integer) partition by range (n);"
        " create table low partition of parts for values from (0) to (15000);"
        " create table high partition of parts default;"
        " insert into parts select generate_series(0, 29999)"
    )
    assert delete_in_batches(rt.db, "parts", "n < %s", [12_000]) == 12_000
    assert rt.db.execute("select min(n), count(*) from parts").fetchone() == (12_000, 18_000)
