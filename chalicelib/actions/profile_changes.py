"""What an admin can do to a profile."""

from pydantic import Field

from chalicelib.access.viewers import Viewer
from chalicelib.actions import erasure, tracking
from chalicelib.actions.models import Done, Id
from chalicelib.actions.profiles import find_profile
from chalicelib.actions.scope import workspace_in_sight
from chalicelib.core.errors import PostboxError, UsageError
from chalicelib.core.fields import Model, ShortText
from chalicelib.platforms.registry import PLATFORMS


class Tracking(Model):
    enabled: bool


class Blocking(Model):
    blocked: bool


class Watcher(Model):
    workspace: ShortText


class Erasure(Model):
    confirm: ShortText = Field(exclude=True, description="The handle, or else the platform's id.")


def rescrape_profile(viewer: Viewer, id: Id) -> Done:
    """Read a profile before all other work"""
    profile = find_profile(viewer, id)
    tracking.rescrape(viewer.rt, id)
    if obstacle := PLATFORMS[profile.platform].reads(viewer.rt).obstacle():
        return Done(message=f"{profile.label} is queued, but has to wait. {obstacle.reason}")
    return Done(message=f"{profile.label} is first in line.")


def set_tracking(viewer: Viewer, id: Id, change: Tracking) -> Done:
    """Stop or resume a profile's tracking. Its history stays"""
    label = find_profile(viewer, id).label
    tracking.set_tracking(viewer.rt, id, change.enabled)
    return Done(message=f"{'Resumed' if change.enabled else 'Stopped'} tracking {label}.")


def set_blocked(viewer: Viewer, id: Id, change: Blocking) -> Done:
    """Block a profile from planning, imports, leaderboards and read tokens, or unblock it"""
    label = find_profile(viewer, id).label
    tracking.set_blocked(viewer.rt, id, change.blocked)
    return Done(message=f"{'Blocked' if change.blocked else 'Unblocked'} {label}.")


def unwatch_profile(viewer: Viewer, id: Id, change: Watcher) -> Done:
    """Take a profile out of a workspace. Out of its last one, it is no longer tracked"""
    label = find_profile(viewer, id).label
    if not tracking.unwatch(viewer.rt, id, workspace_in_sight(viewer, change.workspace)):
        raise PostboxError("The profile is not in this workspace.")
    return Done(message=f"Took {label} out of {change.workspace}.")


def erase_profile(viewer: Viewer, id: Id, change: Erasure) -> Done:
    """Delete a profile's details, history, videos and pictures for good"""
    label = find_profile(viewer, id).label
    if change.confirm.removeprefix("@").lower() != label.removeprefix("@").lower():
        raise UsageError(f"Nothing was erased. To confirm, type {label}.")
    erasure.erase(viewer.rt, id)
    return Done(message=f"Erased profile {id}.")
