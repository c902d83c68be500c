"""Lists as CSV: in the reply, or as a stored export."""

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
from chalicelib.core.errors import Refusal
from chalicelib.core.rows import write_rows
from chalicelib.core.runtime import Runtime
from chalicelib.web.admin_routes import ROUTES
from chalicelib.web.calling import action_at
from chalicelib.web.file_names import disposition, file_name
from chalicelib.web.routes import Route

_INLINE_BYTES = 4_000_000  # Of Lambda's 6 MB.
_INLINE_SECONDS = 10

_LISTS = {route.csv_name: route.function for route in ROUTES if route.csv_name}


class TooLarge(Refusal):
    def __init__(self) -> None:
        advice = "Narrow the filter, or add background=true and fetch the file when it is ready."
        super().__init__(422, "export_too_large", f"This file is too large for a reply. {advice}")


def direct_export(
    viewer: Viewer, route: Route, id: str | None, values: Any, start: str = ""
) -> Response:
    """The file, which begins with `start`. It may raise TooLarge."""
    action = action_at(route.function)
    listing, out = action.read(viewer, id, values), io.StringIO(newline="")
    deadline = time.monotonic() + _INLINE_SECONDS

    def while_small() -> Iterator[tuple[Any, ...]]:
        for count, row in enumerate(chain.from_iterable(listing.batches(listing.fields))):
            long = count >= viewer.rt.settings.export_inline_rows or out.tell() > _INLINE_BYTES
            if long or time.monotonic() > deadline:
                raise TooLarge
            yield row

    out.write(start)
    write_rows(out, "csv", listing.fields, while_small())
    # Lambda's reply is JSON, in which escaped text takes several times its size.
    if len(Response([out.getvalue()]).to_dict()["body"]) > _INLINE_BYTES:
        raise TooLarge
    filters = action.arguments(id, values).get(action.model_keyword)
    return Response(out.getvalue(), _download_headers(file_name(route.csv_name, id, filters)))


def stored_export(
    viewer: Viewer, route: Route, id: str | None, values: Any, start: str = ""
) -> exports.Export:
    """Have a worker write the file, which begins with `start`."""
    action = action_at(route.function)
    action.read(viewer, id, values)  # A bad filter is refused now, and not by the worker.
    filters = action.arguments(id, values).get(action.model_keyword)
    stored = {
        "start": start,
        "id": id,
        "values": filters and filters.model_dump(mode="json", by_alias=True),
        "name": file_name(route.csv_name, id, filters),
    }
    requested = exports.request(viewer, route.csv_name, stored)
    send_new(viewer.rt)
    return requested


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
    return {"Content-Type": exports.CSV, "Content-Disposition": disposition(name)}
