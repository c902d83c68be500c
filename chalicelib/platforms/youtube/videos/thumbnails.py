"""Copies a video's thumbnail to storage, in four sizes."""

import logging
import time
from collections.abc import Sequence

from psycopg import sql

from chalicelib.core.runtime import Runtime
from chalicelib.platforms.youtube.api.resources import Video, best_picture
from chalicelib.platforms.youtube.batches import batches
from chalicelib.platforms.youtube.parallel import in_parallel
from chalicelib.profiles.file_deletion import delete_files
from chalicelib.profiles.picture_download import UnusablePicture, download_picture
from chalicelib.work.tasks import Defer, enqueue

log = logging.getLogger(__name__)

# A column, and YouTube's sizes that may fill it, the best first.
_SIZES = {
    "thumbnail_path": ("maxres", "standard", "high", "medium", "default"),
    "thumbnail_path_large": ("high", "medium", "default"),
    "thumbnail_path_medium": ("medium", "default"),
    "thumbnail_path_thumbnail": ("default",),
}
_VIDEOS_PER_TASK = 10
# No download starts later: with the slowest one on top, five tasks still fit one Lambda call.
_SECONDS_TO_START = 4

_STORED = """
    select video_id,
        v.thumbnail_path, thumbnail_path_large, thumbnail_path_medium, thumbnail_path_thumbnail
    from youtube_videos v join social_profiles p on p.id = v.social_profile_id
    where video_id = any(%s) and p.sanitized_at is null
"""
_LOCK = "select from youtube_videos where video_id = any(%s) order by id for no key update"
_SET_KEY = sql.SQL("update youtube_videos set {column} = %s where video_id = %s")

Copy = tuple[str, str, str]  # The video's id, the column and the picture's address.


def request_thumbnails(rt: Runtime, videos: Sequence[Video], again: bool) -> None:
    addresses = [
        (video.id, {name: best_picture(video.thumbnails, *sizes) for name, sizes in _SIZES.items()})
        for video in videos
        if video.thumbnails
    ]
    payloads = [{"videos": dict(b), "again": again} for b in batches(addresses, _VIDEOS_PER_TASK)]
    enqueue(rt, "thumbnails", "copy_video_thumbnails", payloads)


def copy_video_thumbnails(
    rt: Runtime, videos: dict[str, dict[str, str | None]], again: bool
) -> None:
    """Task: copy the sizes that are missing, or with `again` all of them."""
    storage, deadline = rt.storage, time.monotonic() + _SECONDS_TO_START
    storage.require_room()
    before = _stored_keys(rt, list(videos))
    wanted = [
        (video_id, column, url)
        for video_id, keys in before.items()
        for column, key in keys.items()
        if (url := videos[video_id][column]) and (again or key is None)
    ]
    failures: list[Exception] = []

    def copy(what: Copy) -> str | None:
        video_id, column, url = what
        try:
            if time.monotonic() > deadline and not again:
                raise Defer(rt.now())
            picture = download_picture(rt.settings, url)
            size = column.removeprefix("thumbnail_path").lstrip("_") or "original"
            # In hex: ids differ by letter case, which some file systems ignore.
            key = f"thumbnails/videos/{video_id.encode().hex()}/{size}.{picture.extension}"
            storage.put(key, picture.content, picture.content_type)
            return key
        except UnusablePicture as reason:
            log.warning("Thumbnail not copied: %s", reason, extra={"fields": {"video": video_id}})
        except Exception as failure:
            failures.append(failure)
        return None

    copied = [
        (video, column, key)
        for (video, column, _), key in zip(wanted, in_parallel(rt, copy, wanted), strict=True)
        if key
    ]
    with rt.db.transaction():
        rt.db.execute(_LOCK, [list(before)])
        current = _stored_keys(rt, list(before))
        for column in _SIZES:
            rows = [
                (key, video) for video, name, key in copied if name == column and video in current
            ]
            rt.db.cursor().executemany(_SET_KEY.format(column=sql.Identifier(column)), rows)
    # Files of videos that were deleted meanwhile, and files that one of another type has replaced.
    orphans = [key for video, _, key in copied if video not in current]
    replaced = [old for video, name, key in copied if (old := before[video][name]) and old != key]
    delete_files(rt, orphans + replaced)
    if failures:
        # A real failure first: it must use up a try, or a host that hangs is asked for ever.
        raise min(failures, key=lambda failure: isinstance(failure, Defer))


def _stored_keys(rt: Runtime, video_ids: list[str]) -> dict[str, dict[str, str | None]]:
    rows = rt.db.execute(_STORED, [video_ids])
    return {video_id: dict(zip(_SIZES, keys, strict=True)) for video_id, *keys in rows}
