"""What an admin decides about one profile: read it now, stop, block, or follow it to a new handle.

Each function takes its locks in the usual order, the open job before the profile.
"""

from typing import NamedTuple

import psycopg

from chalicelib.analytics.boards.refresh import request_refresh
from chalicelib.collectors import steering
from chalicelib.collectors.jobs import DAILY_PAYLOAD, lock_queueing, queue_jobs
from chalicelib.core.database import scalar
from chalicelib.core.errors import PostboxError, UsageError
from chalicelib.core.runtime import Runtime
from chalicelib.platforms.youtube.api.keys import NO_KEY, configured_keys
from chalicelib.platforms.youtube.queues import PRIORITY_CHANNEL_QUEUE
from chalicelib.profiles.columns import PLANNABLE
from chalicelib.profiles.links import Unusable, find_links, parse_handle
from chalicelib.work.tasks import enqueue

_RESCRAPE = f"""
    select handle, 'daily_scrape' as job_type, %(priority)s as priority, false as awaited,
        {DAILY_PAYLOAD} as payload
    from social_profiles where id = %(id)s
"""


class Claimed(NamedTuple):
    platform: str
    handle: str | None
    plannable: bool


def claim(rt: Runtime, profile_id: int) -> Claimed:
    """Call first in a transaction. Until it ends, no job is queued and no handle changes."""
    lock_queueing(rt)
    query = f"select platform, handle, {PLANNABLE} from social_profiles p"
    row = rt.db.execute(f"{query} where id = %s and sanitized_at is null", [profile_id]).fetchone()
    if row is None:
        raise PostboxError("This profile has been erased.")
    return Claimed(*row)


def cancel_open_job(rt: Runtime, profile: Claimed, reason: str) -> None:
    which = "handle = %(handle)s and source = %(platform)s"
    steering.cancel(rt, which, profile._asdict(), reason)


def rescrape(rt: Runtime, profile_id: int) -> None:
    with rt.db.transaction():
        profile = claim(rt, profile_id)
        if not profile.plannable:
            raise PostboxError("This profile is blocked or not tracked. Resume its tracking first.")
        if profile.platform == "instagram":
            queue_jobs(rt, _RESCRAPE, {"id": profile_id, "priority": steering.top_priority(rt)})
        elif configured_keys(rt):
            payload = {"profile_ids": [profile_id], "again": True}
            enqueue(rt, PRIORITY_CHANNEL_QUEUE, "update_channels", [payload])
        else:
            raise PostboxError(NO_KEY)


def set_tracking(rt: Runtime, profile_id: int, enabled: bool) -> None:
    with rt.db.transaction():
        profile = claim(rt, profile_id)
        if not enabled:
            cancel_open_job(rt, profile, "Its tracking was stopped.")
        query = "update social_profiles set tracking_enabled = %s where id = %s"
        rt.db.execute(query, [enabled, profile_id])


def set_blocked(rt: Runtime, profile_id: int, blocked: bool) -> None:
    with rt.db.transaction():
        profile = claim(rt, profile_id)
        if blocked:
            cancel_open_job(rt, profile, "The profile was blocked.")
        rt.db.execute(
            "update social_profiles set blocked_at = case when %s then coalesce(blocked_at, %s) end"
            " where id = %s",
            [blocked, rt.now(), profile_id],
        )
        request_refresh(rt, "block_changed")


def point_at(rt: Runtime, profile_id: int, handle_or_link: str) -> str:
    """Give an Instagram profile a new handle, and return it. The history stays."""
    link, *others = find_links(handle_or_link) or [parse_handle(handle_or_link, "instagram")]
    if isinstance(link, Unusable):
        raise UsageError(f"That is no handle: {link.reason}.")
    if others or link.platform != "instagram":
        raise UsageError("Give one Instagram handle or link.")
    with rt.db.transaction():
        profile = claim(rt, profile_id)
        if profile.platform != "instagram":
            raise PostboxError("A YouTube channel is followed by its id, whatever its handle.")
        # Its result would create a second profile under the old handle.
        cancel_open_job(rt, profile, "The profile got a new handle.")
        # Locked before the profile: a collector that completes it takes them in this order.
        job = "select from collector_jobs where handle = %s and finished_at is null for update"
        rt.db.execute(job, [link.reference])
        try:
            rt.db.execute(
                "update social_profiles set handle = %s, canonical_url = null, not_found_days = 0,"
                " last_not_found_on = null, failed_job_at = null, missing_since = null"
                " where id = %s",
                [link.reference, profile_id],
            )
        except psycopg.errors.UniqueViolation:
            raise PostboxError(f"@{link.reference} is already another profile here.") from None
        # Results are part of the history, and an erasure finds them by the handle.
        rt.db.execute(
            "update collector_jobs set handle = %s"
            " where handle = %s and source = 'instagram' and status = 'completed'",
            [link.reference, profile.handle],
        )
        if profile.plannable:
            rescrape(rt, profile_id)
    return link.reference


def unwatch(rt: Runtime, profile_id: int, workspace_id: int | None) -> bool:
    """Return whether the profile was in the workspace. Out of its last one, it is not tracked."""
    with rt.db.transaction():
        claim(rt, profile_id)
        watching = "select array(select workspace_id from watchers where social_profile_id = %s)"
        workspaces = scalar(rt.db, watching, [profile_id])
        if workspaces == [workspace_id]:
            set_tracking(rt, profile_id, False)
        query = "delete from watchers where workspace_id = %s and social_profile_id = %s"
        rt.db.execute(query, [workspace_id, profile_id])
        request_refresh(rt, "unwatched")
    return workspace_id in workspaces
