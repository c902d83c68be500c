"""Asks the WebSub hub for pushes, renews the leases and gives them up."""

from datetime import datetime, timedelta
from functools import partial
from typing import Any

from chalicelib.core.errors import PostboxError, UsageError
from chalicelib.core.http import Reply, prepare, send
from chalicelib.core.runtime import Runtime
from chalicelib.platforms.youtube.api.keys import youtube_is_off
from chalicelib.platforms.youtube.batches import batches
from chalicelib.platforms.youtube.feeds.pushes import CALLBACK_PATH, TOPIC
from chalicelib.platforms.youtube.parallel import in_parallel
from chalicelib.platforms.youtube.queues import VIDEO_QUEUE
from chalicelib.work.alerts import clear_alert, raise_alert
from chalicelib.work.run import Run
from chalicelib.work.tasks import enqueue

_HUB_SECONDS = 25  # It can hang for 20 before it answers.
_TIME_TO_VERIFY = timedelta(hours=1)

# The channels whose lease ends soon (with `renew`) or that have none (with `sync`). Left out are
# those that await the hub, have failed too often, or have failed in this run already.
_TO_SUBSCRIBE = """
    select c.id from syncing_channel_ids() c
    left join youtube_websub_subscriptions w on w.social_profile_id = c.id,
    lateral (select w.expires_at > %(now)s and w.public_url = %(public_url)s) lease (is_active)
    where (%(ids)s::bigint[] is null or c.id = any(%(ids)s))
      and (%(renew)s and is_active and w.expires_at <= %(renew_before)s
        or %(sync)s and (is_active and w.pending_mode is distinct from 'unsubscribe') is not true)
      and (awaits_hub(w) and w.public_url = %(public_url)s) is not true
      and coalesce(w.renewal_failures, 0) < %(max_failures)s
      and (w.requested_at >= %(run_start)s and w.last_error is not null) is not true
    order by w.renewal_failures nulls first, w.expires_at, c.id
"""

_TO_UNSUBSCRIBE = """
    select social_profile_id from youtube_websub_subscriptions
    where social_profile_id not in (select id from syncing_channel_ids())
      and pending_mode is distinct from 'unsubscribe'
"""

_FAIL_UNVERIFIED = """
    select count_websub_failure(id, 'The hub accepted the request but never verified it.', %s)
    from (select social_profile_id as id from youtube_websub_subscriptions w
          where awaits_hub(w) and requested_at <= %s for update) overdue
"""

_FAIL_REFUSED = """
    select count_websub_failure(id, %s, %s)
    from (select social_profile_id as id from youtube_websub_subscriptions
          where social_profile_id = %s and pending_mode is not null for update) pending
"""

# A request is noted before it is sent, because the hub may verify it before it answers. The secret
# stays, so that pushes under the old lease remain valid. Unsubscribing uses the old address.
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
    started = datetime.fromisoformat(run.cursor)
    _expire_requests_and_failures(rt)
    if renew or all:
        _request_all(run, "renewed", "subscribe", _to_subscribe(rt, renew=True, run_start=started))
    if sync or all:
        missing = _to_subscribe(rt, sync=True, run_start=started)
        _request_all(run, "subscribed", "subscribe", missing)
    if cleanup or all:
        unwanted = [profile_id for (profile_id,) in rt.db.execute(_TO_UNSUBSCRIBE)]
        _request_all(run, "unsubscribed", "unsubscribe", unwanted)
    _update_alert(rt)
    run.console.result(
        f"The hub accepted {counts['renewed']} renewals, {counts['subscribed']} subscriptions and"
        f" {counts['unsubscribed']} cancellations; {counts['failed']} requests failed."
    )


def subscribe_channels(rt: Runtime, profile_ids: list[int]) -> None:
    """Task: ask once for those of a few channels that need it. The daily run makes up the rest."""
    if rt.settings.public_url:
        ids = _to_subscribe(rt, profile_ids, renew=True, sync=True)
        # One wave only: the hub can take so long that a second would not fit the task's time.
        _request(rt, "subscribe", ids[: rt.settings.youtube_http_concurrency])


def _to_subscribe(
    rt: Runtime,
    among: list[int] | None = None,
    renew: bool = False,
    sync: bool = False,
    run_start: datetime | None = None,
) -> list[int]:
    values = _values(rt) | {"ids": among, "renew": renew, "sync": sync, "run_start": run_start}
    return [profile_id for (profile_id,) in rt.db.execute(_TO_SUBSCRIBE, values)]


def _values(rt: Runtime) -> dict[str, Any]:
    settings = rt.settings
    return {
        "now": rt.now(),
        "public_url": (settings.public_url or "").rstrip("/"),
        "renew_before": rt.now() + timedelta(hours=settings.youtube_websub_renew_hours),
        "max_failures": settings.youtube_websub_max_failures,
    }


def _expire_requests_and_failures(rt: Runtime) -> None:
    now = rt.now()
    rt.db.execute(_FAIL_UNVERIFIED, [now, now - _TIME_TO_VERIFY])
    rt.db.execute(
        "delete from youtube_websub_subscriptions"
        " where pending_mode = 'unsubscribe' and requested_at <= %s",
        [now - _TIME_TO_VERIFY],
    )
    rt.db.execute(
        "update youtube_websub_subscriptions set renewal_failures = 0, last_failed_at = null"
        " where last_failed_at <= %s",
        [now - timedelta(days=rt.settings.youtube_websub_failure_reset_days)],
    )


def _request_all(run: Run, name: str, mode: str, profile_ids: list[int]) -> None:
    rt = run.rt
    waves = batches(profile_ids, rt.settings.youtube_http_concurrency)
    with run.console.progress(name.capitalize(), len(profile_ids)) as advance:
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
        error = f"The hub failed with {reply.summary}."
        rt.db.execute(_FAIL_REFUSED, [error, rt.now(), profile_id])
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
