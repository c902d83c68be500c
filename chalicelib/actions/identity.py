"""Which account a profile is: its handles, and making two profiles one."""

from datetime import datetime

from pydantic import Field

from chalicelib.access.viewers import Viewer
from chalicelib.actions import erasure, tracking
from chalicelib.actions.listing import Query
from chalicelib.actions.models import Done, Id
from chalicelib.actions.profiles import find_profile
from chalicelib.actions.scope import profiles_in_sight
from chalicelib.analytics.forgetting import forget_profile
from chalicelib.core.database import scalar
from chalicelib.core.errors import PostboxError, Refusal, UsageError
from chalicelib.core.fields import Model, ShortText
from chalicelib.core.runtime import Runtime
from chalicelib.profiles import identity

_HANDLES = """
    select lost_handle, handle_lost_at, array(
        select handle from earlier_handles where social_profile_id = p.id
        order by replaced_at desc, handle)
    from social_profiles p where id = %s
"""

_IS_PLANNABLE = "select is_plannable(p) from social_profiles p where id = %s"
_IS_UNERASED = "select sanitized_at is null from social_profiles where id = %s"


class NewHandle(Model):
    handle: ShortText = Field(description="A handle or link.")
    merge: bool = Field(False, description="If another profile has the handle, merge it into this.")


class Merge(Model):
    into: Id = Field(description="The profile that stays.")


class EarlierHandle(Model):
    handle: ShortText


class HandleTaken(Refusal):
    """The pages answer this with an offer to merge."""

    def __init__(self, profile_id: int, handle: str, other_id: int, consequences: str) -> None:
        super().__init__(
            409,
            "handle_taken",
            f"@{handle} is already another profile here, number {other_id}."
            " If both are the same account, send `merge: true` to make them one.",
        )
        self.profile_id, self.handle, self.other_id = profile_id, handle, other_id
        self.consequences = consequences


class LostHandleFilter(Model):
    workspace: ShortText | None = None


class LostHandle(Model):
    id: int
    title: str | None
    lost_handle: str
    handle_lost_at: datetime


class Handles(Model):
    handle: str | None
    earlier: list[str] = Field(description="The latest first. Search and imports follow them.")
    lost_handle: str | None
    handle_lost_at: datetime | None


def list_lost_handles(viewer: Viewer, filters: LostHandleFilter) -> Query[LostHandle]:
    """List the tracked profiles whose handle another account has taken, the latest first"""
    source = profiles_in_sight(viewer, filters.workspace)
    profiles = Query(LostHandle, viewer.rt, source, "handle_lost_at desc, id desc")
    # The index social_profiles_unusual has the missing profiles.
    missing = profiles.where("missing_since is not null and tracking_enabled")
    return missing.where("handle_lost_at is not null")


def show_handles(viewer: Viewer, id: Id) -> Handles:
    """Show a profile's earlier handles, and whether another account has taken its last one"""
    profile = find_profile(viewer, id)
    ((lost_handle, lost_at, earlier),) = viewer.rt.db.execute(_HANDLES, [id])
    return Handles(
        handle=profile.handle, earlier=earlier, lost_handle=lost_handle, handle_lost_at=lost_at
    )


def set_handle(viewer: Viewer, id: Id, change: NewHandle) -> Done:
    """Point a profile, with its history, at a new handle"""
    rt, label = viewer.rt, find_profile(viewer, id).label
    with rt.db.transaction():
        platform = _hold_by_handle(rt, id).platform
        handle = tracking.one_handle(platform, change.handle)
        other_id = identity.handle_owner(rt, platform.name, handle)
        if other_id is None or other_id == id:
            identity.give_handle(rt, id, handle)
            message = f"{label} is now @{handle}."
        else:
            if identity.is_erased(rt, other_id):
                raise PostboxError(f"@{handle} is barred, because its profile was erased.")
            consequences = describe_merge(viewer, other_id, id)
            if not change.merge:
                raise HandleTaken(id, handle, other_id, consequences)
            _merge(rt, other_id, id, handle)
            message = f"Merged profile {other_id} into {label}, which is now @{handle}."
        if scalar(rt.db, _IS_PLANNABLE, [id]):
            tracking.rescrape(rt, id)
    return Done(message=message)


def describe_merge(viewer: Viewer, from_id: int, into_id: int) -> str:
    """What a merge would do, or the reason why it cannot be done."""
    source, target = find_profile(viewer, from_id), find_profile(viewer, into_id)
    with viewer.rt.db.transaction():
        _check_merge(viewer.rt, from_id, into_id)
    readings, watchers = identity.at_stake(viewer.rt, from_id)
    return (
        f"The history, posts and fields of {source.label} (profile {from_id}; readings:"
        f" {readings:,}; workspaces: {watchers:,}) go to {target.label} (profile {into_id})."
    )


def merge_profile(viewer: Viewer, id: Id, change: Merge) -> Done:
    """Move a profile's history, watchers and posts into another, and delete it"""
    rt = viewer.rt
    source, target = find_profile(viewer, id), find_profile(viewer, change.into)
    with rt.db.transaction():
        _check_merge(rt, id, target.id)
        _merge(rt, id, target.id, identity.handle_to_keep(rt, id, target.id))
    label = find_profile(viewer, target.id).label
    return Done(message=f"Merged {source.label} into profile {target.id}, which is {label}.")


def forget_handle(viewer: Viewer, id: Id, change: EarlierHandle) -> Done:
    """Forget an earlier handle, so that importing it tracks the account that has it now"""
    label, handle = find_profile(viewer, id).label, change.handle.removeprefix("@").lower()
    if not identity.forget_handle(viewer.rt, id, handle):
        raise PostboxError(f"@{handle} is not an earlier handle of {label}.")
    return Done(message=f"@{handle} no longer leads to {label}.")


def erase_renamed_profile(rt: Runtime, profile_id: int) -> None:
    """A task for a profile that has turned out to be an erased account under a new handle."""
    if scalar(rt.db, _IS_UNERASED, [profile_id]):
        erasure.erase(rt, profile_id)


def _hold_by_handle(rt: Runtime, profile_id: int) -> tracking.HeldProfile:
    held = tracking.hold_profile(rt, profile_id)
    if held.platform.key_column != "handle":
        raise PostboxError(
            f"On {held.platform.label}, a profile is followed by its id, whatever its handle."
        )
    return held


def _check_merge(rt: Runtime, from_id: int, into_id: int) -> None:
    if from_id == into_id:
        raise UsageError("A profile cannot be merged into itself.")
    if identity.is_erased(rt, from_id) or identity.is_erased(rt, into_id):
        raise PostboxError("One of the two profiles was erased, and stays so.")
    platforms = {tracking.hold_profile(rt, each).platform.name for each in (from_id, into_id)}
    if len(platforms) > 1:
        raise PostboxError("The two profiles are on different platforms.")
    if identity.are_different_accounts(rt, from_id, into_id):
        raise PostboxError("The two profiles have different account ids, so they are two accounts.")


def _merge(rt: Runtime, from_id: int, into_id: int, handle: str | None) -> None:
    platform = _hold_by_handle(rt, into_id).platform
    identity.merge(rt, from_id, into_id, handle)
    forget_profile(rt, from_id, platform.name)
