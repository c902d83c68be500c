"""The record of what people changed through the pages and the admin API."""

from typing import Any

from psycopg.types.json import Jsonb

from chalicelib.access.viewers import Viewer
from chalicelib.core.database import scalar

_BEGIN = """
    insert into audit_entries (at, user_name, token_id, address, action, target, details)
    values (%s, %s, %s, %s, %s, %s, %s) returning id
"""


def begin(viewer: Viewer, action: str, target: str | None, details: dict[str, Any]) -> int:
    who = [viewer.name, viewer.token_id, viewer.address]
    entry: int = scalar(
        viewer.rt.db, _BEGIN, [viewer.rt.now(), *who, action, target, Jsonb(details)]
    )
    return entry


def conclude(viewer: Viewer, entry: int, outcome: str) -> None:
    viewer.rt.db.execute("update audit_entries set outcome = %s where id = %s", [outcome, entry])
