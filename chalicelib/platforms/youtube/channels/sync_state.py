"""The channels that a video sync or a feed poll works on."""

from dataclasses import dataclass, field
from datetime import date, datetime

from psycopg.rows import class_row

from chalicelib.core.runtime import Runtime
from chalicelib.platforms.youtube.channels.eligibility import video_limits

_LOAD = """
    select c.id, c.external_id, c.video_limit, s.first_sync_at, s.sync_requested_at,
        s.rss_etag, s.rss_last_modified, s.rss_last_poll_at, s.feed_fallback_on
    from syncing_channels(%(limit)s, %(pro_limit)s) c
    join youtube_video_syncs s on s.social_profile_id = c.id
    where %(ids)s::bigint[] is null or c.id = any(%(ids)s)
    order by s.rss_last_poll_at nulls first, c.id limit %(at_most)s
"""


@dataclass
class SyncedChannel:
    """A channel's stored sync state, and what this piece of work has found out about it."""

    id: int
    external_id: str
    video_limit: int
    first_sync_at: datetime | None
    sync_requested_at: datetime | None
    rss_etag: str | None
    rss_last_modified: str | None
    rss_last_poll_at: datetime | None
    feed_fallback_on: date | None
    listed: list[str] = field(default_factory=list)  # Ids of videos, known ones included.
    shorts: list[str] = field(default_factory=list)
    feed_failed: bool = False
    refusal: str | None = None


def load_channels(
    rt: Runtime, profile_ids: list[int] | None, at_most: int | None = None
) -> list[SyncedChannel]:
    """The syncing channels among these, or among all, with the longest unpolled first."""
    values = video_limits(rt) | {"ids": profile_ids, "at_most": at_most}
    return rt.db.cursor(row_factory=class_row(SyncedChannel)).execute(_LOAD, values).fetchall()
