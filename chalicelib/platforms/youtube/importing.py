"""Looks up the channels that imports name, and reports them to imports/settling.sql."""

from collections.abc import Iterator
from datetime import timedelta

from psycopg.types.json import Jsonb

from chalicelib.collectors.jobs import lock_queueing
from chalicelib.core.runtime import Runtime
from chalicelib.platforms.youtube.api.client import Api
from chalicelib.platforms.youtube.api.outages import Outage
from chalicelib.platforms.youtube.api.quota import QuotaWait
from chalicelib.platforms.youtube.api.resources import Channel, Video
from chalicelib.platforms.youtube.batches import IDS_PER_CALL, batches
from chalicelib.platforms.youtube.channels.switches import enable_sync
from chalicelib.platforms.youtube.channels.updates import (
    CHANNEL_QUERY,
    fetch_channels,
    store_channels,
)
from chalicelib.platforms.youtube.links import is_channel_id
from chalicelib.platforms.youtube.queues import CHANNEL_QUEUE
from chalicelib.platforms.youtube.videos.sync import request_sync
from chalicelib.profiles.known import Known
from chalicelib.work.tasks import enqueue

_VIDEO = "video/"
_OWNER_QUERY = {"part": "snippet", "maxResults": IDS_PER_CALL}

# A stored handle is trusted only while it is fresh and one channel's alone: handles change hands.
_KNOWN = """
    select external_id, id, import_refusal(profile) from social_profiles profile
    where platform = 'youtube' and external_id = any(string_to_array(%(references)s, ' '))
        and (last_scraped_at > %(fresh_since)s and title is not null
             or import_refusal(profile) is not null)
    union all
    select reference, min(id), min(import_refusal(profile))
    from string_to_table(%(references)s, ' ') reference
    join social_profiles profile on '@' || handle = reference
    where platform = 'youtube' and last_scraped_at > %(fresh_since)s
    group by reference having count(*) = 1
"""

_STILL_OPEN = """
    select distinct reference from import_items
    where platform = 'youtube' and status < 'done' and reference = any(%s)
"""

_PROFILE_IDS = """
    select external_id, id from social_profiles where platform = 'youtube' and external_id = any(%s)
"""

# The channels whose open items belong to a run that asked for their videos, by who asked.
_SYNCS_ASKED_FOR = """
    select run.created_by, array_agg(profile.id) from import_items item
    join import_runs run on run.id = item.run_id
    join social_profiles profile on profile.id = (%s::jsonb ->> item.reference)::bigint
    where item.platform = 'youtube' and item.status < 'done' and item.reference = any(%s)
      and run.sync_videos and is_visible(profile)
    group by run.created_by
"""


def known_channels(rt: Runtime, references: list[str]) -> dict[str, Known]:
    fresh_since = rt.now() - timedelta(days=rt.settings.youtube_rotation_days)
    values = {"references": " ".join(references), "fresh_since": fresh_since}
    rows = rt.db.execute(_KNOWN, values, prepare=False)
    return {reference: Known(profile_id, refusal) for reference, profile_id, refusal in rows}


def queue_look_ups(rt: Runtime, references: list[str]) -> None:
    # The first character tells the kind. Sorting by it fills the calls that take 50 ids.
    by_kind = sorted(references, key=lambda reference: reference[0])
    payloads = [{"references": batch} for batch in batches(by_kind)]
    enqueue(rt, CHANNEL_QUEUE, "import_channels", payloads)


def start_video_syncs(rt: Runtime, profile_ids: dict[str, int]) -> None:
    """Call it before the items with these references are settled."""
    rows = rt.db.execute(_SYNCS_ASKED_FOR, [Jsonb(profile_ids), list(profile_ids)])
    for user, ids in rows.fetchall():
        request_sync(rt, enable_sync(rt, ids, user))


def import_channels(rt: Runtime, references: list[str]) -> None:
    """Task: settle the open items, of any run, that have these references."""
    api, waiting = Api(rt), _still_open(rt, references)
    _mark(rt, waiting, "waiting", None, None)
    try:
        for found in _look_up(api, waiting):
            _store(rt, found)
    except QuotaWait as wait:
        code, awaited = "quota", "YouTube quota, or a usable key,"
        if isinstance(wait, Outage):
            code, awaited = "outage", "YouTube to answer again"
        message = f"Waiting for {awaited} until {wait.until:%F %H:%M} UTC."
        _mark(rt, waiting, "deferred", code, message)
        raise


def _still_open(rt: Runtime, references: list[str]) -> list[str]:
    return [reference for (reference,) in rt.db.execute(_STILL_OPEN, [references])]


def _look_up(api: Api, references: list[str]) -> Iterator[dict[str, Channel | None]]:
    """Yield the channels by reference, a call at a time, so that a pause loses none of them."""
    channel_ids: dict[str, str | None] = {r: r for r in references if is_channel_id(r)}
    videos = [r.removeprefix(_VIDEO) for r in references if r.startswith(_VIDEO)]
    names = [r for r in references if r not in channel_ids and not r.startswith(_VIDEO)]
    for asked, items in api.by_id("videos", videos, _OWNER_QUERY, api.reserve):
        owners = {video.id: video.channel_id for video in map(Video.model_validate, items)}
        channel_ids |= {_VIDEO + video_id: owners.get(video_id) for video_id in asked}
    existing = [channel_id for channel_id in channel_ids.values() if channel_id]
    channels = {channel.id: channel for channel in fetch_channels(api, existing, api.reserve)}
    yield {reference: channels.get(channel_id) for reference, channel_id in channel_ids.items()}
    queries = [
        CHANNEL_QUERY
        | {"forHandle" if name[0] == "@" else "forUsername": name.removeprefix("user/")}
        for name in names
    ]
    for query, answer in api.call_each("channels", queries, api.reserve):
        reference = query.get("forHandle") or f"user/{query['forUsername']}"
        # A name that YouTube finds malformed belongs to nobody.
        if answer.verdict == "ok" or (answer.verdict == "rejected" and answer.status in (400, 404)):
            found = map(Channel.model_validate, answer.items)
            yield {reference: next((channel for channel in found if channel.id), None)}
        else:
            message = f"YouTube refused the look-up with {answer.reason}."
            _fail(api.rt, [reference], "refused", message)


def _store(rt: Runtime, found: dict[str, Channel | None]) -> None:
    with rt.db.transaction():
        # No new run may add an item between the look at its options and its settling.
        lock_queueing(rt)
        # A workspace may have been deleted during the call, and nobody would watch its channels.
        found = {reference: found[reference] for reference in _still_open(rt, list(found))}
        channels = {channel.id: channel for channel in found.values() if channel}
        store_channels(rt, list(channels.values()), track=True)
        ids: dict[str | None, int] = dict(rt.db.execute(_PROFILE_IDS, [list(channels)]).fetchall())
        profile_ids = {reference: ids[c.id] for reference, c in found.items() if c}
        start_video_syncs(rt, profile_ids)
        settle = "select settle_import_items('youtube', %s, null, null, %s)"
        rt.db.execute(settle, [Jsonb(profile_ids), rt.now()])
        absent = [reference for reference, channel in found.items() if not channel]
        _fail(rt, absent, "not_found", "YouTube does not know this channel or video.")


def _fail(rt: Runtime, references: list[str], code: str, message: str) -> None:
    rt.db.execute(
        "select settle_import_items('youtube', %s, %s, %s, %s)",
        [Jsonb(dict.fromkeys(references)), code, message, rt.now()],
    )


def _mark(
    rt: Runtime, references: list[str], status: str, code: str | None, message: str | None
) -> None:
    query = "select mark_import_items('youtube', %s, %s, %s, %s)"
    rt.db.execute(query, [references, status, code, message])
