"""A profile's PRO flag, and the lock that keeps auto-PRO and the repair away from it."""

from chalicelib.core.runtime import Runtime


def start_pro(rt: Runtime, profile_ids: list[int]) -> list[int]:
    """Return those that were not PRO before."""
    promoted = rt.db.execute(
        "update social_profiles set pro_enabled = true"
        " where id = any(%s) and not pro_enabled returning id",
        [profile_ids],
    )
    return [profile_id for (profile_id,) in promoted]


def end_pro_and_lock(rt: Runtime, profile_id: int) -> None:
    rt.db.execute(
        "update social_profiles set pro_enabled = false, pro_auto_activation_blocked_at = %s"
        " where id = %s",
        [rt.now(), profile_id],
    )


def lift_pro_lock(rt: Runtime, profile_ids: list[int]) -> None:
    rt.db.execute(
        "update social_profiles set pro_auto_activation_blocked_at = null"
        " where id = any(%s) and pro_auto_activation_blocked_at is not null",
        [profile_ids],
    )
