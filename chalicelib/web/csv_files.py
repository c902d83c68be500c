"""Lists as CSV: in the reply if they fit, otherwise as a stored export."""

import io
import time
from collections.abc import Iterator
from itertools import chain
from typing import Any
from uuid import UUID

from chalice.app import Response

from chalicelib.access.viewers import Viewer
from chalicelib.actions import exports
from chalicelib.actions.listing import Listing
from chalicelib.commands.dispatch import send_new
from chalicelib.core.rows import write_rows
from chalicelib.core.runtime import Runtime
from chalicelib.web.admin_routes import ROUTES
from chalicelib.web.calling import action_at
from chalicelib.web.routes import Route

_INLINE_BYTES = 4_000_000  # Of Lambda's 6 MB.
_INLINE_SECONDS = 10

_LISTS = {route.csv_name: route.function for route in ROUTES if route.csv_name}


class _TooLarge(Exception):
    pass


def export(
    viewer: Viewer, route: Route, id: str | None, values: Any, start: str = ""
) -> Response | exports.Export:
    """The file, which begins with `start`, or the stored export that will hold it."""
    action = action_at(route.function)
    listing, out = action.read(viewer, id, values), io.StringIO(newline="")
    deadline = time.monotonic() + _INLINE_SECONDS

    def while_small() -> Iterator[tuple[Any, ...]]:
        for count, row in enumerate(chain.from_iterable(listing.batches(listing.fields))):
            long = count >= viewer.rt.settings.export_inline_rows or out.tell() > _INLINE_BYTES
            if long or time.monotonic() > deadline:
                raise _TooLarge
            yield row

    try:
        out.write(start)
        write_rows(out, "csv", listing.fields, while_small())
        # Lambda's reply is JSON, in which escaped text takes several times its size.
        if len(Response([out.getvalue()]).to_dict()["body"]) > _INLINE_BYTES:
            raise _TooLarge
    except _TooLarge:
        filters = action.arguments(id, values).get(action.model_keyword)
        stored = {"start": start, "id": id, "values": filters and filters.model_dump(mode="json")}
        requested = exports.request(viewer, route.csv_name, stored)
        send_new(viewer.rt)
        return requested
    return Response(out.getvalue(), _download_headers(route.csv_name))


def write_export(rt: Runtime, export_id: str) -> None:
    """The task that writes a stored export."""
    exports.write(rt, export_id, _stored_listing)


def _stored_listing(viewer: Viewer, name: str, stored: dict[str, Any]) -> Listing[Any]:
    listing: Listing[Any] = action_at(_LISTS[name]).read(viewer, stored["id"], stored["values"])
    return listing


def download_export(viewer: Viewer, id: UUID) -> Response:
    """Download such a file; with a bucket, through a redirect"""
    headers = _download_headers(exports.name_of_ready_export(viewer, id))
    place = viewer.rt.storage.locate(exports.storage_key(id), headers["Content-Disposition"])
    if isinstance(place, str):
        return Response("", {"Location": place}, 303)
    return Response("", headers | {"X-Sendfile": str(place)})  # The local gateway streams it.


def _download_headers(name: str) -> dict[str, Any]:
    disposition = f'attachment; filename="{name}.csv"'
    return {"Content-Type": exports.CSV, "Content-Disposition": disposition}
