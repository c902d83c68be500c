"""What an admin can do to a profile."""

from pydantic import Field

from chalicelib.access.viewers import Viewer
from chalicelib.actions import erasure, tracking
from chalicelib.core.errors import PostboxError, UsageError
from chalicelib.core.fields import Model, ShortText
from chalicelib.platforms.youtube.channels import sync_modes
from chalicelib.web.operations.calling import Done, Id
from chalicelib.web.operations.profiles import find_profile
from chalicelib.web.operations.scope import workspace_in_sight


class Tracking(Model):
    enabled: bool


class Blocking(Model):
    blocked: bool


class VideoSync(Model):
    mode: sync_modes.Mode


class NewHandle(Model):
    handle: ShortText = Field(description="An Instagram handle or link.")


class Watcher(Model):
    workspace: ShortText


class Erasure(Model):
    confirm: ShortText = Field(exclude=True, description="The handle, or else the channel id.")


def rescrape_profile(viewer: Viewer, id: Id) -> Done:
    """Read a profile before all other work"""
    label = find_profile(viewer, id).label
    tracking.rescrape(viewer.rt, id)
    return Done(message=f"{label} is read next.")


def set_tracking(viewer: Viewer, id: Id, given: Tracking) -> Done:
    """Stop or resume a profile's tracking. Its history stays"""
    label = find_profile(viewer, id).label
    tracking.set_tracking(viewer.rt, id, given.enabled)
    return Done(message=f"{'Resumed' if given.enabled else 'Stopped'} tracking {label}.")


def set_blocked(viewer: Viewer, id: Id, given: Blocking) -> Done:
    """Block a profile from planning, imports, leaderboards and read tokens, or unblock it"""
    label = find_profile(viewer, id).label
    tracking.set_blocked(viewer.rt, id, given.blocked)
    return Done(message=f"{'Blocked' if given.blocked else 'Unblocked'} {label}.")


def set_video_sync(viewer: Viewer, id: Id, given: VideoSync) -> Done:
    """Switch a channel's video tracking off, on, or to PRO"""
    profile = find_profile(viewer, id)
    if profile.platform != "youtube":
        raise PostboxError("Only YouTube channels have video tracking.")
    if given.mode != "off" and profile.state not in ("tracked", "missing"):
        raise PostboxError(f"This channel is {profile.state}, so its videos cannot be tracked.")
    sync_modes.set_mode(viewer.rt, id, given.mode, viewer.user_id)
    mode = given.mode.replace("pro", "PRO")
    return Done(message=f"The video tracking of {profile.label} is {mode}.")


def set_handle(viewer: Viewer, id: Id, given: NewHandle) -> Done:
    """Point an Instagram profile, with its history, at a new handle"""
    label = find_profile(viewer, id).label
    return Done(message=f"{label} is now @{tracking.point_at(viewer.rt, id, given.handle)}.")


def unwatch_profile(viewer: Viewer, id: Id, given: Watcher) -> Done:
    """Take a profile out of a workspace. Out of its last one, it is no longer tracked"""
    label = find_profile(viewer, id).label
    if not tracking.unwatch(viewer.rt, id, workspace_in_sight(viewer, given.workspace)):
        raise PostboxError("The profile is not in this workspace.")
    return Done(message=f"Took {label} out of {given.workspace}.")


def erase_profile(viewer: Viewer, id: Id, given: Erasure) -> Done:
    """Delete a profile's details, history, videos and pictures for good"""
    label = find_profile(viewer, id).label
    if given.confirm.removeprefix("@").lower() != label.removeprefix("@").lower():
        raise UsageError(f"Nothing was erased. To confirm, type {label}.")
    erasure.erase(viewer.rt, id)
    return Done(message=f"Erased profile {id}.")
