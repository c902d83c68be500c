"""Asks the WebSub hub for pushes, renews the leases and gives them up."""

from datetime import datetime, timedelta
from functools import partial
from typing import Any

from chalicelib.core.errors import PostboxError, UsageError
from chalicelib.core.http import Reply, prepare, send
from chalicelib.core.runtime import Runtime
from chalicelib.platforms.youtube.api.keys import youtube_is_off
from chalicelib.platforms.youtube.batches import batches
from chalicelib.platforms.youtube.channels.eligibility import syncing_channels
from chalicelib.platforms.youtube.feeds.pushes import CALLBACK_PATH, COUNT_FAILURE, TOPIC
from chalicelib.platforms.youtube.parallel import in_parallel
from chalicelib.platforms.youtube.queues import VIDEO_QUEUE
from chalicelib.work.alerts import clear_alert, raise_alert
from chalicelib.work.run import Run
from chalicelib.work.tasks import enqueue

_HUB_SECONDS = 25  # It can hang for 20 before it answers.
_TIME_TO_VERIFY = timedelta(hours=1)

_IS_ACTIVE = "(w.expires_at > %(now)s and w.public_url = %(public_url)s)"
_AWAITS_HUB = "(w.pending_mode = 'subscribe' and w.last_error is null)"

_EXPIRING = f"{_IS_ACTIVE} and w.expires_at <= %(renew_before)s"
_MISSING = f"({_IS_ACTIVE} and w.pending_mode is distinct from 'unsubscribe') is not true"

_WANTED = f"""
    select c.id from {{channels}}
    left join youtube_websub_subscriptions w on w.social_profile_id = c.id
    where {{which}} and ({_AWAITS_HUB} and w.public_url = %(public_url)s) is not true
      and coalesce(w.renewal_failures, 0) < %(max_failures)s
      and (w.requested_at >= %(run_start)s and w.last_error is not null) is not true
    order by w.renewal_failures nulls first, w.expires_at, c.id
"""

_UNWANTED = """
    select social_profile_id from youtube_websub_subscriptions w
    where social_profile_id not in (select id from {channels})
      and pending_mode is distinct from 'unsubscribe'
"""

# Before the request: the hub may verify it before it answers. The secret stays the same, so that
# pushes under the old lease remain valid. An ending subscription keeps the address it was made at.
_NOTE_PENDING = """
    with noted as (
        insert into youtube_websub_subscriptions as w (
            social_profile_id, public_url, pending_mode, requested_at)
        select unnest(%(ids)s::bigint[]), %(public_url)s, %(mode)s, %(now)s
        on conflict (social_profile_id) do update set
            pending_mode = %(mode)s, requested_at = %(now)s, last_error = null,
            expires_at = case when w.public_url = %(public_url)s then w.expires_at end,
            public_url = case when %(mode)s = 'subscribe' then %(public_url)s else w.public_url end
        returning *
    )
    select p.id, p.external_id, public_url, callback_id, secret
    from noted join social_profiles p on p.id = social_profile_id
"""


def manage_websub(run: Run, renew: bool, sync: bool, cleanup: bool, all: bool) -> None:
    rt, counts = run.rt, run.counts
    if not (renew or sync or cleanup or all):
        raise UsageError("Choose --renew, --sync, --cleanup or --all.")
    if not rt.settings.public_url:
        run.console.result("WebSub is off: PUBLIC_URL is not set.")
        return
    if youtube_is_off(run):
        return
    if run.cursor is None:
        run.save_cursor(rt.now().isoformat())
    values = _values(rt) | {"run_start": datetime.fromisoformat(run.cursor)}
    _expire_requests_and_failures(rt)
    for chosen, name, which in ((renew, "renewed", _EXPIRING), (sync, "subscribed", _MISSING)):
        if chosen or all:
            query = _WANTED.format(channels=syncing_channels(rt), which=which)
            _request_all(run, name, "subscribe", rt.db.execute(query, values).fetchall())
    if cleanup or all:
        query = _UNWANTED.format(channels=syncing_channels(rt))
        _request_all(run, "unsubscribed", "unsubscribe", rt.db.execute(query).fetchall())
    _update_alert(rt)
    run.console.result(
        f"The hub accepted {counts['renewed']} renewals, {counts['subscribed']} subscriptions and"
        f" {counts['unsubscribed']} cancellations; {counts['failed']} requests failed."
    )


def subscribe_channels(rt: Runtime, profile_ids: list[int]) -> None:
    """Task: ask once for those of a few channels that need it. The daily run makes up the rest."""
    if rt.settings.public_url:
        which = f"c.id = any(%(ids)s) and ({_MISSING} or {_EXPIRING})"
        query = _WANTED.format(channels=syncing_channels(rt), which=which)
        wanted = rt.db.execute(query, _values(rt) | {"ids": profile_ids, "run_start": None})
        # One wave only: the hub can take so long that a second would not fit the task's time.
        ids = [profile_id for (profile_id,) in wanted]
        _request(rt, "subscribe", ids[: rt.settings.youtube_http_concurrency])


def _values(rt: Runtime) -> dict[str, Any]:
    settings = rt.settings
    return {
        "now": rt.now(),
        "public_url": (settings.public_url or "").rstrip("/"),
        "renew_before": rt.now() + timedelta(hours=settings.youtube_websub_renew_hours),
        "max_failures": settings.youtube_websub_max_failures,
    }


def _expire_requests_and_failures(rt: Runtime) -> None:
    now, table = rt.now(), "youtube_websub_subscriptions w"
    values = {"now": now, "since": now - _TIME_TO_VERIFY}
    values["reset"] = now - timedelta(days=rt.settings.youtube_websub_failure_reset_days)
    never = {"error": "The hub accepted the request but never verified it."}
    overdue = "requested_at <= %(since)s"
    rt.db.execute(f"{COUNT_FAILURE} where {_AWAITS_HUB} and {overdue}", values | never)
    rt.db.execute(f"delete from {table} where pending_mode = 'unsubscribe' and {overdue}", values)
    rt.db.execute(
        f"update {table} set renewal_failures = 0, last_failed_at = null"
        " where last_failed_at <= %(reset)s",
        values,
    )


def _request_all(run: Run, name: str, mode: str, rows: list[tuple[Any, ...]]) -> None:
    rt, size = run.rt, run.rt.settings.youtube_http_concurrency
    waves = batches([profile_id for (profile_id,) in rows], size)
    with run.console.progress(name.capitalize(), len(rows)) as advance:
        for wave in waves:
            run.pause_if_out_of_time()
            refused = _request(rt, mode, wave)
            run.counts.update({name: len(wave) - len(refused), "failed": len(refused)})
            advance(len(wave))
            waits = [reply.headers.get("Retry-After", "") for reply in refused.values()]
            if seconds := [min(int(wait[:9]), 86_400) for wait in waits if wait.isdecimal()]:
                later = rt.now() + timedelta(seconds=max(seconds))
                enqueue(
                    rt, VIDEO_QUEUE, "subscribe_channels", [{"profile_ids": list(refused)}], later
                )
            down = [reply for reply in refused.values() if not 200 < reply.status < 429]
            if len(down) == len(wave) and wave is not waves[-1]:
                raise PostboxError(f"The hub is not taking requests: {down[0].summary}.")


def _request(rt: Runtime, mode: str, profile_ids: list[int]) -> dict[int, Reply]:
    """Send one request for each, and return the replies that are not acceptance."""
    values = _values(rt) | {"ids": sorted(profile_ids), "mode": mode}
    pending = rt.db.execute(_NOTE_PENDING, values).fetchall()
    replies = zip(pending, in_parallel(rt, partial(_post, rt, mode), pending), strict=True)
    refused = {row[0]: reply for row, reply in replies if reply.status not in (202, 204)}
    for profile_id, reply in refused.items():
        rt.db.execute(
            f"{COUNT_FAILURE} where social_profile_id = %(id)s and pending_mode is not null",
            {"id": profile_id, "now": rt.now(), "error": f"The hub failed with {reply.summary}."},
        )
    return refused


def _post(rt: Runtime, mode: str, pending: tuple[Any, ...]) -> Reply:
    _, channel_id, public_url, callback_id, secret = pending
    form = {
        "hub.mode": mode,
        "hub.topic": f"{TOPIC}{channel_id}",
        "hub.callback": public_url + CALLBACK_PATH.format(callback=callback_id),
        "hub.secret": secret,
        "hub.lease_seconds": rt.settings.youtube_websub_lease_seconds,
    }
    return send(prepare("POST", rt.settings.youtube_hub_url, data=form), _HUB_SECONDS)


def _update_alert(rt: Runtime) -> None:
    failing, error = rt.database.fetch(
        "select count(*), max(last_error) from youtube_websub_subscriptions"
        " where renewal_failures >= %(max_failures)s",
        _values(rt),
    )
    if failing:
        message = f"WebSub keeps failing for {failing} channels, which rely on feeds. {error}"
        raise_alert(rt, "youtube-websub", "warning", message)
    else:
        clear_alert(rt, "youtube-websub")
