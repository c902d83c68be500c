from chalicelib.core.database import scalar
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
