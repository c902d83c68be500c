"""Erases all that is stored about a profile, and keeps it from being imported again."""

from chalicelib.actions.tracking import cancel_open_job, claim
from chalicelib.analytics.boards.refresh import request_refresh
from chalicelib.core.runtime import Runtime
from chalicelib.profiles.columns import VIDEO_FILES
from chalicelib.profiles.file_deletion import delete_files

_FILES = f"""
    select unnest(array[{VIDEO_FILES}])
    from (select * from youtube_videos where social_profile_id = %s order by id for update) videos
"""

# Deleting the row takes along whatever refers to it, also in tables that are added later.
_DELETE = "delete from social_profiles where id = %s returning external_id, created_at"

_LEAVE_MARKER = """
    insert into social_profiles
        (id, platform, handle, external_id, created_at, tracking_enabled, sanitized_at)
    overriding system value values (%s, %s, %s, %s, %s, false, %s)
"""

# These have no foreign key. Rollups are indexed by day first, so each day is probed.
_DERIVED = (
    """delete from dashboard_daily_rollups where social_profile_id = %(id)s and date = any(array(
        select generate_series(min(date), max(date), '1 day')::date
        from dashboard_daily_rollups))""",
    """update leaderboards set (profile_ids, metric_values, reading_dates) = (
        select profile_ids[:place - 1] || profile_ids[place + 1:],
            metric_values[:place - 1] || metric_values[place + 1:],
            reading_dates[:place - 1] || reading_dates[place + 1:]
        from array_position(profile_ids, %(id)s::bigint) place)
    where platform = %(platform)s and %(id)s = any(profile_ids)""",
    """update collector_jobs set result = null
    where handle = %(handle)s and source = %(platform)s and result is not null""",
)


def erase(rt: Runtime, profile_id: int) -> None:
    """What stays is a marker with the Instagram handle or the channel id."""
    with rt.db.transaction():
        profile = claim(rt, profile_id)
        cancel_open_job(rt, profile, "The profile was erased.")
        picture = "select thumbnail_path from social_profiles where id = %s for update"
        files = [
            key for query in (picture, _FILES) for (key,) in rt.db.execute(query, [profile_id])
        ]
        ((external_id, created_at),) = rt.db.execute(_DELETE, [profile_id])
        handle = profile.handle if profile.platform == "instagram" else None
        marker = [profile_id, profile.platform, handle, external_id, created_at, rt.now()]
        rt.db.execute(_LEAVE_MARKER, marker)
        for statement in _DERIVED:
            rt.db.execute(statement, profile._asdict() | {"id": profile_id})
        request_refresh(rt, "profile_erased")
        delete_files(rt, [key for key in files if key])
