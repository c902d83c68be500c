from datetime import timedelta

from psycopg import sql

from chalicelib.work.clock_jumps import time_for_deleting
from chalicelib.work.run import Run

_BATCH_SIZE = 10_000


def delete_older_than(run: Run, table: str, column: str, days: int) -> None:
    """Delete in short transactions; a long one would hold back vacuum on the job queue.

    Only the package that owns the table may call this, and it spells the name out.
    """
    cutoff = time_for_deleting(run) - timedelta(days=days)
    # A ctid finds the row at once, but repeats across a table's partitions.
    query = sql.SQL("""
        with doomed as materialized (
            select tableoid as part, ctid as place from {table} where {column} < %s limit {size})
        delete from {table} where ctid = any(array(select place from doomed))
            and (tableoid, ctid) in (select part, place from doomed)
    """).format(table=sql.Identifier(table), column=sql.Identifier(column), size=_BATCH_SIZE)
    while True:
        run.pause_if_out_of_time()
        deleted = run.rt.db.execute(query, [cutoff]).rowcount
        run.counts[table] += deleted
        if deleted < _BATCH_SIZE:
            return
