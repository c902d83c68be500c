"""Workspaces, and imports into them."""

import io
from datetime import datetime
from typing import Literal

from pydantic import Field, InstanceOf
from pydantic.json_schema import SkipJsonSchema

from chalicelib.access.viewers import Viewer
from chalicelib.core.errors import PostboxError, UsageError
from chalicelib.core.fields import Model, ShortText, Text
from chalicelib.imports import runs
from chalicelib.imports.lists import read_list
from chalicelib.imports.subscriptions import unpacked
from chalicelib.imports.tables import text_lines
from chalicelib.platforms.youtube.api.keys import NO_KEY
from chalicelib.profiles.columns import Platform
from chalicelib.profiles.workspaces import ensure_workspace, find_workspace
from chalicelib.web.operations.calling import Done, Id
from chalicelib.web.operations.listing import Query

ItemStatus = Literal["waiting", "deferred", "done", "failed"]

_BAD_ROWS_SHOWN = 200
_MOST_ROWS = 200_000  # What a request's 29 s hold, with room to spare.

_RUN_COLUMNS = """r.id, total, done, failed, r.created_at, finished_at,
    (select name from workspaces where id = workspace_id) as workspace,
    (select name from users where id = created_by) as created_by"""


class Workspace(Model):
    id: int
    name: str
    created_at: datetime


class NewWorkspace(Model):
    name: ShortText


class NewImport(Model):
    text: Text = Field("", exclude=True, description="A list of links, CSV or TSV.")
    file: SkipJsonSchema[InstanceOf[bytes] | None] = Field(None, exclude=True)  # From the form.
    workspace: ShortText = Field("default", description="Created if new.")
    platform: Platform | None = Field(None, description="The platform of bare handles.")
    sync_videos: bool = False
    dry_run: bool = False


class BadRow(Model):
    line: int
    text: str
    reason: str


class Imported(Done):
    id: int | None = Field(description="Null after a dry run.")
    queued: int
    watched: int = Field(description="Read recently, so watched without a scrape.")
    duplicates: int
    bad_rows: list[BadRow] = Field(description=f"The first {_BAD_ROWS_SHOWN}.")


class ImportRun(Model):
    id: int
    workspace: str
    created_by: str
    total: int
    done: int
    failed: int
    created_at: datetime
    finished_at: datetime | None


class ItemFilter(Model):
    status: ItemStatus | None = None


class ImportItem(Model):
    line: int
    platform: Platform | None
    reference: str
    status: ItemStatus
    error_code: str | None
    error_message: str | None


def list_workspaces(viewer: Viewer) -> Query[Workspace]:
    """List the workspaces that the token sees"""
    source = "(select *, lower(name) as sort_name from workspaces)"
    return Query(Workspace, viewer.rt, source, "sort_name").only(id=viewer.workspace_id)


def create_workspace(viewer: Viewer, given: NewWorkspace) -> Done:
    """Create a workspace"""
    if find_workspace(viewer.rt, given.name) is not None:
        raise PostboxError("A workspace with this name exists.")
    ensure_workspace(viewer.rt, given.name)
    return Done(message=f"Created the workspace {given.name}.")


def import_profiles(viewer: Viewer, given: NewImport) -> Imported:
    """Start tracking the profiles in a list"""
    if bool(given.text.strip()) == bool(given.file):
        raise UsageError("Either paste a list or choose a file.")
    with unpacked(io.BytesIO(given.file or given.text.encode())) as file:
        profiles = read_list(text_lines(file), given.platform)
    if len(profiles.lines) + len(profiles.bad_rows) > _MOST_ROWS:
        raise UsageError(f"The list has over {_MOST_ROWS:,} rows. Use `postbox watchers:import`.")
    outcome = runs.import_profiles(
        viewer.rt,
        profiles,
        given.workspace,
        sync_videos=given.sync_videos,
        dry_run=given.dry_run,
        created_by=viewer.user_id,
    )
    bad_rows = [BadRow(**row._asdict()) for row in outcome.bad_rows[:_BAD_ROWS_SHOWN]]
    if not outcome.is_usable:
        reasons = (f"Line {row.line}: {row.reason}." for row in bad_rows[:3])
        raise UsageError(" ".join(["The list has no usable row.", *reasons]))
    message = outcome.summary
    if outcome.lacks_key:
        message += f" {NO_KEY} The channels wait until there is a key."
    return Imported(
        **vars(outcome) | {"message": message, "id": outcome.run_id, "bad_rows": bad_rows}
    )


def list_imports(viewer: Viewer) -> Query[ImportRun]:
    """List imports with their progress, the newest first"""
    return Query(ImportRun, viewer.rt, "import_runs", "id desc", columns=_RUN_COLUMNS)


def show_import(viewer: Viewer, id: Id) -> ImportRun:
    """Show an import's progress"""
    return list_imports(viewer).only(id=id).one("import")


def list_import_items(viewer: Viewer, id: Id, given: ItemFilter) -> Query[ImportItem]:
    """List what became of each row of an import"""
    items = Query(ImportItem, viewer.rt, "import_items", "position")
    return items.only(run_id=show_import(viewer, id).id, status=given.status)
