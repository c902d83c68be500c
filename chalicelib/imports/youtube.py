"""Looks up YouTube items through the API, or settles them where no call is needed."""

from collections.abc import Collection, Iterable, Iterator
from datetime import timedelta

from psycopg.types.json import Jsonb

from chalicelib.collectors.jobs import lock_queueing
from chalicelib.core.runtime import Runtime
from chalicelib.imports.known import Known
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
from chalicelib.platforms.youtube.queues import CHANNEL_QUEUE
from chalicelib.platforms.youtube.videos.sync import request_sync
from chalicelib.profiles.youtube_links import is_channel_id
from chalicelib.work.tasks import enqueue

_VIDEO = "video/"
_OWNER_QUERY = {"part": "snippet", "maxResults": IDS_PER_CALL}

# A stored handle is trusted only while it is fresh and one channel's alone: handles change hands.
_NEEDS_NO_CALL = """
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

_OPEN = "platform = 'youtube' and status < 'done' and reference = any(%s)"


def needing_no_scrape(rt: Runtime, references: Iterable[str]) -> dict[str, Known]:
    fresh_since = rt.now() - timedelta(days=rt.settings.youtube_rotation_days)
    values = {"references": " ".join(references), "fresh_since": fresh_since}
    rows = rt.db.execute(_NEEDS_NO_CALL, values, prepare=False)
    return {reference: Known(profile_id, refusal) for reference, profile_id, refusal in rows}


def dispatch(rt: Runtime, references: Collection[str], known: dict[str, Known]) -> None:
    """Call last in the transaction that stored the run's items."""
    # Like with like, so that the calls which take 50 ids are full.
    unknown = sorted((r for r in references if r not in known), key=lambda r: r[0])
    payloads = [{"references": batch} for batch in batches(unknown)]
    enqueue(rt, CHANNEL_QUEUE, "import_channels", payloads)
    if known:
        _settle(rt, {reference: profile.profile_id for reference, profile in known.items()})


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
    query = f"select distinct reference from import_items where {_OPEN}"
    return [reference for (reference,) in rt.db.execute(query, [references])]


def _look_up(api: Api, references: list[str]) -> Iterator[dict[str, Channel | None]]:
    """Yield the channels by reference, a call at a time, so that a pause loses none of them."""
    channel_ids: dict[str, str | None] = {r: r for r in references if is_channel_id(r)}
    videos = [r.removeprefix(_VIDEO) for r in references if r.startswith(_VIDEO)]
    names = [r for r in references if r not in channel_ids and not r.startswith(_VIDEO)]
    for asked, items in api.by_id("videos", videos, _OWNER_QUERY, api.reserve):
        owners = {video.id: video.channel_id for video in map(Video.model_validate, items)}
        channel_ids |= {_VIDEO + video_id: owners.get(video_id) for video_id in asked}
    wanted = [channel_id for channel_id in channel_ids.values() if channel_id]
    channels = {channel.id: channel for channel in fetch_channels(api, wanted, api.reserve)}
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
        query = "select external_id, id from social_profiles where platform = 'youtube'"
        rows = rt.db.execute(f"{query} and external_id = any(%s)", [list(channels)])
        ids: dict[str | None, int] = dict(rows.fetchall())
        _settle(rt, {reference: ids[c.id] for reference, c in found.items() if c})
        absent = [reference for reference, channel in found.items() if not channel]
        _fail(rt, absent, "not_found", "YouTube does not know this channel or video.")


def _fail(rt: Runtime, references: list[str], code: str, message: str) -> None:
    rt.db.execute(
        "select settle_import_items('youtube', %s, %s, %s, %s)",
        [Jsonb(dict.fromkeys(references)), code, message, rt.now()],
    )


def _settle(rt: Runtime, profile_ids: dict[str, int]) -> None:
    """Watch the profiles, and switch on the video sync for the runs that asked for it."""
    asking = rt.db.execute(
        "select created_by, array_agg(id) from ("
        "  select created_by, (%s::jsonb ->> reference)::bigint as id from import_items"
        f" join import_runs run on run.id = run_id where {_OPEN} and run.sync_videos"
        ") wanted join social_profiles profile using (id)"
        " where import_refusal(profile) is null group by created_by",
        [Jsonb(profile_ids), list(profile_ids)],
    )
    for user, ids in asking.fetchall():
        request_sync(rt, enable_sync(rt, ids, user))
    settle = "select settle_import_items('youtube', %s, null, null, %s)"
    rt.db.execute(settle, [Jsonb(profile_ids), rt.now()])


def _mark(
    rt: Runtime, references: list[str], status: str, code: str | None, message: str | None
) -> None:
    rt.db.execute(
        "update import_items set status = %s, error_code = %s, error_message = %s"
        f" where {_OPEN} and status <> %s",
        [status, code, message, references, status],
    )
