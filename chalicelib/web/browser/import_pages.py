"""The form that starts an import, its preview, and an import's progress."""

import re
from typing import Any

from chalice.app import Response

from chalicelib.actions import imports, waits
from chalicelib.actions.importing import Imported, Understood, Unusable
from chalicelib.actions.models import Id
from chalicelib.actions.workspaces import list_workspaces
from chalicelib.core.errors import UsageError
from chalicelib.imports.choices import parse_columns
from chalicelib.imports.columns import ROLES
from chalicelib.web.browser.rendering import render
from chalicelib.web.browser.visits import Visit
from chalicelib.web.calling import make_change
from chalicelib.web.routes import Route
from chalicelib.work.waits import About

# The form's labels, by the names of the command's options and the API's fields.
_CONTROLS = {
    "column": "Take as",
    "columns": "Take as",
    "encoding": "Encoding",
    "heading-row": "Row of the headings",
    "heading_row": "Row of the headings",
    "platform": "Bare handles are on",
    "sheet": "Sheet",
}


def import_list(visit: Visit) -> Response:
    return _import_page(visit, {}, None)


def import_run(visit: Visit, id: Id) -> Response:
    filters = visit.query_as(imports.ItemFilter)
    failed = imports.list_import_items(visit.viewer, id, imports.ItemFilter(status="failed"))
    return render(
        visit,
        "import",
        rows=visit.page_of(imports.list_import_items(visit.viewer, id, filters)),
        run=imports.show_import(visit.viewer, id),
        waits=waits.waits(visit.viewer, About(run_id=id)),
        cancelled=failed.only(error_code="cancelled").count(),
        status=filters.status,
        advice=_for_page,
    )


def submit_import(visit: Visit, route: Route, form: dict[str, Any]) -> Response:
    """Whatever is not imported at once comes back as a preview, in the form as it was sent."""
    form["columns"] = parse_columns(form[name] for name in list(form) if name.startswith("column."))
    try:
        done = make_change(visit.viewer, route, None, form)
    except Unusable as refusal:
        return _import_page(visit, form, refusal.understood)
    except UsageError as error:
        error.args = (_for_page(str(error)),)
        raise
    assert isinstance(done, Imported)
    if done.id is None:
        return _import_page(visit, form, done)
    visit.session.leave_notice(done.message)
    return visit.redirect(visit.url(f"/imports/{done.id}"))


def _import_page(visit: Visit, sent: dict[str, Any], preview: Understood | None) -> Response:
    is_refused = preview is not None and not isinstance(preview, Imported)
    page = render(
        visit,
        "imports",
        runs=None if preview else visit.page_of(imports.list_imports(visit.viewer), 20),
        workspaces=list_workspaces(visit.viewer).first(500),
        sent=sent,
        preview=preview,
        is_refused=is_refused,
        roles=ROLES,
        advice=_for_page,
    )
    page.status_code = 422 if is_refused else 200
    return page


def _for_page(advice: str) -> str:
    def label(match: re.Match[str]) -> str:
        control = _CONTROLS.get(match[1] or match[2])
        return f"\u201c{control}\u201d" if control else match[0]

    return re.sub(r"--([a-z-]+)|`([a-z_]+)`", label, advice)
