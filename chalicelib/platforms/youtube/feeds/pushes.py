"""What the hub sends to the callback: verifications and pushes. The API's cold start loads this."""

import hmac
import logging
from collections.abc import Mapping
from datetime import timedelta
from typing import NamedTuple
from uuid import UUID

from chalicelib.core.errors import Refusal
from chalicelib.core.runtime import Runtime
from chalicelib.platforms.youtube.batches import batches
from chalicelib.platforms.youtube.queues import PRIORITY_VIDEO_QUEUE
from chalicelib.work.tasks import enqueue

log = logging.getLogger(__name__)

CALLBACK_PATH = "/api/websub/youtube/{callback}"
TOPIC = "https://www.youtube.com/xml/feeds/videos.xml?channel_id="

_DEFAULT_LEASE = 5 * 86_400
_LONGEST_LEASE = 10 * 86_400
_LONGEST_CHALLENGE = 1000
_DIGESTS = ("sha1", "sha256", "sha384", "sha512")

_START_LEASE = """
    update youtube_websub_subscriptions set pending_mode = null, expires_at = %s,
        renewal_failures = 0, last_failed_at = null, last_error = null
    where social_profile_id = %s and pending_mode = 'subscribe'
"""
_UNSUBSCRIBE = """
    delete from youtube_websub_subscriptions
    where social_profile_id = %s and pending_mode = 'unsubscribe'
"""
_END_LEASE = """
    update youtube_websub_subscriptions set pending_mode = null, expires_at = null
    where social_profile_id = %s
"""


class _Subscription(NamedTuple):
    profile_id: int
    channel_id: str
    secret: str


def _find(rt: Runtime, callback: str) -> _Subscription | None:
    try:
        callback_id = UUID(callback)
    except ValueError:
        return None
    row = rt.db.execute(
        "select p.id, p.external_id, w.secret from youtube_websub_subscriptions w"
        " join social_profiles p on p.id = w.social_profile_id where w.callback_id = %s",
        [callback_id],
    ).fetchone()
    return _Subscription(*row) if row else None


def verify(rt: Runtime, callback: str, query: Mapping[str, str]) -> str:
    """Settle the pending request that the hub asks about, and return the text to answer with."""
    subscription, mode = _find(rt, callback), query.get("hub.mode")
    topic = query.get("hub.topic", "").replace(".com/feeds/", ".com/xml/feeds/")
    challenge, granted = query.get("hub.challenge", ""), query.get("hub.lease_seconds", "")
    if subscription is None or topic != TOPIC + subscription.channel_id:
        raise _not_pending()
    id, now = subscription.profile_id, rt.now()
    if mode == "denied":
        with rt.db.transaction():
            rt.db.execute(_END_LEASE, [id])
            rt.db.execute("select count_websub_failure(%s, 'The hub denied it.', %s)", [id, now])
        return ""
    if mode not in ("subscribe", "unsubscribe") or not 0 < len(challenge) <= _LONGEST_CHALLENGE:
        raise _not_pending()
    if mode == "subscribe":
        seconds = min(int(granted[:12]), _LONGEST_LEASE) if granted.isdecimal() else _DEFAULT_LEASE
        settled = rt.db.execute(_START_LEASE, [now + timedelta(seconds=seconds), id])
    else:
        settled = rt.db.execute(_UNSUBSCRIBE, [id])
    if not settled.rowcount:
        raise _not_pending()
    return challenge


def _not_pending() -> Refusal:
    return Refusal(404, "not_pending", "No such request is pending.")


def receive(rt: Runtime, callback: str, signature: str, body: bytes) -> bool:
    """Act on a push if it is genuine, and return whether it has queued work."""
    subscription = _find(rt, callback)
    if subscription is None or not _is_signed(subscription.secret, signature, body):
        log.warning("Ignored a push without a valid signature")
        return False
    from chalicelib.platforms.youtube.feeds.atom import read_feed
    from chalicelib.platforms.youtube.feeds.safe_xml import BadXml

    try:
        feed = read_feed(body, subscription.channel_id)
    except BadXml as reason:
        raise Refusal(400, "malformed_feed", str(reason)) from None
    values = {"id": subscription.profile_id, "now": rt.now(), "deleted": feed.deleted}
    payloads = [
        {"video_ids": ids, "shorts": [key for key in ids if key in feed.shorts], "pushed": True}
        for ids in batches(feed.video_ids)
    ]
    with rt.db.transaction():
        syncing = rt.db.execute(
            "update youtube_websub_subscriptions set last_push_at = %(now)s"
            " from syncing_channel_ids() c where c.id = %(id)s and social_profile_id = c.id",
            values,
        ).rowcount
        rt.db.execute(
            "update youtube_videos set removed_at = %(now)s"
            " where video_id = any(%(deleted)s) and social_profile_id = %(id)s"
            " and removed_at is null",
            values,
        )
        return bool(syncing and enqueue(rt, PRIORITY_VIDEO_QUEUE, "fetch_videos", payloads))


def _is_signed(secret: str, signature: str, body: bytes) -> bool:
    digest, _, given = signature.lower().partition("=")
    if digest not in _DIGESTS or not given.isascii():
        return False
    return hmac.compare_digest(hmac.new(secret.encode(), body, digest).hexdigest(), given)
