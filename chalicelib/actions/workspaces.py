"""Listing, renaming and deleting workspaces, and what happens when a last watcher leaves."""

from datetime import datetime
from typing import NamedTuple

from chalicelib.access.viewers import Viewer
from chalicelib.actions.listing import Query
from chalicelib.actions.models import Done
from chalicelib.collectors.jobs import lock_queueing
from chalicelib.collectors.steering import cancel_jobs
from chalicelib.core.errors import PostboxError
from chalicelib.core.fields import Model, ShortText
from chalicelib.core.runtime import Runtime
from chalicelib.imports.items import lock_settling
from chalicelib.profiles import watchers, workspaces

_WORKSPACES = "select *, lower(name) as sort_name from workspaces"
_WORKSPACE_DETAILS = """
    select *, (select count(*) from watchers where workspace_id = page.id) as profiles from page
"""

_AT_STAKE = """
    select (select count(*) from watchers where workspace_id = %(workspace)s),
        (select count(*) from personal_access_tokens where workspace_id = %(workspace)s)
"""

# When a whole workspace goes, its imports' jobs go too. They would otherwise create profiles that
# nobody watches, and have them read for ever.
_JOBS_NOBODY_ELSE_NEEDS = """
    select job.id from (
        select platform, handle from watchers join social_profiles p on p.id = social_profile_id
        where workspace_id = %(workspace)s and (p.id = %(profile)s or %(profile)s::bigint is null)
        union
        select platform, reference from import_items join import_runs run on run.id = run_id
        where workspace_id = %(workspace)s and status < 'done' and %(profile)s::bigint is null
    ) leaving
    join collector_jobs job on (job.handle, job.source) = (leaving.handle, leaving.platform)
    where job.finished_at is null
      and not exists (
        select from profile_by_key(job.source, job.handle) p
        join watchers on social_profile_id = p.id where workspace_id <> %(workspace)s)
      and not exists (
        select from import_items item join import_runs run on run.id = run_id
        where item.status < 'done' and (item.reference, item.platform) = (job.handle, job.source)
          and workspace_id <> %(workspace)s)
"""


class Workspace(Model):
    id: int
    name: str
    created_at: datetime


class NewWorkspace(Model):
    name: ShortText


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


def at_stake(rt: Runtime, workspace_id: int) -> AtStake:
    ((watched, tokens),) = rt.db.execute(_AT_STAKE, {"workspace": workspace_id})
    return AtStake(watched, len(watchers.watched_alone(rt, workspace_id)), tokens)


def delete(rt: Runtime, workspace_id: int) -> int:
    """Return how many profiles are no longer tracked."""
    with rt.db.transaction():
        untracked = let_go(rt, workspace_id, None, "Its workspace was deleted.")
        workspaces.remove_workspace(rt, workspace_id)
    return untracked


def let_go(rt: Runtime, workspace_id: int, profile_id: int | None, reason: str) -> int:
    """Stop what only this workspace needs of one profile, or of all. Return how many are untracked.

    The caller then deletes the watchers, in the same transaction. A job that another workspace's
    import waits on goes ahead, and its result resumes the tracking.
    """
    lock_queueing(rt)
    values = {"workspace": workspace_id, "profile": profile_id}
    jobs = rt.db.execute(_JOBS_NOBODY_ELSE_NEEDS, values, prepare=False)
    cancel_jobs(rt, [job for (job,) in jobs], reason)
    untracked = watchers.untrack_watched_alone(rt, workspace_id, profile_id)
    lock_settling(rt)
    return untracked
