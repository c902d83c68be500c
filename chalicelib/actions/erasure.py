"""Erases all that is stored about a profile, and keeps it from being imported again."""

from chalicelib.actions.tracking import hold_profile
from chalicelib.analytics.boards.refresh import request_refresh
from chalicelib.analytics.forgetting import forget_profile
from chalicelib.collectors.handles import cancel_open_job, forget_results
from chalicelib.core.runtime import Runtime
from chalicelib.profiles import changes
from chalicelib.profiles.file_deletion import delete_files


def erase(rt: Runtime, profile_id: int) -> None:
    """What stays is a marker with the handle or the id, whichever identifies the profile."""
    with rt.db.transaction():
        platform, handle, _ = hold_profile(rt, profile_id)
        cancel_open_job(rt, platform.name, handle, "The profile was erased.")
        files = changes.lock_picture(rt, profile_id) + platform.reads(rt).lock_files(profile_id)
        kept_handle = handle if platform.key_column == "handle" else None
        changes.replace_with_marker(rt, profile_id, kept_handle)
        forget_profile(rt, profile_id, platform.name)
        forget_results(rt, platform.name, handle)
        request_refresh(rt, "profile_erased")
        delete_files(rt, files)
