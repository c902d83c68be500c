"""How far the search for a profile's related channels has come."""

from collections.abc import Sequence
from datetime import datetime

from chalicelib.core.runtime import Runtime

_MARK_PENDING = """
    update social_profiles p
    set related_channels_status = 'pending', related_channels_status_at = %s
    where id = any(%s) and not is_seeking_related(p) returning id
"""

_SET_STATUS = """
    update social_profiles set
        related_channels_status = %s, related_channels_status_at = %s, related_channels_error = %s,
        related_channels_searched_at = coalesce(%s, related_channels_searched_at)
    where id = %s
"""

_RESET = """
    update social_profiles p set related_channels_status = null, related_channels_status_at = %s,
        related_channels_error = 'Reset after being stuck in ' || related_channels_status || '.'
    where id = any(%s) and is_seeking_related(p) and related_channels_status_at < %s
"""


def mark_pending(rt: Runtime, profile_ids: Sequence[int]) -> list[int]:
    """Return those whose search was not under way already."""
    pending = rt.db.execute(_MARK_PENDING, [rt.now(), list(profile_ids)])
    return [profile_id for (profile_id,) in pending]


def set_status(
    rt: Runtime,
    profile_id: int,
    status: str | None,
    error: str | None = None,
    at: datetime | None = None,
) -> None:
    searched_at = rt.now() if status == "completed" else None
    rt.db.execute(_SET_STATUS, [status, at or rt.now(), error, searched_at, profile_id])


def reset_stuck(rt: Runtime, profile_ids: list[int], before: datetime) -> int:
    """Reset those whose status is still older than `before`, and return their number."""
    return rt.db.execute(_RESET, [rt.now(), profile_ids, before]).rowcount
