"""CSV files that are too large for a reply. A worker writes them to storage."""

import io
import logging
from collections.abc import Callable, Iterator
from datetime import datetime, timedelta
from typing import Any, Literal
from uuid import UUID

from psycopg.types.json import Jsonb
from pydantic import Field

from chalicelib.access.viewers import Viewer, viewer_of
from chalicelib.actions.listing import Listing, Query
from chalicelib.core.database import lock_until_commit, scalar
from chalicelib.core.errors import PostboxError, Refusal, describe
from chalicelib.core.fields import Model
from chalicelib.core.rows import write_rows
from chalicelib.core.runtime import Runtime
from chalicelib.profiles.file_deletion import delete_files
from chalicelib.work.tasks import enqueue

log = logging.getLogger(__name__)

CSV = "text/csv; charset=utf-8"

_UNFINISHED_PER_TOKEN = 3
_STORED_ROWS_PER_TOKEN = 100_000_000  # About 8 GB. A script in a loop must not fill the disk.

# A worker has died if it is not done by the end of its last try.
_EXPORTS = """
    select *, created_at + %(kept)s as expires_at, case
        when withdrawn_at is not null then 'withdrawn' when error is not null then 'failed'
        when finished_at is not null then 'ready'
        when created_at < %(now)s - interval '1 hour' then 'failed' else 'preparing' end as state
    from exports where created_at > %(now)s - %(kept)s
"""

_FINISH = """
    update exports set finished_at = %s, row_count = %s, error = %s
    where id = %s and withdrawn_at is null
"""

# The arguments go too, since a search names whom it looks for.
_WITHDRAW = """
    update exports set withdrawn_at = %s, arguments = '{}' where withdrawn_at is null returning id
"""


class Export(Model):
    id: UUID
    state: Literal["preparing", "ready", "failed", "withdrawn"] = Field(
        description="An erasure withdraws every export that was asked for before it."
    )
    row_count: int | None
    error: str | None
    created_at: datetime
    expires_at: datetime = Field(description="Until then, `exports/{id}/file` has the CSV.")


def _own(viewer: Viewer) -> Query[Export]:
    kept = timedelta(hours=viewer.rt.settings.export_retention_hours)
    values = {"kept": kept, "now": viewer.rt.now()}
    return Query(Export, viewer.rt, _EXPORTS, "id", values).only(token_id=viewer.token_id)


def request(viewer: Viewer, listing: str, arguments: dict[str, Any]) -> Export:
    """`listing` is the list's declared name, which is also that of the file."""
    rt, preparing = viewer.rt, _own(viewer).only(state="preparing")
    with rt.db.transaction():
        lock_until_commit(rt.db, "exports")
        for same in preparing.only(listing=listing, arguments=Jsonb(arguments)).first(1):
            return same
        if preparing.count() >= _UNFINISHED_PER_TOKEN:
            message = "Three exports of this token are being prepared. Try again when one is ready."
            raise Refusal(429, "too_many_exports", message, retry_after=30)
        _require_room(viewer)
        export_id: UUID = scalar(
            rt.db,
            "insert into exports (token_id, listing, arguments, created_at)"
            " values (%s, %s, %s, %s) returning id",
            [viewer.token_id, listing, Jsonb(arguments), rt.now()],
        )
        enqueue(rt, "admin", "write_export", [{"export_id": str(export_id)}])
    return show_export(viewer, export_id)


def _require_room(viewer: Viewer) -> None:
    rows = sum(count for (count,) in _own(viewer).only(state="ready").pick(["row_count"]))
    if rows >= _STORED_ROWS_PER_TOKEN:
        message = f"This token's stored files hold {rows:,} rows. Try again when one has expired."
        raise Refusal(429, "too_many_exports", message, retry_after=3600)


def write(
    rt: Runtime, export_id: str, rows_of: Callable[[Viewer, str, dict[str, Any]], Listing[Any]]
) -> None:
    """Store the file. `rows_of` makes the listing again from what `request` was given."""
    unfinished = rt.db.execute(
        "select token_id, listing, arguments from exports"
        " where id = %s and finished_at is null and withdrawn_at is null"
        " and token_id is not null",
        [export_id],
    ).fetchone()
    if unfinished is None:
        return
    token_id, name, arguments = unfinished
    count, error = None, None
    try:
        listing = rows_of(viewer_of(rt, token_id), name, arguments)
        count = _store(rt, storage_key(export_id), listing, arguments["start"])
    except Exception as failure:
        log.exception("Export failed", extra={"fields": {"export": export_id}})
        error = describe(failure) if isinstance(failure, PostboxError) else "See the worker's log."
    with rt.db.transaction():
        finished = rt.db.execute(_FINISH, [rt.now(), count, error, export_id])
        if not finished.rowcount:  # It was withdrawn while the file was being written.
            delete_files(rt, [storage_key(export_id)])


def _store(rt: Runtime, key: str, listing: Listing[Any], start: str) -> int:
    """Return the number of rows. They go straight to the file, so memory stays the same."""
    count = 0

    def rows() -> Iterator[tuple[Any, ...]]:
        nonlocal count
        for batch in listing.batches(listing.fields):
            count += len(batch)
            yield from batch

    with rt.storage.writing(key, CSV) as file:
        text = io.TextIOWrapper(file, "utf-8", newline="")
        text.write(start)
        write_rows(text, "csv", listing.fields, rows())
        text.flush()
    return count


def show_export(viewer: Viewer, id: UUID) -> Export:
    """Show whether one of this token's large CSV files is ready"""
    return _own(viewer).only(id=id).one("export")


def name_of_ready_export(viewer: Viewer, id: UUID) -> str:
    state = show_export(viewer, id).state
    if state == "withdrawn":
        raise PostboxError("This export was withdrawn when a profile was erased. Export it again.")
    if state != "ready":
        raise PostboxError(f"This export is not ready: its state is {state}.")
    return str(scalar(viewer.rt.db, "select listing from exports where id = %s", [id]))


def withdraw_all(rt: Runtime) -> list[str]:
    """Call in an erasure's transaction. Return the keys of the files to delete."""
    # An export that is asked for meanwhile waits, and so cannot read what is being erased.
    lock_until_commit(rt.db, "exports")
    return [storage_key(export_id) for (export_id,) in rt.db.execute(_WITHDRAW, [rt.now()])]


def delete_expired(rt: Runtime, now: datetime) -> int:
    cutoff = now - timedelta(hours=rt.settings.export_retention_hours)
    with rt.db.transaction():
        expired = rt.db.execute("delete from exports where created_at < %s returning id", [cutoff])
        keys = [storage_key(export_id) for (export_id,) in expired]
        delete_files(rt, keys)
    return len(keys)


def storage_key(export_id: UUID | str) -> str:
    return f"exports/{export_id}.csv"
