"""What became of imported lists."""

from datetime import datetime
from typing import Literal

from pydantic import Field

from chalicelib.access.viewers import Viewer
from chalicelib.actions.listing import Query
from chalicelib.actions.models import Id
from chalicelib.core.fields import Model
from chalicelib.profiles.columns import Platform

ItemStatus = Literal["waiting", "deferred", "done", "failed", "duplicate"]

_RUN_DETAILS = """
    select id, total, done, failed, deferred, total - done - failed - deferred as waiting,
        case when finished_at is null then 'running' else 'finished' end as state,
        created_at, finished_at, notes,
        (select name from workspaces where id = page.workspace_id) as workspace,
        (select name from users where id = page.created_by) as created_by
    from page left join lateral (
        select count(*) as deferred from import_items
        where page.finished_at is null and run_id = page.id and status = 'deferred') items on true
"""

# An item that waits for a browser says so, and every code comes with words.
_ITEM_DETAILS = """
    select position, line, platform, reference, status,
        coalesce(error_code, need.code) as error_code,
        coalesce(error_message, need.reason, case error_code
            when 'blocked' then 'this profile is blocked'
            when 'sanitized' then 'this profile was erased'
            when 'erased' then 'this profile was erased'
            when 'not_found' then 'there is no such profile'
            when 'rate_limited' then 'the platform asked for a pause; it is tried again later'
            when 'attempts_exhausted' then 'every attempt to read it failed'
            when 'cancelled' then 'its reading was cancelled'
            else replace(error_code, '_', ' ') end) as error_message
    from page left join browser_need(platform, reference) need on status = 'waiting'
"""


class ImportRun(Model):
    id: int
    workspace: str | None = Field(description="Null if the list names several.")
    created_by: str
    total: int
    done: int
    failed: int
    created_at: datetime
    finished_at: datetime | None
    notes: list[str] = Field(description="How the list was understood.")


class ItemFilter(Model):
    status: ItemStatus | None = None


class ImportItem(Model):
    line: int
    platform: Platform | None
    reference: str
    status: ItemStatus
    error_code: str | None
    error_message: str | None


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
