from datetime import timedelta

from chalicelib.work.run import Run

_BATCH_SIZE = 10_000


def delete_older_than(run: Run, table: str, column: str, days: int) -> None:
    """Delete in short transactions; a long one would hold back vacuum on the job queue."""
    cutoff = run.rt.now() - timedelta(days=days)
    # A ctid finds the row at once, but repeats across a table's partitions.
    query = f"""
        with doomed as materialized (
            select tableoid as part, ctid as place from {table} where {column} < %s
            limit {_BATCH_SIZE})
        delete from {table} where ctid = any(array(select place from doomed))
            and (tableoid, ctid) in (select part, place from doomed)"""
    while True:
        deleted = run.rt.db.execute(query, [cutoff]).rowcount
        run.counts[table] += deleted
        if deleted < _BATCH_SIZE:
            return
        run.pause_if_out_of_time()
