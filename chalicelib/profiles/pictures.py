"""Copies a profile's picture to storage before its link expires."""

import logging

from chalicelib.core.database import scalar
from chalicelib.core.runtime import Runtime
from chalicelib.profiles.file_deletion import delete_files
from chalicelib.profiles.picture_download import UnusablePicture, download_picture
from chalicelib.work.tasks import enqueue

log = logging.getLogger(__name__)

_UNCOPIED_URL = """
    select thumbnail_url from social_profiles
    where id = %s and thumbnail_url <> '' and sanitized_at is null
      and picture_path(thumbnail_url) is distinct from picture_path(thumbnail_copied_url)
"""

_COPIED = """
    select id, thumbnail_path from social_profiles
    where id > %s and thumbnail_path is not null and thumbnail_copied_url is not null
    order by id limit %s
"""
# The key stays, so that an erasure still finds the file if it turns up again.
_FORGET_COPIES = """
    update social_profiles set thumbnail_copied_url = null
    where id in (select id from social_profiles where id = any(%s) for no key update skip locked)
    returning id
"""


def copy_profile_picture(rt: Runtime, profile_id: int) -> None:
    url = scalar(rt.db, _UNCOPIED_URL, [profile_id])
    if url is None:
        return
    rt.storage.require_room()
    try:
        picture = download_picture(rt.settings, url)
    except UnusablePicture as reason:
        # The next reading brings a fresh link and asks again.
        log.warning("Picture not copied: %s", reason, extra={"fields": {"profile": profile_id}})
        return
    key = f"thumbnails/profiles/{profile_id}.{picture.extension}"
    with rt.db.transaction():
        # Locked, so that neither a newer picture nor an erasure can slip in before the write.
        current = rt.db.execute(
            "select thumbnail_path from social_profiles where id = %s and sanitized_at is null"
            " and picture_path(thumbnail_url) = picture_path(%s) for no key update",
            [profile_id, url],
        ).fetchone()
        if current is None:
            return
        rt.storage.put(key, picture.content, picture.content_type)
        if current[0] not in (None, key):
            delete_files(rt, [current[0]])
        rt.db.execute(
            "update social_profiles set thumbnail_path = %s, thumbnail_copied_url = %s"
            " where id = %s",
            [key, url, profile_id],
        )


def replace_lost_pictures(rt: Runtime, after: int, limit: int) -> tuple[int | None, int]:
    """Look at the profiles that follow id `after`. Return the last id, and how many lack a file."""
    copied = rt.db.execute(_COPIED, [after, limit]).fetchall()
    if lost := [profile_id for profile_id, key in copied if not rt.storage.has(key)]:
        with rt.db.transaction():
            payloads = [{"profile_id": id} for (id,) in rt.db.execute(_FORGET_COPIES, [lost])]
            enqueue(rt, "thumbnails", "refetch_profile_picture", payloads)
    return copied[-1][0] if copied else None, len(lost)
