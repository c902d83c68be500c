"""Erases all that is stored about a profile, and keeps it from being imported again."""

from chalicelib.core.runtime import Runtime
from chalicelib.planning.tracking import cancel_open_job, claim

_FILES = """
    select unnest(array[thumbnail_path, thumbnail_path_large, thumbnail_path_medium,
                        thumbnail_path_thumbnail])
    from (select * from youtube_videos where social_profile_id = %s order by id for update) videos
"""

# Deleting the row takes along whatever refers to it, also in tables that are added later.
_DELETE = "delete from social_profiles where id = %s returning external_id, created_at"

_LEAVE_MARKER = """
    insert into social_profiles
        (id, platform, handle, external_id, created_at, tracking_enabled, sanitized_at)
    overriding system value values (%s, %s, %s, %s, %s, false, %s)
"""

# These have no foreign key.
_DERIVED = (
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
        rt.storage.delete([key for key in files if key])
