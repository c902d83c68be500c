"""Tells a workspace's events to its webhook. A task names only the workspace, so an event that is
erased before it is sent is never sent."""

import hashlib
import hmac
import html
import json
import secrets
from datetime import datetime, timedelta
from typing import Any, Literal

from psycopg.rows import dict_row

from chalicelib.core import public_http
from chalicelib.core.clock import start_of
from chalicelib.core.database import scalar
from chalicelib.core.errors import PostboxError
from chalicelib.core.runtime import Runtime
from chalicelib.work import tasks
from chalicelib.work.alerts import sync_alerts

Pace = Literal["at_once", "daily", "weekly"]

_EVENTS_A_MESSAGE = 50
_LONGEST_LINE = 300

# A webhook that is changed keeps its secret, and its place among the events.
_SET = """
    insert into workspace_webhooks (workspace_id, url, signing_secret, pace, told_event_id)
    select %s, %s, %s, %s, coalesce(max(id), 0) from events
    on conflict (workspace_id) do update set
        url = excluded.url, pace = excluded.pace, failures = 0, error = null, retry_at = null
"""

_READY = (
    "select workspace_id, pace from workspace_webhooks where retry_at is null or retry_at <= %s"
)

_HOLD = """
    select name, url, signing_secret, pace, failures
    from workspace_webhooks hook join workspaces on id = workspace_id
    where workspace_id = %s and (retry_at is null or retry_at <= %s) for update of hook skip locked
"""

_UNTOLD = """
    select event.id, kind, occurred_at, p.id as profile_id, platform,
        coalesce(handle, lost_handle) as handle, title, summary, details
    from untold_events(%s, %s) event join social_profiles p on p.id = social_profile_id
    order by event.id limit %s
"""

_DELIVERED = """
    update workspace_webhooks
    set told_event_id = %s, delivered_at = %s, failures = 0, error = null, retry_at = null
    where workspace_id = %s
"""

_FAILED = """
    update workspace_webhooks set failures = failures + 1, error = %s, retry_at = %s
    where workspace_id = %s
"""

_FAILING = """
    select id::text, format('The webhook of %s fails, and its events wait. %s', name, error)
    from workspace_webhooks join workspaces on id = workspace_id where failures >= 3
"""


def set_webhook(rt: Runtime, workspace_id: int, url: str, pace: Pace) -> None:
    public_http.checked_url(url, rt.settings.webhook_allowed_networks)
    rt.db.execute(_SET, [workspace_id, url, secrets.token_hex(32), pace])


def remove_webhook(rt: Runtime, workspace_id: int) -> bool:
    query = "delete from workspace_webhooks where workspace_id = %s"
    return rt.db.execute(query, [workspace_id]).rowcount > 0


def queue_messages(rt: Runtime) -> int:
    sync_alerts(rt, "workspace_webhook:", "warning", dict(rt.db.execute(_FAILING).fetchall()))
    due = [
        {"workspace_id": workspace_id}
        for workspace_id, pace in rt.db.execute(_READY, [rt.now()]).fetchall()
        if _due_events(rt, workspace_id, pace, 1)
    ]
    return tasks.enqueue(rt, "admin", "send_events", due)


def send_events(rt: Runtime, workspace_id: int) -> None:
    """The task. After a failure the events stay untold, and `events:detect` asks again."""
    with rt.db.transaction():
        hook = rt.db.execute(_HOLD, [workspace_id, rt.now()]).fetchone()
        if hook is None:
            return
        workspace, url, secret, pace, failures = hook
        events = _due_events(rt, workspace_id, pace, _EVENTS_A_MESSAGE)
        if not events:
            return
        body = _message(workspace, pace, events)
        try:
            headers = _signed_headers(secret, body, rt.now())
            public_http.post(url, body, headers, rt.settings.webhook_allowed_networks)
        except PostboxError as error:
            wait = timedelta(minutes=min(5 * 2**failures, 360))
            rt.db.execute(_FAILED, [str(error), rt.now() + wait, workspace_id])
            return
        rt.db.execute(_DELIVERED, [events[-1]["id"], rt.now(), workspace_id])
    if len(events) == _EVENTS_A_MESSAGE:
        raise tasks.Defer(rt.now() + timedelta(seconds=2))  # Slack takes a message a second.


def _due_events(rt: Runtime, workspace_id: int, pace: Pace, limit: int) -> list[dict[str, Any]]:
    until = rt.now()
    if pace != "at_once":
        hour = timedelta(hours=rt.settings.webhook_digest_hour)
        day = (until - hour).date()
        until = start_of(day - timedelta(days=day.weekday() if pace == "weekly" else 0)) + hour
    cursor = rt.db.cursor(row_factory=dict_row)
    return cursor.execute(_UNTOLD, [workspace_id, until, limit]).fetchall()


def count_untold(rt: Runtime, workspace_id: int) -> int:
    return int(scalar(rt.db, "select count(*) from untold_events(%s, 'infinity')", [workspace_id]))


def _message(workspace: str, pace: Pace, events: list[dict[str, Any]]) -> bytes:
    lines = [workspace if pace == "at_once" else f"{workspace}: {pace} digest"]
    for event in events:
        who = event["handle"] or event["title"] or f"Profile {event['profile_id']}"
        lines.append(f"• {who} ({event['platform']}): {event['summary']}")
    # A creator's name must not start a line of its own, nor be read as a mention or a link.
    text = "\n".join(" ".join(line.split())[:_LONGEST_LINE] for line in lines)
    message = {
        "text": html.escape(text, quote=False),
        "mrkdwn": False,
        "workspace": workspace,
        "events": events,
    }
    return json.dumps(message, default=datetime.isoformat).encode()


def _signed_headers(secret: str, body: bytes, now: datetime) -> dict[str, str]:
    stamp = str(int(now.timestamp()))
    digest = hmac.new(secret.encode(), f"v0:{stamp}:".encode() + body, hashlib.sha256).hexdigest()
    return {
        "Content-Type": "application/json",
        "X-Postbox-Timestamp": stamp,
        "X-Postbox-Signature": f"v0={digest}",
    }
