"""Exports profiles and readings in short batches: a long snapshot would slow the job queue."""

from collections.abc import Callable, Iterator
from typing import Any

from chalicelib.core.database import scalar
from chalicelib.core.rows import write_rows
from chalicelib.core.runtime import Runtime
from chalicelib.profiles.columns import COUNTS, PROFILE_URL
from chalicelib.work.run import Run

PROFILE_COLUMNS = ("id", "platform", "handle", "external_id", "title", *COUNTS)
READING_COLUMNS = ("url", "date", *COUNTS)
BATCH_SIZE = 10_000

_PROFILES = f"""
    select {", ".join(PROFILE_COLUMNS)} from social_profiles profile
    left join lateral (
        select {", ".join(COUNTS)} from social_profile_daily_metrics
        where social_profile_id = profile.id order by date desc limit 1) newest on true
    where id > %s order by id limit %s
"""

_READINGS = f"""
    select social_profile_id, date::text, {", ".join(COUNTS)} from social_profile_daily_metrics r
    where (social_profile_id, date) > (%s, %s::date) order by social_profile_id, r.date limit %s
"""

_URLS = f"select id, {PROFILE_URL} from social_profiles where id = any(%s)"

Batch = list[tuple[Any, ...]]


def profile_batches(rt: Runtime) -> Iterator[Batch]:
    after = 0
    while batch := rt.db.execute(_PROFILES, [after, BATCH_SIZE], prepare=False).fetchall():
        yield batch
        after = batch[-1][0]


def reading_batches(rt: Runtime) -> Iterator[Batch]:
    after: tuple[Any, ...] = (0, "-infinity")
    while batch := rt.db.execute(_READINGS, [*after, BATCH_SIZE], prepare=False).fetchall():
        urls: dict[int, str] = dict(rt.db.execute(_URLS, [list({row[0] for row in batch})]))
        yield [(urls[row[0]], *row[1:]) for row in batch if row[0] in urls]
        after = batch[-1][:2]


def export_profiles(run: Run, format: str) -> None:
    export_batches(run, format, PROFILE_COLUMNS, profile_batches, "social_profiles")


def export_readings(run: Run, format: str) -> None:
    export_batches(run, format, READING_COLUMNS, reading_batches, "social_profile_daily_metrics")


def export_batches(
    run: Run,
    format: str,
    columns: tuple[str, ...],
    batches: Callable[[Runtime], Iterator[Batch]],
    table: str,
) -> None:
    estimate = scalar(run.rt.db, "select reltuples from pg_class where oid = %s::regclass", [table])

    def rows(advance: Callable[[int], None]) -> Iterator[tuple[Any, ...]]:
        for batch in batches(run.rt):
            yield from batch
            run.counts["rows"] += len(batch)
            advance(len(batch))

    if run.console.out.isatty():  # A bar would be drawn over the rows.
        write_rows(run.console.out, format, columns, rows(lambda steps: None))
        return
    with run.console.progress("Exporting", int(estimate) if estimate > 0 else None) as advance:
        write_rows(run.console.out, format, columns, rows(advance))
