"""Listing, renaming and deleting workspaces."""

from datetime import datetime
from typing import NamedTuple

from pydantic import Field

from chalicelib.access.viewers import Viewer
from chalicelib.actions.listing import Query
from chalicelib.actions.models import Done, Id
from chalicelib.collectors.jobs import lock_queueing
from chalicelib.core.database import scalar
from chalicelib.core.errors import PostboxError, UsageError
from chalicelib.core.fields import Model, ShortText
from chalicelib.core.runtime import Runtime
from chalicelib.imports import leaving, rosters
from chalicelib.profiles import watchers, workspaces

_WORKSPACES = "select *, lower(name) as sort_name from workspaces"
_WORKSPACE_DETAILS = """
    select *, (select count(*) from watchers where workspace_id = page.id) as profiles from page
"""

_TOKENS = "select count(*) from personal_access_tokens where workspace_id = %s"


class Workspace(Model):
    id: int
    name: str
    created_at: datetime


class NewWorkspace(Model):
    name: ShortText


class Deletion(Model):
    confirm: ShortText = Field(description="The workspace's name.")


class AtStake(NamedTuple):
    watched: int
    watched_alone: int
    tokens: int


def list_workspaces(viewer: Viewer) -> Query[Workspace]:
    """List the workspaces that the token sees"""
    listing = Query(Workspace, viewer.rt, _WORKSPACES, "sort_name", details=_WORKSPACE_DETAILS)
    return listing.only(id=viewer.workspace_id)


def create_workspace(viewer: Viewer, new: NewWorkspace) -> Done:
    """Create a workspace"""
    if workspaces.find_workspace(viewer.rt, new.name) is not None:
        raise PostboxError("A workspace with this name exists.")
    workspaces.ensure_workspace(viewer.rt, new.name)
    return Done(message=f"Created the workspace {new.name}.")


def rename(rt: Runtime, name: str, new_name: str) -> str:
    """Return the new name as it is stored."""
    return workspaces.set_name(rt, workspaces.existing_workspace(rt, name), new_name)


def find_workspace(viewer: Viewer, id: int) -> Workspace:
    return list_workspaces(viewer).only(id=id).one("workspace")


def rename_workspace(viewer: Viewer, id: Id, new: NewWorkspace) -> Done:
    """Rename a workspace. Its tokens keep working"""
    old_name = find_workspace(viewer, id).name
    return Done(message=f"{old_name} is now {workspaces.set_name(viewer.rt, id, new.name)}.")


def delete_workspace(viewer: Viewer, id: Id, deletion: Deletion) -> Done:
    """Delete a workspace with its roster, and stop tracking the profiles that only it watches"""
    name = find_workspace(viewer, id).name
    if workspaces.find_workspace(viewer.rt, deletion.confirm) != id:
        raise UsageError(f"Nothing was deleted. To confirm, type {name}.")
    untracked = delete(viewer.rt, id)
    return Done(message=f"Deleted {name}. Profiles that are no longer tracked: {untracked:,}.")


def at_stake(rt: Runtime, workspace_id: int) -> AtStake:
    watched = leaving.watchers_of(rosters.accounts_of(rt, [workspace_id]))
    tokens = scalar(rt.db, _TOKENS, [workspace_id])
    return AtStake(len(watched), len(watchers.watched_alone(rt, watched)), tokens)


def delete(rt: Runtime, workspace_id: int) -> int:
    """Return how many profiles are no longer tracked."""
    with rt.db.transaction():
        untracked = let_go(rt, workspace_id, None, "Its workspace was deleted.")
        workspaces.remove_workspace(rt, workspace_id)
    return untracked


def let_go(rt: Runtime, workspace_id: int, profile_id: int | None, reason: str) -> int:
    """Take one profile out of the workspace, or all. Return how many are no longer tracked."""
    lock_queueing(rt)
    accounts = rosters.accounts_of(rt, [workspace_id], profile_id)
    untracked = leaving.stop_reads(rt, accounts, reason)
    leaving.take_out(rt, accounts, reason)
    return untracked
