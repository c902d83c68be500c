"""Finds a channel's related channels: those it features, then those of one keyword search."""

import re
from collections.abc import Sequence
from datetime import timedelta
from math import log10

from chalicelib.core.database import scalar
from chalicelib.core.errors import describe
from chalicelib.core.runtime import Runtime
from chalicelib.platforms.youtube.api import outages, quota
from chalicelib.platforms.youtube.api.client import Api, accepted
from chalicelib.platforms.youtube.api.keys import configured_keys
from chalicelib.platforms.youtube.api.resources import Channel, SearchResult, Section
from chalicelib.platforms.youtube.channels.updates import fetch_channels, store_channels
from chalicelib.profiles.related_status import mark_pending, set_status
from chalicelib.work.tasks import Defer, enqueue

_TASK_SECONDS = 220
_SEARCH_RESULTS = 25
_MAX_FEATURED = 49  # With the channel itself, one call.
_KEYWORDS = 3
_SEARCH_IS_REUSED = timedelta(days=2)
_TOPIC_WEIGHT = 0.6
_SIZE_RANGE = 3  # Channels this many powers of ten apart count as not alike in size at all.


def request_related(rt: Runtime, profile_ids: Sequence[int]) -> None:
    with rt.db.transaction():
        payloads = [{"profile_id": profile_id} for profile_id in mark_pending(rt, profile_ids)]
        enqueue(rt, "youtube-related-channels", "find_related_channels", payloads)


def find_related_channels(rt: Runtime, profile_id: int) -> None:
    """Task."""
    query = "select external_id from video_channels(null, null) where id = %s and is_tracked"
    if (channel_id := scalar(rt.db, query, [profile_id])) is None:
        set_status(rt, profile_id, None)
        return
    set_status(rt, profile_id, "running")
    try:
        _research(Api(rt, _TASK_SECONDS), profile_id, channel_id)
    except Defer as wait:
        # Dated ahead, so that waiting for quota does not look like being stuck.
        set_status(rt, profile_id, "pending", at=wait.until)
        raise
    except Exception as error:
        set_status(rt, profile_id, "failed", describe(error))
        raise


def _research(api: Api, profile_id: int, channel_id: str) -> None:
    rt = api.rt
    # Searches are the scarcest calls, so one that an interrupted try has stored is used again.
    found: list[str] | None = scalar(
        rt.db,
        "select channel_ids from youtube_research_queries"
        " where social_profile_id = %s and created_at > %s order by id desc limit 1",
        [profile_id, rt.now() - _SEARCH_IS_REUSED],
    )
    if found is None:  # Nothing is spent on the other calls while the search would have to wait.
        outages.is_due_for_a_try(rt, "search")
        if not quota.pool_quota(rt, "search").left:
            raise quota.empty_bucket(rt, configured_keys(rt), "search")
    featured = _featured(api, channel_id)
    channels = {c.id: c for c in fetch_channels(api, [channel_id, *featured], api.reserve)}
    if (own := channels.get(channel_id)) is None:
        set_status(rt, profile_id, "failed", "YouTube does not know the channel.")
        return
    if found is None:
        found = _search(api, profile_id, search_words(own))
    set_status(rt, profile_id, "pending_imports")
    unread = [other for other in found if other not in channels]
    channels |= {channel.id: channel for channel in fetch_channels(api, unread, api.reserve)}
    ranked = sorted(
        (channel for channel in channels.values() if channel is not own),
        key=lambda other: (other.id not in featured, -likeness(own, other), other.id),
    )
    _store(rt, profile_id, own, ranked[: rt.settings.youtube_related_limit], featured)


def _featured(api: Api, channel_id: str) -> list[str]:
    query = {"part": "snippet,contentDetails", "channelId": channel_id}
    answer = api.call("channelSections", query, api.reserve)
    if answer.status == 404:
        return []
    sections = map(Section.model_validate, accepted("channelSections", answer).items)
    lists = (s.channel_ids or [] for s in sections if (s.type or "").lower() == "multiplechannels")
    return list(dict.fromkeys(other for ids in lists for other in ids if other))[:_MAX_FEATURED]


def search_words(channel: Channel) -> str:
    """Its first keywords, of which phrases stand in quotes, or else its title."""
    keywords = [word.strip('",') for word in re.findall(r'"[^"]*"|\S+', channel.keywords or "")]
    return (" ".join(list(filter(None, keywords))[:_KEYWORDS]) or channel.title or "")[:200]


def _search(api: Api, profile_id: int, words: str) -> list[str]:
    if not words:
        return []
    query = {"part": "snippet", "type": "channel", "q": words, "maxResults": _SEARCH_RESULTS}
    results = map(SearchResult.model_validate, accepted("search", api.call("search", query)).items)
    found = [result.channel_id for result in results if result.channel_id]
    api.rt.db.execute(
        "insert into youtube_research_queries (social_profile_id, query, channel_ids, created_at)"
        " values (%s, %s, %s, %s)",
        [profile_id, words, found, api.rt.now()],
    )
    return found


def likeness(one: Channel, other: Channel) -> float:
    """From 0 to 1. What is unknown adds nothing."""
    ours, theirs = set(one.topics or ()), set(other.topics or ())
    topics, size = len(ours & theirs) / max(1, len(ours | theirs)), 0.0
    if one.followers_count is not None and other.followers_count is not None:
        apart = abs(log10((one.followers_count + 1) / (other.followers_count + 1)))
        size = max(0.0, 1 - apart / _SIZE_RANGE)
    return _TOPIC_WEIGHT * topics + (1 - _TOPIC_WEIGHT) * size


def _store(
    rt: Runtime, profile_id: int, own: Channel, ranked: list[Channel], featured: list[str]
) -> None:
    with rt.db.transaction():
        ids = store_channels(rt, [own, *ranked])
        rows = []
        for rank, other in enumerate((other for other in ranked if other.id in ids), 1):
            source = "featured" if other.id in featured else "search"
            related_id, score = ids[other.id or ""], likeness(own, other)
            rows.append(
                (profile_id, related_id, rank, source, score, other.followers_count, rt.now())
            )
        rt.db.execute(
            "delete from youtube_related_channels where social_profile_id = %s", [profile_id]
        )
        rt.db.cursor().executemany(
            "insert into youtube_related_channels values (%s, %s, %s, %s, %s, %s, %s)", rows
        )
        set_status(rt, profile_id, "completed")
