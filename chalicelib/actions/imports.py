"""Importing lists, and what became of them."""

import io
from datetime import datetime
from typing import Literal

from pydantic import Field, InstanceOf
from pydantic.json_schema import SkipJsonSchema

from chalicelib.access.viewers import Viewer
from chalicelib.actions.listing import Query
from chalicelib.actions.models import Done, Id
from chalicelib.core.errors import UsageError
from chalicelib.core.fields import Model, ShortText, Text
from chalicelib.imports import runs
from chalicelib.imports.lists import ProfileList, read_list
from chalicelib.imports.subscriptions import unpacked
from chalicelib.imports.tables import text_lines
from chalicelib.platforms.registry import PLATFORMS
from chalicelib.profiles.columns import Platform

ItemStatus = Literal["waiting", "deferred", "done", "failed"]

_BAD_ROWS_SHOWN = 200
_MOST_ROWS = 200_000  # What a request's 29 s hold, with room to spare.

_RUN_DETAILS = """
    select id, total, done, failed, deferred, total - done - failed - deferred as waiting,
        case when finished_at is null then 'running' else 'finished' end as state,
        created_at, finished_at,
        (select name from workspaces where id = page.workspace_id) as workspace,
        (select name from users where id = page.created_by) as created_by
    from page left join lateral (
        select count(*) as deferred from import_items
        where page.finished_at is null and run_id = page.id and status = 'deferred') items on true
"""

# An item that waits for a browser says so.
_ITEM_DETAILS = """
    select position, line, platform, reference, status,
        coalesce(error_code, need.code) as error_code,
        coalesce(error_message, need.reason) as error_message
    from page left join browser_need(platform, reference) need on status = 'waiting'
"""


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


def start_import(viewer: Viewer, profiles: ProfileList, new: NewImport) -> runs.Outcome:
    """Import a list that has been read already. The command line streams its own, of any size."""
    return runs.import_profiles(
        viewer.rt,
        profiles,
        new.workspace,
        sync_videos=new.sync_videos,
        dry_run=new.dry_run,
        created_by=viewer.user_id,
    )


def reasons_to_wait(viewer: Viewer, profiles: ProfileList) -> list[str]:
    """Why platforms that the list names cannot be read now."""
    names = sorted({link.platform for link in profiles.lines})
    return [reason for name in names if (reason := PLATFORMS[name].reads(viewer.rt).why_unread())]


def import_profiles(viewer: Viewer, new: NewImport) -> Imported:
    """Start tracking the profiles in a list"""
    if bool(new.text.strip()) == bool(new.file):
        raise UsageError("Either paste a list or choose a file.")
    with unpacked(io.BytesIO(new.file or new.text.encode())) as file:
        profiles = read_list(text_lines(file), new.platform)
    if len(profiles.lines) + len(profiles.bad_rows) > _MOST_ROWS:
        raise UsageError(f"The list has over {_MOST_ROWS:,} rows. Use `postbox watchers:import`.")
    outcome = start_import(viewer, profiles, new)
    bad_rows = [BadRow(**row._asdict()) for row in outcome.bad_rows[:_BAD_ROWS_SHOWN]]
    if not outcome.is_usable:
        reasons = (f"Line {row.line}: {row.reason}." for row in bad_rows[:3])
        raise UsageError(" ".join(["The list has no usable row.", *reasons]))
    message = outcome.summary
    for reason in reasons_to_wait(viewer, profiles):
        message += f" {reason} Its profiles wait until that changes."
    return Imported(
        **vars(outcome) | {"message": message, "id": outcome.run_id, "bad_rows": bad_rows}
    )


def list_imports(viewer: Viewer) -> Query[ImportRun]:
    """List imports with their progress, the newest first"""
    return Query(ImportRun, viewer.rt, "select * from import_runs", "id desc", details=_RUN_DETAILS)


def show_import(viewer: Viewer, id: Id) -> ImportRun:
    """Show an import's progress"""
    return list_imports(viewer).only(id=id).one("import")


def list_import_items(viewer: Viewer, id: Id, filters: ItemFilter) -> Query[ImportItem]:
    """List what became of each row of an import"""
    items = Query(
        ImportItem, viewer.rt, "select * from import_items", "position", details=_ITEM_DETAILS
    )
    return items.only(run_id=show_import(viewer, id).id, status=filters.status)
