"""What a token may see. A read token sees no blocked or erased profile, and only its workspace."""

from chalicelib.access.viewers import Viewer
from chalicelib.core.errors import Refusal
from chalicelib.profiles.workspaces import find_workspace


def workspace_in_sight(viewer: Viewer, name: str | None) -> int | None:
    """The id of the workspace to show; None for all of them."""
    if name is None:
        return viewer.workspace_id
    workspace_id = find_workspace(viewer.rt, name)
    if workspace_id is None or viewer.workspace_id not in (None, workspace_id):
        raise Refusal(404, "not_found", "There is no such workspace.")
    return workspace_id


def in_sight(viewer: Viewer, profile: str, workspace: str | None = None) -> str:
    """SQL: whether the row `profile` of social_profiles may be shown."""
    conditions = ["true"]
    if not viewer.is_admin:
        conditions.append(f"{profile}.blocked_at is null and {profile}.sanitized_at is null")
    if (workspace_id := workspace_in_sight(viewer, workspace)) is not None:
        conditions.append(
            "exists (select from watchers"
            f" where workspace_id = {workspace_id:d} and social_profile_id = {profile}.id)"
        )
    return " and ".join(conditions)


def rows_in_sight(viewer: Viewer, table: str, workspace: str | None) -> str:
    """A subquery: the rows of `table` whose profile, `profile_id`, may be shown."""
    if viewer.is_admin and workspace is None:
        return f"(select social_profile_id as profile_id, * from {table})"
    # Profile by profile: a merge join would walk through all the other workspaces' rows.
    return f"""(
        select p.id as profile_id, owned.* from social_profiles p,
            lateral (select * from {table} where social_profile_id = p.id offset 0) owned
        where {in_sight(viewer, "p", workspace)})"""


def require_all_workspaces(viewer: Viewer) -> None:
    if viewer.workspace_id is not None:
        message = "These figures cover every workspace, and this token sees only one."
        raise Refusal(403, "ability_missing", message)
