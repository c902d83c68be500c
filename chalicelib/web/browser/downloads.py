"""CSV files for a browser."""

from uuid import UUID

from chalice.app import Response

from chalicelib.actions import exports
from chalicelib.web import csv_files
from chalicelib.web.browser.rendering import render
from chalicelib.web.browser.visits import Visit
from chalicelib.web.routes import Call, Route

_FOR_EXCEL = "\ufeff"  # Without this mark it does not read the file as UTF-8.


def csv(call: Call, route: Route, id: str | None = None) -> Response:
    visit = Visit(call)
    asked = visit.admit(route.ability), route, id, visit.query, _FOR_EXCEL
    try:
        return csv_files.direct_export(*asked)
    except csv_files.TooLarge:
        return visit.redirect(visit.url(f"/exports/{csv_files.stored_export(*asked).id}"))


def export(visit: Visit, id: UUID) -> Response:
    return render(visit, "export", export=exports.show_export(visit.viewer, id))


def export_file(visit: Visit, id: UUID) -> Response:
    return csv_files.download_export(visit.viewer, id)
