"""Reading videos and storing them, with their readings."""

import json
from collections.abc import Collection, Sequence
from typing import Any

from chalicelib.core.runtime import Runtime
from chalicelib.platforms.youtube.api import quota
from chalicelib.platforms.youtube.api.client import BATCH_GET_STATS, Api, ApiFailure
from chalicelib.platforms.youtube.api.resources import Video, VideoCounts
from chalicelib.platforms.youtube.batches import IDS_PER_CALL
from chalicelib.platforms.youtube.channels.eligibility import video_limits
from chalicelib.platforms.youtube.videos.thumbnails import request_thumbnails

# With maxHeight the player's size shows the aspect ratio. Google documents no maxResults for a
# look-up by id; it is sent in case its default of 5 does apply, which would read as removals.
_DETAILS = {
    "part": "snippet,contentDetails,statistics,player",
    "maxHeight": 720,
    "maxResults": IDS_PER_CALL,
}

# An upsert would draw an id for every video that is read again.
_INSERT_NEW = """
    insert into youtube_videos (social_profile_id, video_id, published_at, created_at)
    select c.id, fetched.id, fetched.published_at, %(now)s
    from jsonb_to_recordset(%(videos)s::jsonb) fetched (
        id text collate "C", channel_id text collate "C", published_at timestamptz)
    join syncing_channels(%(limit)s, %(pro_limit)s) c on c.external_id = fetched.channel_id
    where fetched.published_at is not null
      and not exists (select from youtube_videos where video_id = fetched.id)
    order by fetched.id
    on conflict do nothing
"""

_UPDATE_DETAILS = """
    update youtube_videos v set
        title = coalesce(fetched.title, v.title),
        published_at = coalesce(fetched.published_at, v.published_at),
        duration_seconds = coalesce(fetched.seconds, v.duration_seconds),
        is_vertical = coalesce(fetched.is_vertical, v.is_vertical),
        has_shorts_link = fetched.has_shorts_link or v.has_shorts_link,
        taken_by_first_sync = %(first_sync)s or v.taken_by_first_sync,
        removed_at = null, details_read_at = %(now)s
    from jsonb_to_recordset(%(videos)s::jsonb) fetched (
        id text collate "C", title text, published_at timestamptz, seconds integer,
        is_vertical boolean, has_shorts_link boolean)
    where v.video_id = fetched.id
    returning v.video_id, cardinality(thumbnail_keys(v)) < 4 as lacks_thumbnail
"""

_MARK_REMOVED = """
    update youtube_videos set removed_at = %s where video_id = any(%s) and removed_at is null
"""

# Only eligible videos get a reading; the others keep just their newest counts.
_STORE_COUNTS = """
    with counted as (
        update youtube_videos v
        set view_count = fetched.view_count, like_count = fetched.like_count,
            comment_count = fetched.comment_count, stats_read_at = %(now)s
        from jsonb_to_recordset(%(counts)s::jsonb) fetched (
            id text collate "C", view_count bigint, like_count bigint, comment_count bigint)
        where v.video_id = fetched.id
        returning v.id, v.social_profile_id, v.view_count, v.like_count, v.comment_count
    )
    insert into youtube_video_daily_metrics
    select id, %(today)s, view_count, like_count, comment_count from counted
    where id = any(array(
        select v.id from syncing_channels(%(limit)s, %(pro_limit)s) c,
            eligible_videos(c.id, c.start_date, c.video_limit) v
        where c.id = any(array(select distinct social_profile_id from counted))))
    on conflict (youtube_video_id, date) do update set view_count = excluded.view_count,
        like_count = excluded.like_count, comment_count = excluded.comment_count
"""


def unknown(rt: Runtime, video_ids: Sequence[str]) -> list[str]:
    """Those that are not stored, or are stored as removed."""
    query = "select video_id from youtube_videos where video_id = any(%s) and removed_at is null"
    known = {video_id for (video_id,) in rt.db.execute(query, [list(video_ids)])}
    return [video_id for video_id in video_ids if video_id not in known]


def fetch_videos(
    rt: Runtime, video_ids: list[str], shorts: Collection[str] = (), pushed: bool = False
) -> None:
    """Task: fetch videos that a push or a feed has named. A push may mean a new thumbnail."""
    # While this task waited, later polls have named the same videos again.
    wanted = video_ids if pushed else unknown(rt, video_ids)
    read_details(Api(rt), wanted, shorts, new_thumbnails=pushed)


def read_details(
    api: Api,
    video_ids: Sequence[str],
    shorts: Collection[str] = (),
    *,
    keep: int = 0,
    first_sync: bool = False,
    new_thumbnails: bool = False,
) -> None:
    """Store what videos.list says, and mark the videos that it does not know as removed."""
    rt = api.rt
    for asked, items in api.by_id("videos", video_ids, _DETAILS, keep):
        videos = {item["id"]: Video.model_validate(item) for item in items}
        fetched = [_details(video, video.id in shorts) for video in videos.values()]
        values = _prepare_day(rt) | {"videos": json.dumps(fetched), "first_sync": first_sync}
        with rt.db.transaction():
            rt.db.execute(_INSERT_NEW, values)
            stored = rt.db.execute(_UPDATE_DETAILS, values).fetchall()
            absent = [video_id for video_id in asked if video_id not in videos]
            rt.db.execute(_MARK_REMOVED, [values["now"], absent])
            _store_counts(rt, list(videos.values()), values)
            pictured = [videos[video_id] for video_id, lacks in stored if lacks or new_thumbnails]
            request_thumbnails(rt, pictured, new_thumbnails)


def read_counts(api: Api, video_ids: Sequence[str], removed: Collection[str]) -> None:
    """Store counts from batchGetStats, and leave the rest to videos.list.

    Those are the videos that it could not count, and the `removed` ones that it shows to be back.
    """
    rt, open_ids = api.rt, dict.fromkeys(video_ids)
    waits: list[quota.QuotaWait] = []
    try:
        for asked, items in api.by_id(BATCH_GET_STATS, video_ids, {"part": "id,statistics"}):
            found = {item["id"]: VideoCounts.model_validate(item) for item in items}
            counted = [
                v for v in found.values() if v.view_count is not None and v.id not in removed
            ]
            still_gone = [key for key in asked if key in removed and key not in found]
            store_counts(rt, counted)
            for video_id in [video.id for video in counted] + still_gone:
                del open_ids[video_id]
    except quota.QuotaWait as wait:
        if isinstance(wait, quota.MinuteFull) and not _may_spill(api, len(open_ids)):
            raise
        waits.append(wait)
    except ApiFailure:
        pass  # videos.list has the same counts.
    try:
        read_details(api, list(open_ids))
    except quota.QuotaWait as wait:
        # Either bucket can give the counts, so wait for the one that has quota again first.
        raise min([wait, *waits], key=lambda wait: wait.until) from None


def store_counts(rt: Runtime, videos: Sequence[VideoCounts]) -> None:
    """Store today's counts of known videos. Call it outside a transaction."""
    _store_counts(rt, videos, _prepare_day(rt))


def _may_spill(api: Api, videos: int) -> bool:
    """Whether the shared bucket can spare the calls, to save waiting for the next minute."""
    shared = quota.pool_quota(api.rt, "shared")
    floor = max(api.reserve, shared.limit * api.rt.settings.youtube_spill_above_percent / 100)
    return shared.left - videos / IDS_PER_CALL >= floor


def _prepare_day(rt: Runtime) -> dict[str, Any]:
    """Make today's partition and return the queries' values. Call it outside a transaction."""
    now = rt.now()
    rt.db.execute("select ensure_video_reading_months(%s, %s)", [now.date(), now.date()])
    return video_limits(rt) | {"now": now, "today": now.date()}


def _store_counts(rt: Runtime, videos: Sequence[VideoCounts], day: dict[str, Any]) -> None:
    fields = set(VideoCounts.model_fields)
    counts = json.dumps([video.model_dump(include=fields) for video in videos])
    rt.db.execute(_STORE_COUNTS, day | {"counts": counts})


def _details(video: Video, has_shorts_link: bool) -> dict[str, Any]:
    return video.model_dump(mode="json", include={"id", "channel_id", "title", "published_at"}) | {
        "seconds": None if video.duration is None else int(video.duration.total_seconds()),
        "is_vertical": video.is_vertical,
        "has_shorts_link": has_shorts_link,
    }
