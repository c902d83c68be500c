"""Finds a channel's new videos in its feed, which is free. The playlist stands in for the feed."""

import logging
from collections.abc import Sequence
from functools import partial

from chalicelib.core.http import prepare, send
from chalicelib.core.runtime import Runtime
from chalicelib.platforms.youtube.api.client import Api
from chalicelib.platforms.youtube.batches import batches
from chalicelib.platforms.youtube.channels.sync_state import SyncedChannel
from chalicelib.platforms.youtube.feeds.atom import Feed, read_feed
from chalicelib.platforms.youtube.feeds.safe_xml import BadXml
from chalicelib.platforms.youtube.parallel import in_parallel
from chalicelib.platforms.youtube.videos.playlists import walk_playlists
from chalicelib.platforms.youtube.videos.storing import unknown
from chalicelib.work.tasks import Defer

log = logging.getLogger(__name__)

_FULL_FEED = 15


def read_feeds(api: Api, channels: Sequence[SyncedChannel]) -> None:
    """List each channel's feed. Nothing is stored until save_feed_state."""
    rt, full = api.rt, []
    for wave in batches(channels, rt.settings.youtube_http_concurrency):
        # Feeds that hang must leave time for the rest of the task.
        if api.is_half_spent:
            break
        feeds = in_parallel(rt, partial(_fetch_feed, rt), wave)
        for channel, feed in zip(wave, feeds, strict=True):
            channel.rss_last_poll_at, channel.feed_failed = rt.now(), feed is None
            if feed:
                channel.listed, channel.shorts = feed.video_ids, feed.shorts
                if feed.entries >= _FULL_FEED and feed.video_ids:
                    full.append(channel)
    # If even the oldest entry of a full feed is new, more may have dropped out of it.
    new = unknown(rt, [channel.listed[-1] for channel in full])
    overflowing = [channel for channel in full if channel.listed[-1] in new]
    failed = [c for c in channels if c.feed_failed and c.feed_fallback_on != rt.today()]
    # A first sync that is still to come walks the playlist anyway.
    for channel in overflowing:
        if channel.first_sync_at and not _walk_if_possible(api, [channel], keep=0):
            # Storing the feed's videos now would hide that older ones are missing.
            channel.listed, channel.rss_etag, channel.rss_last_modified = [], None, None
    failed = [channel for channel in failed if channel.first_sync_at]
    for wave in batches(failed, rt.settings.youtube_http_concurrency):
        if not _walk_if_possible(api, wave, api.reserve):
            break
        for channel in wave:
            channel.feed_fallback_on = rt.today()


def _walk_if_possible(api: Api, channels: list[SyncedChannel], keep: int) -> bool:
    """Without quota, time or an answer, the videos wait for a later poll."""
    try:
        walk_playlists(api, channels, keep, until_known=True)
    except Defer:
        return False
    finally:
        for channel in channels:
            channel.refusal = None  # Standing in for a feed must not count against a channel.
    return True


def _fetch_feed(rt: Runtime, channel: SyncedChannel) -> Feed | None:
    settings = rt.settings
    validators = {"If-None-Match": channel.rss_etag, "If-Modified-Since": channel.rss_last_modified}
    headers = {name: value for name, value in validators.items() if value}
    query = {"channel_id": channel.external_id}
    request = prepare("GET", settings.youtube_feed_url, headers, params=query)
    reply = send(request, settings.youtube_timeout_seconds)
    if reply.status == 304:
        return Feed([], [], [], 0)
    try:
        if reply.status != 200:
            raise BadXml(reply.summary)
        feed = read_feed(reply.body, channel.external_id)
    except BadXml as reason:
        log.info("Feed not read: %s", reason, extra={"fields": {"profile": channel.id}})
        return None
    channel.rss_etag = _sendable(reply.headers.get("ETag", ""))
    channel.rss_last_modified = _sendable(reply.headers.get("Last-Modified", ""))
    return feed


def _sendable(header: str) -> str | None:
    fit = header.isascii() and header.isprintable() and len(header) <= 200
    return (header.strip() or None) if fit else None


def save_feed_state(rt: Runtime, channels: Sequence[SyncedChannel]) -> None:
    """Call once the listed videos are stored or queued: after this, the feed may answer 304."""
    rt.db.execute(
        "update youtube_videos set has_shorts_link = true"
        " where video_id = any(%s) and not has_shorts_link",
        [[video_id for channel in channels for video_id in channel.shorts]],
    )
    rt.db.cursor().executemany(
        "update youtube_video_syncs set rss_etag = %(rss_etag)s,"
        " rss_last_modified = %(rss_last_modified)s, rss_last_poll_at = %(rss_last_poll_at)s,"
        " feed_fallback_on = greatest(feed_fallback_on, %(feed_fallback_on)s)"
        " where social_profile_id = %(id)s",
        [vars(channel) for channel in sorted(channels, key=lambda channel: channel.id)],
    )
