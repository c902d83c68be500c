"""Alerts and the audit log."""

from datetime import datetime
from typing import Any, Literal

from pydantic import Field

from chalicelib.access.viewers import Viewer
from chalicelib.actions.listing import Query
from chalicelib.core.fields import Model


class AlertFilter(Model):
    open: bool = Field(False, description="Leave out those that have cleared.")


class Alert(Model):
    id: int
    key: str
    level: Literal["warning", "critical"]
    message: str
    started_at: datetime
    cleared_at: datetime | None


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


def list_alerts(viewer: Viewer, filters: AlertFilter) -> Query[Alert]:
    """List alerts, the newest first"""
    alerts = Query(Alert, viewer.rt, "select * from alerts", "id desc")
    return alerts.where("cleared_at is null") if filters.open else alerts


def list_audit(viewer: Viewer) -> Query[AuditEntry]:
    """List the audit log, the newest first"""
    return Query(AuditEntry, viewer.rt, "select * from audit_entries", "id desc")
