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


def chosen_workspace(rt: Runtime, name: str | None) -> int | None:
    """The id that `--workspace` names, or None if the option was not given."""
    return None if name is None else existing_workspace(rt, name)
