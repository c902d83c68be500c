"""Reading channels and storing them."""

import json
from collections.abc import Iterator, Sequence

from chalicelib.core.clock import start_of
from chalicelib.core.runtime import Runtime
from chalicelib.platforms.youtube.api.client import Api, ApiFailure, Query
from chalicelib.platforms.youtube.api.resources import Channel, best_picture
from chalicelib.platforms.youtube.batches import IDS_PER_CALL

CHANNEL_QUERY: Query = {
    "part": "snippet,statistics,topicDetails,brandingSettings",
    "maxResults": IDS_PER_CALL,
}

_COUNTS = {"followers_count", "video_count", "view_count"}
_PROFILE_DATA = {"description", "country", "published_at", "topics", "keywords", "followers_hidden"}

_STORE = """
    with stored as (
        select p.id, p.external_id, p.tracking_enabled
        from jsonb_array_elements(%(channels)s::jsonb) channel,
            store_external_profile('youtube', channel, %(track)s, %(now)s) p
    ), settled as (
        update youtube_channel_updates set outcome = 'read' where date = %(today)s
          and social_profile_id = any(array(select id from stored where tracking_enabled))
    )
    select external_id, id from stored where id is not null
"""

_DUE = """
    select external_id, id from social_profiles p
    where id = any(%(ids)s) and platform = 'youtube' and is_plannable(p) and external_id is not null
      and (%(again)s or (last_scraped_at >= %(day_start)s) is not true)
"""


def fetch_channels(api: Api, channel_ids: Sequence[str], keep: int = 0) -> Iterator[Channel]:
    for _, items in api.by_id("channels", channel_ids, CHANNEL_QUERY, keep):
        yield from map(Channel.model_validate, items)


def store_channels(rt: Runtime, channels: Sequence[Channel], track: bool = False) -> dict[str, int]:
    """Store details, and a reading for those that are tracked. Return profile ids by channel id.

    `track` starts tracking them; a new one is untracked otherwise. Blocked and erased ones are
    left out.
    """
    details = [
        {
            "external_id": channel.id,
            "canonical_url": f"https://www.youtube.com/channel/{channel.id}",
            "title": channel.title,
            "handle": channel.handle,
            "thumbnail_url": best_picture(channel.thumbnails, "medium", "high", "default"),
            "profile_data": channel.model_dump(mode="json", include=_PROFILE_DATA),
            "counts": channel.model_dump(include=_COUNTS),
        }
        # In one order, so that two workers cannot deadlock.
        for channel in sorted(channels, key=lambda channel: channel.id or "")
        if channel.id
    ]
    now = rt.now()
    values = {"channels": json.dumps(details), "track": track, "now": now, "today": now.date()}
    return dict(rt.db.execute(_STORE, values).fetchall())


def update_channels(
    rt: Runtime, profile_ids: list[int], optional: bool = False, again: bool = False
) -> None:
    """Task: take today's reading of up to 50 channels, in one call.

    `optional` work leaves the duty reserve alone. `again` also reads those already read today.
    """
    values = {"ids": profile_ids, "again": again, "day_start": start_of(rt.today())}
    due: dict[str, int] = dict(rt.db.execute(_DUE, values).fetchall())
    api = Api(rt)
    try:
        channels = list(fetch_channels(api, list(due), api.reserve if optional else 0))
    except ApiFailure:
        _settle(rt, list(due.values()), "unavailable")
        raise
    found = {channel.id for channel in channels}
    absent = [profile_id for channel_id, profile_id in due.items() if channel_id not in found]
    with rt.db.transaction():
        store_channels(rt, channels)
        rt.db.execute(
            "select count_not_found(id, %s, %s) from unnest(%s::bigint[]) id",
            [rt.settings.missing_after_days, rt.now(), absent],
        )
        _settle(rt, absent, "not_found")


def _settle(rt: Runtime, profile_ids: list[int], outcome: str) -> None:
    rt.db.execute(
        "update youtube_channel_updates set outcome = %s"
        " where social_profile_id = any(%s) and outcome <> 'read'",
        [outcome, profile_ids],
    )
