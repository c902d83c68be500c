"""Reading channels and storing them."""

import json
from collections.abc import Iterator, Sequence

from chalicelib.core.clock import start_of
from chalicelib.core.runtime import Runtime
from chalicelib.platforms.youtube.api.client import Api, ApiFailure, Query
from chalicelib.platforms.youtube.api.resources import Channel, best_picture
from chalicelib.platforms.youtube.batches import IDS_PER_CALL
from chalicelib.platforms.youtube.channels.eligibility import video_channels

CHANNEL_QUERY: Query = {
    "part": "snippet,statistics,topicDetails,brandingSettings",
    "maxResults": IDS_PER_CALL,
}

_COUNTS = {"followers_count", "video_count", "view_count"}
_PROFILE_DATA = {"description", "country", "published_at", "topics", "keywords", "followers_hidden"}


def fetch_channels(api: Api, channel_ids: Sequence[str], keep: int = 0) -> Iterator[Channel]:
    for _, items in api.by_id("channels", channel_ids, CHANNEL_QUERY, keep):
        yield from map(Channel.model_validate, items)


def store_channels(rt: Runtime, channels: Sequence[Channel], track: bool = False) -> dict[str, int]:
    """Store details, and a reading for those that are tracked. Return profile ids by channel id.

    `track` starts tracking them; a new one is untracked otherwise. Blocked and erased ones are
    left out.
    """
    given = [
        {
            "external_id": channel.id,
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
    stored = rt.db.execute(
        "select given ->> 'external_id', store_youtube_channel(given, %s, %s)"
        " from jsonb_array_elements(%s::jsonb) given",
        [track, rt.now(), json.dumps(given)],
    )
    return {channel_id: profile_id for channel_id, profile_id in stored if profile_id}


def update_channels(
    rt: Runtime, profile_ids: list[int], optional: bool = False, again: bool = False
) -> None:
    """Task: take today's reading of up to 50 channels, in one call.

    `optional` work leaves the duty reserve alone. `again` also reads those already read today.
    """
    wanted: dict[str, int] = dict(
        rt.db.execute(
            f"select c.external_id, id from {video_channels(rt)}"
            " where id = any(%s) and c.is_tracked and c.external_id is not null"
            " and (%s or (last_scraped_at >= %s) is not true)",
            [profile_ids, again, start_of(rt.today())],
        ).fetchall()
    )
    api = Api(rt)
    try:
        channels = list(fetch_channels(api, list(wanted), api.reserve if optional else 0))
    except ApiFailure:
        _settle(rt, list(wanted.values()), "unavailable")
        raise
    found = {channel.id for channel in channels}
    absent = [profile_id for channel_id, profile_id in wanted.items() if channel_id not in found]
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
