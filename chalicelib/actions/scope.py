"""What a token may see. A read token sees no blocked or erased profile, and only its workspace."""

from psycopg.sql import SQL, Composable

from chalicelib.access.tokens import COMMAND_LINE_USER
from chalicelib.access.viewers import Viewer
from chalicelib.core.errors import Refusal
from chalicelib.core.refusals import NotFound
from chalicelib.core.runtime import Runtime
from chalicelib.profiles.workspaces import find_workspace

_PROFILES = SQL("""
    select p.*, profile_url(p) as url from social_profiles p where {sees_hidden} or is_visible(p)
""")
_WATCHED = SQL("""
    select * from ({profiles}) p where exists (
        select from watchers where workspace_id = {workspace_id} and social_profile_id = p.id)
""")


def command_line(rt: Runtime) -> Viewer:
    """Whoever can run commands sees everything, and needs no token."""
    return Viewer(
        rt,
        address=None,
        token_id=0,
        user_id=COMMAND_LINE_USER,
        name="command line",
        is_admin=True,
        workspace_id=None,
        workspace=None,
    )


def workspace_in_sight(viewer: Viewer, name: str | None) -> int | None:
    """The id of the workspace to show; None for all of them."""
    if name is None:
        return viewer.workspace_id
    workspace_id = find_workspace(viewer.rt, name)
    if workspace_id is None or viewer.workspace_id not in (None, workspace_id):
        raise NotFound("workspace")
    return workspace_id


def profiles_in_sight(viewer: Viewer, workspace: str | None = None) -> Composable:
    """A query for the rows of social_profiles that may be shown, each with its `url`."""
    # The link is made here: the stored canonical_url is a collector's word.
    profiles = _PROFILES.format(sees_hidden=viewer.is_admin)
    if (workspace_id := workspace_in_sight(viewer, workspace)) is None:
        return profiles
    return _WATCHED.format(profiles=profiles, workspace_id=workspace_id)


def require_all_workspaces(viewer: Viewer) -> None:
    if viewer.workspace_id is not None:
        message = "These figures cover every workspace, and this token sees only one."
        raise Refusal(403, "ability_missing", message)
