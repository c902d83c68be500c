"""Workspaces, which are found by their name in any letter case."""

import psycopg

from chalicelib.core.database import scalar
from chalicelib.core.errors import PostboxError
from chalicelib.core.names import checked_name
from chalicelib.core.runtime import Runtime


def find_workspace(rt: Runtime, name: str) -> int | None:
    query = "select id from workspaces where lower(name) = lower(%s)"
    workspace_id: int | None = scalar(rt.db, query, [checked_name(name)])
    return workspace_id


def ensure_workspace(rt: Runtime, name: str) -> int:
    """The id of the workspace with this name in any letter case, created if absent."""
    if (workspace_id := find_workspace(rt, name)) is not None:
        return workspace_id
    rt.db.execute(
        "insert into workspaces (name, created_at) values (%s, %s) on conflict do nothing",
        [checked_name(name), rt.now()],
    )
    return ensure_workspace(rt, name)


def existing_workspace(rt: Runtime, name: str) -> int:
    if (workspace_id := find_workspace(rt, name)) is None:
        raise PostboxError(f"There is no workspace {name!r}. See `postbox workspaces:list`.")
    return workspace_id


def set_name(rt: Runtime, workspace_id: int, name: str) -> str:
    """Return the name as it is stored."""
    name = checked_name(name)
    try:
        rt.db.execute("update workspaces set name = %s where id = %s", [name, workspace_id])
    except psycopg.errors.UniqueViolation:
        raise PostboxError(f"There is already a workspace {name!r}.") from None
    return name


def remove_workspace(rt: Runtime, workspace_id: int) -> None:
    """Its watchers, boards, imports and read tokens go with it."""
    rt.db.execute("delete from workspaces where id = %s", [workspace_id])
