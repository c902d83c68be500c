"""Quota, alerts, dead tasks and the audit log."""

from datetime import datetime
from typing import Any, Literal, get_args

from pydantic import Field

from chalicelib.access.viewers import Viewer
from chalicelib.commands import dead_tasks
from chalicelib.core.fields import Model, ShortText
from chalicelib.platforms.youtube.api import quota
from chalicelib.platforms.youtube.api.keys import configured_keys
from chalicelib.web.operations.calling import Done, Id, as_command
from chalicelib.web.operations.listing import Fixed, Query


class Quota(Model):
    bucket: quota.Bucket
    limit: int
    left: int
    resets_at: datetime


class AlertFilter(Model):
    open: bool = Field(False, description="Leave out those that have cleared.")


class Alert(Model):
    id: int
    key: str
    level: Literal["warning", "critical"]
    message: str
    started_at: datetime
    cleared_at: datetime | None


class TaskFilter(Model):
    queue: ShortText | None = None


class TaskChoice(TaskFilter):
    id: Id | None = Field(None, description="Without it, every dead task of the queue, or of all.")


class DeadTask(Model):
    id: int
    queue: str
    kind: str
    payload: dict[str, Any]
    tries: int
    started_at: datetime | None
    error: str | None


class AuditEntry(Model):
    id: int
    at: datetime
    user_name: str
    token_id: int
    address: str | None
    action: str
    target: str | None
    details: dict[str, Any]
    outcome: str | None = Field(description="Null if a change of many steps was cut short.")


def list_quota(viewer: Viewer) -> Fixed[Quota]:
    """List YouTube's quota by bucket. Without a key there is none"""
    rt = viewer.rt
    rows = [
        quota.pool_quota(rt, bucket)._asdict()
        | {"bucket": bucket, "resets_at": quota.next_reset(rt.now())}
        for bucket in (get_args(quota.Bucket) if configured_keys(rt) else ())
    ]
    return Fixed(Quota, rows)


def list_alerts(viewer: Viewer, given: AlertFilter) -> Query[Alert]:
    """List alerts, the newest first"""
    return Query(Alert, viewer.rt, "alerts", "id desc", ["cleared_at is null"] * given.open)


def list_dead_tasks(viewer: Viewer, given: TaskFilter) -> Query[DeadTask]:
    """List the tasks that used up their tries"""
    return Query(DeadTask, viewer.rt, "tasks", "id desc").only(status="dead", queue=given.queue)


def retry_tasks(viewer: Viewer, given: TaskChoice) -> Done:
    """Give dead tasks a fresh set of tries"""
    return as_command(
        viewer, dead_tasks.retry, queue=given.queue, id=[given.id] if given.id else []
    )


def discard_tasks(viewer: Viewer, given: TaskChoice) -> Done:
    """Delete dead tasks"""
    chosen = [given.id] if given.id else []
    return as_command(viewer, dead_tasks.discard, queue=given.queue, id=chosen)


def list_audit(viewer: Viewer) -> Query[AuditEntry]:
    """List the audit log, the newest first"""
    return Query(AuditEntry, viewer.rt, "audit_entries", "id desc")
