"""What an admin decides about one profile: read it now, stop it, or block it.

Each function takes its locks in the usual order, the open job before the profile.
"""

from typing import NamedTuple

from chalicelib.actions.workspaces import let_go
from chalicelib.analytics.boards.refresh import request_refresh
from chalicelib.collectors.handles import cancel_open_job, open_to_everyone
from chalicelib.collectors.jobs import lock_queueing
from chalicelib.core.database import scalar
from chalicelib.core.errors import PostboxError, UsageError
from chalicelib.core.runtime import Runtime
from chalicelib.platforms.interface import Platform
from chalicelib.platforms.links import Unusable, find_links, parse_handle
from chalicelib.platforms.registry import PLATFORMS
from chalicelib.profiles import changes, watchers

_PROFILE = """
    select platform, handle, is_plannable(p) from social_profiles p
    where id = %s and sanitized_at is null
"""

_IS_WATCHED = "select true from watchers where workspace_id = %s and social_profile_id = %s"


class HeldProfile(NamedTuple):
    platform: Platform
    handle: str | None
    plannable: bool


def hold_profile(rt: Runtime, profile_id: int) -> HeldProfile:
    """Call first in a transaction. Until it ends, no job is queued and no handle changes."""
    lock_queueing(rt)
    row = rt.db.execute(_PROFILE, [profile_id]).fetchone()
    if row is None:
        raise PostboxError("This profile has been erased.")
    platform, handle, plannable = row
    return HeldProfile(PLATFORMS[platform], handle, plannable)


def rescrape(rt: Runtime, profile_id: int) -> None:
    with rt.db.transaction():
        platform, handle, plannable = hold_profile(rt, profile_id)
        if handle is None and platform.key_column == "handle":
            raise PostboxError("This profile has lost its handle. Give it its new one first.")
        if not plannable:
            raise PostboxError("This profile is blocked or not tracked. Resume its tracking first.")
        reads = platform.reads(rt)
        if reason := reads.why_off():
            raise PostboxError(reason)
        reads.queue_first([profile_id])
        open_to_everyone(rt, platform.name, handle)


def set_tracking(rt: Runtime, profile_id: int, enabled: bool) -> None:
    with rt.db.transaction():
        platform, handle, _ = hold_profile(rt, profile_id)
        if not enabled:
            cancel_open_job(rt, platform.name, handle, "Its tracking was stopped.")
        changes.set_tracking(rt, profile_id, enabled)


def set_blocked(rt: Runtime, profile_id: int, blocked: bool) -> None:
    with rt.db.transaction():
        platform, handle, _ = hold_profile(rt, profile_id)
        if blocked:
            cancel_open_job(rt, platform.name, handle, "The profile was blocked.")
        changes.set_blocked(rt, profile_id, blocked)
        request_refresh(rt, "block_changed")


def one_handle(platform: Platform, text: str) -> str:
    link, *others = find_links(text) or [parse_handle(text, platform.name)]
    if isinstance(link, Unusable):
        raise UsageError(f"That is no handle: {link.reason}.")
    if others or link.platform != platform.name:
        raise UsageError(f"Give one {platform.label} handle or link.")
    return link.reference


def unwatch(rt: Runtime, profile_id: int, workspace_id: int | None) -> bool:
    """Return whether the profile was in the workspace. Out of its last one, it is not tracked."""
    with rt.db.transaction():
        hold_profile(rt, profile_id)
        if workspace_id is None or not scalar(rt.db, _IS_WATCHED, [workspace_id, profile_id]):
            return False
        let_go(rt, workspace_id, profile_id, "Its tracking was stopped.")
        watchers.remove_watcher(rt, workspace_id, profile_id)
        request_refresh(rt, "unwatched")
    return True
