"""Helps a table's owner to remove what is from before a day, or in a dry run to count it."""

from datetime import date
from typing import NamedTuple

from psycopg.sql import SQL, Identifier

from chalicelib.core.database import scalar
from chalicelib.core.runtime import Runtime
from chalicelib.work.run import Run

_MONTHS_BEFORE = """
    select right(relid::text, 7), pg_relation_size(relid) from pg_partition_tree(%s::regclass)
    where isleaf and right(relid::text, 7) < %s
"""
_COUNT = SQL("select count(*) from {} where date < %s")


class Expiry(NamedTuple):
    """Two statements about the same rows. Both may use %(before)s and %(profiles)s."""

    counting: str
    removing: str

    def apply(self, rt: Runtime, before: date, profile_ids: list[int], dry_run: bool) -> int:
        values = {"before": before, "profiles": profile_ids}
        if dry_run:
            return int(scalar(rt.db, self.counting, values))
        return rt.db.execute(self.removing, values, prepare=False).rowcount


def expire_months(
    run: Run, counter: str, table: str, truncating: SQL, before: date, dry_run: bool
) -> None:
    """For a table with a partition a month. `truncating` empties the partition of a {month}.

    It may pause, and needs no cursor to go on.
    """
    db = run.rt.db

    def count(name: str) -> int:
        return int(scalar(db, _COUNT.format(Identifier(name)).as_string(), [before]))

    def note(deleted: int) -> None:
        run.counts[counter] += deleted
        if deleted:  # Pausing only after progress makes each call get further than the last.
            run.pause_if_out_of_time()

    if dry_run:
        run.counts[counter] += count(table)
        return
    for month, size in db.execute(_MONTHS_BEFORE, [table, f"{before:%Y_%m}"]).fetchall():
        rows = count(f"{table}_{month}")
        if size:  # Truncating frees the disk at once and, unlike dropping, locks no other table.
            db.execute(truncating.format(month=SQL(month)))
        note(rows)
    delete_day = SQL("delete from {} where date = %s").format(Identifier(table))
    for day in range(1, before.day):
        note(db.execute(delete_day, [before.replace(day=day)], prepare=False).rowcount)
