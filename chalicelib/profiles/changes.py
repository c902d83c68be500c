"""Changes to one profile's row. The caller first deals with the profile's open job."""

from chalicelib.core.database import scalar
from chalicelib.core.runtime import Runtime

_SET_BLOCKED = """
    update social_profiles set blocked_at = case when %s then coalesce(blocked_at, %s) end
    where id = %s
"""

_DELETE = "delete from social_profiles where id = %s returning platform, external_id, created_at"

_LEAVE_MARKER = """
    insert into social_profiles
        (id, platform, handle, external_id, created_at, tracking_enabled, sanitized_at)
    overriding system value values (%s, %s, %s, %s, %s, false, %s)
"""


def set_tracking(rt: Runtime, profile_id: int, enabled: bool) -> None:
    query = "update social_profiles set tracking_enabled = %s where id = %s"
    rt.db.execute(query, [enabled, profile_id])


def set_blocked(rt: Runtime, profile_id: int, blocked: bool) -> None:
    rt.db.execute(_SET_BLOCKED, [blocked, rt.now(), profile_id])


def lock_picture(rt: Runtime, profile_id: int) -> list[str]:
    """Lock the profile, and return the key of its stored picture if it has one."""
    query = "select thumbnail_path from social_profiles where id = %s for update"
    key = scalar(rt.db, query, [profile_id])
    return [key] if key else []


def replace_with_marker(rt: Runtime, profile_id: int, kept_handle: str | None) -> None:
    """Deleting the row takes along whatever refers to it, also in tables that are added later."""
    ((platform, external_id, created_at),) = rt.db.execute(_DELETE, [profile_id])
    marker = [profile_id, platform, kept_handle, external_id, created_at, rt.now()]
    rt.db.execute(_LEAVE_MARKER, marker)


def delete_marker(rt: Runtime, profile_id: int) -> bool:
    """Remove all that bars an erased profile. False if the profile is not erased."""
    query = "delete from social_profiles where id = %s and sanitized_at is not null"
    if not rt.db.execute(query, [profile_id]).rowcount:
        return False
    rt.db.execute("select forget_earlier_handles(%s)", [profile_id])
    return True
