"""Fetches thumbnails again whose files are gone. Their addresses must come from the API."""

from chalicelib.core.runtime import Runtime
from chalicelib.platforms.youtube.api.client import Api
from chalicelib.platforms.youtube.api.keys import configured_keys
from chalicelib.platforms.youtube.batches import batches
from chalicelib.platforms.youtube.videos.storing import read_details
from chalicelib.work.tasks import enqueue

_STORED = """
    select id, thumbnail_keys(video) from youtube_videos video
    where id > %s and removed_at is null order by id limit %s
"""
_FORGET = """
    update youtube_videos set
        thumbnail_path = case when thumbnail_path <> all(%(keys)s) then thumbnail_path end,
        thumbnail_path_large =
            case when thumbnail_path_large <> all(%(keys)s) then thumbnail_path_large end,
        thumbnail_path_medium =
            case when thumbnail_path_medium <> all(%(keys)s) then thumbnail_path_medium end,
        thumbnail_path_thumbnail =
            case when thumbnail_path_thumbnail <> all(%(keys)s) then thumbnail_path_thumbnail end
    where id in (
        select id from youtube_videos where id = any(%(ids)s) for no key update skip locked)
    returning video_id
"""
_STILL_WANTED = """
    select video_id from youtube_videos v join social_profiles p on p.id = v.social_profile_id
    where video_id = any(%s) and is_visible(p)
"""


def replace_lost_thumbnails(rt: Runtime, after: int, limit: int) -> tuple[int | None, int]:
    """Look at the videos that follow id `after`. Return the last id, and how many lack a file."""
    if not configured_keys(rt):
        return None, 0
    videos = rt.db.execute(_STORED, [after, limit]).fetchall()
    lost = {key: id for id, keys in videos for key in keys if not rt.storage.has(key)}
    ids = sorted(set(lost.values()))
    if lost:
        with rt.db.transaction():
            forgotten = [id for (id,) in rt.db.execute(_FORGET, {"keys": list(lost), "ids": ids})]
            payloads = [{"video_ids": batch} for batch in batches(forgotten)]
            enqueue(rt, "imports-youtube-video", "refetch_video_thumbnails", payloads)
    return videos[-1][0] if videos else None, len(ids)


def refetch_video_thumbnails(rt: Runtime, video_ids: list[str]) -> None:
    """Task: reading a video's details asks for the sizes that it lacks."""
    api = Api(rt)
    wanted = [video_id for (video_id,) in rt.db.execute(_STILL_WANTED, [video_ids])]
    read_details(api, wanted, keep=api.reserve)
