"""Lists as CSV: in the reply if they fit, otherwise written to storage by a worker."""

import io
import logging
import tempfile
import time
from collections.abc import Iterable, Iterator
from datetime import datetime, timedelta
from typing import Any, Literal
from uuid import UUID

from chalice.app import Response
from psycopg.types.json import Jsonb
from pydantic import Field

from chalicelib.access.viewers import Viewer, viewer_of
from chalicelib.commands.dispatch import send_new
from chalicelib.commands.requested import QUEUE
from chalicelib.core.database import lock_until_commit, scalar
from chalicelib.core.errors import PostboxError, Refusal, describe
from chalicelib.core.fields import Model
from chalicelib.core.rows import write_rows
from chalicelib.core.runtime import Runtime
from chalicelib.web.operations.calling import Operation, operation
from chalicelib.web.operations.listing import Query
from chalicelib.work.tasks import enqueue

log = logging.getLogger(__name__)

_CSV = "text/csv; charset=utf-8"
_INLINE_BYTES = 4_000_000  # Of Lambda's 6 MB.
_INLINE_SECONDS = 10
_UNFINISHED_PER_TOKEN = 3
_STORED_ROWS_PER_TOKEN = 100_000_000  # About 8 GB. A script in a loop must not fill the disk.

# A worker has died if it is not done by the end of its last try.
_EXPORTS = """(
    select *, created_at + %(kept)s as expires_at, case when error is not null then 'failed'
        when finished_at is not null then 'ready'
        when created_at < %(now)s - interval '1 hour' then 'failed' else 'preparing' end as state
    from exports where created_at > %(now)s - %(kept)s)"""


class Export(Model):
    id: UUID
    state: Literal["preparing", "ready", "failed"]
    row_count: int | None
    error: str | None
    created_at: datetime
    expires_at: datetime = Field(description="Until then, `exports/{id}/file` has the CSV.")


class _TooLarge(Exception):
    pass


def export(
    viewer: Viewer, listing: Operation, id: str | None, values: Any, start: str = ""
) -> Response | Export:
    """The file, which begins with `start`, or the stored export that will hold it."""
    rows, out = listing.read(viewer, id, values), io.StringIO(newline="")
    deadline = time.monotonic() + _INLINE_SECONDS

    def while_small() -> Iterator[tuple[Any, ...]]:
        for count, row in enumerate(rows.every_row()):
            long = count >= viewer.rt.settings.export_inline_rows or out.tell() > _INLINE_BYTES
            if long or time.monotonic() > deadline:
                raise _TooLarge
            yield row

    try:
        out.write(start)
        write_rows(out, "csv", rows.fields, while_small())
        # Lambda's reply is JSON, in which escaped text takes several times its size.
        if len(Response([out.getvalue()]).to_dict()["body"]) > _INLINE_BYTES:
            raise _TooLarge
    except _TooLarge:
        given = listing.arguments(id, values).get("given")
        arguments = {"start": start, "id": id, "values": given and given.model_dump(mode="json")}
        return show_export(viewer, _request(viewer, listing.name, arguments))
    return Response(out.getvalue(), _download_headers(listing.name))


def _own(viewer: Viewer) -> Query[Export]:
    kept = timedelta(hours=viewer.rt.settings.export_retention_hours)
    values = {"kept": kept, "now": viewer.rt.now()}
    return Query(Export, viewer.rt, _EXPORTS, "id", values=values).only(token_id=viewer.token_id)


def _request(viewer: Viewer, listing: str, arguments: dict[str, Any]) -> UUID:
    rt, preparing = viewer.rt, _own(viewer).only(state="preparing")
    with rt.db.transaction():
        lock_until_commit(rt.db, "exports")
        for same in preparing.only(listing=listing, arguments=Jsonb(arguments)).first(1):
            return same.id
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
        enqueue(rt, QUEUE.name, "write_export", [{"export_id": str(export_id)}])
    send_new(rt)
    return export_id


def _require_room(viewer: Viewer) -> None:
    stored = _own(viewer).only(state="ready")
    rows = sum(row[stored.fields.index("row_count")] for row in stored.every_row())
    if rows >= _STORED_ROWS_PER_TOKEN:
        message = f"This token's stored files hold {rows:,} rows. Try again when one has expired."
        raise Refusal(429, "too_many_exports", message, retry_after=3600)


def write_export(rt: Runtime, export_id: str) -> None:
    """Task. The rows go through a temporary file, so memory stays the same at any size."""
    wanted = rt.db.execute(
        "select token_id, listing, arguments from exports"
        " where id = %s and finished_at is null and token_id is not null",
        [export_id],
    ).fetchone()
    if wanted is None:
        return
    token_id, listing, arguments = wanted
    count, error = 0, None

    def counted(rows: Iterable[tuple[Any, ...]]) -> Iterator[tuple[Any, ...]]:
        nonlocal count
        for row in rows:
            count += 1
            yield row

    try:
        rows = operation(listing).read(
            viewer_of(rt, token_id), arguments["id"], arguments["values"]
        )
        with tempfile.TemporaryFile() as file:
            text = io.TextIOWrapper(file, "utf-8", newline="")
            text.write(arguments["start"])
            write_rows(text, "csv", rows.fields, counted(rows.every_row()))
            text.seek(0)
            rt.storage.put(storage_key(export_id), file, _CSV)
    except Exception as failure:
        log.exception("Export failed", extra={"fields": {"export": export_id}})
        error = describe(failure) if isinstance(failure, PostboxError) else "See the worker's log."
    rt.db.execute(
        "update exports set finished_at = %s, row_count = %s, error = %s where id = %s",
        [rt.now(), None if error else count, error, export_id],
    )


def show_export(viewer: Viewer, id: UUID) -> Export:
    """Show whether one of this token's large CSV files is ready"""
    return _own(viewer).only(id=id).one("export")


def download_export(viewer: Viewer, id: UUID) -> Response:
    """Download such a file; with a bucket, through a redirect"""
    if (state := show_export(viewer, id).state) != "ready":
        raise PostboxError(f"This export is not ready: its state is {state}.")
    headers = _download_headers(
        scalar(viewer.rt.db, "select listing from exports where id = %s", [id])
    )
    place = viewer.rt.storage.locate(storage_key(id), headers["Content-Disposition"])
    if isinstance(place, str):
        return Response("", {"Location": place}, 303)
    return Response("", headers | {"X-Sendfile": str(place)})  # The local gateway streams it.


def storage_key(export_id: UUID | str) -> str:
    return f"exports/{export_id}.csv"


def _download_headers(listing: str) -> dict[str, Any]:
    name = listing.rpartition(":list_")[2]
    return {"Content-Type": _CSV, "Content-Disposition": f'attachment; filename="{name}.csv"'}
