from chalicelib.work.retention import delete_older_than
from chalicelib.work.run import Run


def test_deleting_in_batches_spares_the_same_places_in_other_partitions(rt):
    rt.db.execute(
        "create table parts (n integer, at timestamptz) partition by range (n);"
        " create table low partition of parts for values from (0) to (15000);"
        " create table high partition of parts default;"
        " insert into parts select n, case when n < 12000 then timestamptz '2020-01-01' end"
        " from generate_series(0, 29999) n"
    )
    run = Run(rt, console=None)
    delete_older_than(run, "parts", "at", days=1)
    assert run.counts == {"parts": 12_000}
    assert rt.db.execute("select min(n), count(*) from parts").fetchone() == (12_000, 18_000)
