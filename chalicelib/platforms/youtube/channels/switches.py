"""Switching a channel's video sync, and PRO, on and off."""

from collections.abc import Sequence

from chalicelib.core.runtime import Runtime
from chalicelib.profiles.pro import end_pro_and_lock, lift_pro_lock, start_pro
from chalicelib.work.alerts import clear_alert

# After a pause, or with a higher limit, the first sync is due again.
_ENABLE = """
    insert into youtube_video_syncs as s (
        social_profile_id, video_tracking_start_date, requested_by)
    select unnest(%(ids)s::bigint[]), %(today)s, %(user)s
    on conflict (social_profile_id) do update set
        auto_sync_enabled = true, fail_streak = 0, last_failed_on = null,
        video_tracking_start_date = coalesce(s.video_tracking_start_date, %(today)s),
        requested_by = excluded.requested_by,
        first_sync_at = case when s.auto_sync_enabled and s.social_profile_id <> all(%(promoted)s)
            then s.first_sync_at end
    returning social_profile_id, first_sync_at is null
"""


def enable_sync(
    rt: Runtime, profile_ids: Sequence[int], requested_by: int | None, pro: bool = False
) -> list[int]:
    """Return the channels whose first sync is due, for the caller to hand to request_sync."""
    ids = sorted(set(profile_ids))
    with rt.db.transaction():
        lift_pro_lock(rt, ids)
        promoted = start_pro(rt, ids) if pro else []
        values = {"ids": ids, "today": rt.today(), "user": requested_by, "promoted": promoted}
        enabled = rt.db.execute(_ENABLE, values).fetchall()
        _clear_alerts(rt, ids)
    return [profile_id for profile_id, first_is_due in enabled if first_is_due]


def disable_sync(rt: Runtime, profile_id: int) -> None:
    """Also ends PRO, and sets the lock that keeps auto-PRO and the repair away. History stays."""
    with rt.db.transaction():
        end_pro_and_lock(rt, profile_id)
        rt.db.execute(
            "update youtube_video_syncs set auto_sync_enabled = false, sync_requested_at = null"
            " where social_profile_id = %s",
            [profile_id],
        )
        _clear_alerts(rt, [profile_id])


def _clear_alerts(rt: Runtime, profile_ids: list[int]) -> None:
    keys = [f"youtube-sync:{profile_id}" for profile_id in profile_ids]
    query = "select key from alerts where cleared_at is null and key = any(%s)"
    for (key,) in rt.db.execute(query, [keys]).fetchall():
        clear_alert(rt, key)
