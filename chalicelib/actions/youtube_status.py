"""YouTube's quota, and the checks of its work."""

from datetime import datetime, timedelta
from typing import get_args

from chalicelib.access.viewers import Viewer
from chalicelib.actions.listing import Fixed
from chalicelib.actions.status import Verdict, check_freshness, verdict_on
from chalicelib.core.clock import start_of
from chalicelib.core.database import scalar
from chalicelib.core.fields import Model
from chalicelib.core.plurals import counted
from chalicelib.core.runtime import Runtime
from chalicelib.platforms.youtube import waits
from chalicelib.platforms.youtube.api import quota
from chalicelib.platforms.youtube.api.keys import NO_KEY, configured_keys
from chalicelib.platforms.youtube.channels.eligibility import video_limits
from chalicelib.work.waits import EVERYTHING, task_waits

_OWED = (
    "select true from youtube_video_syncs where auto_sync_enabled and first_sync_at < %s limit 1"
)

_UNSETTLED = """
    select count(*) filter (where sync_requested_at is not null),
        count(*) filter (where sync_requested_at is null)
    from youtube_video_syncs s join syncing_channel_ids() c on c.id = s.social_profile_id
    where (sync_requested_at is not null or last_error is not null) and first_sync_at is not null
"""

# A sync that waits to look for new videos may well have counted the known ones.
_UNCOUNTED = """
    select count(*) from syncing_channels(%(limit)s, %(pro_limit)s) c
    join youtube_video_syncs s on s.social_profile_id = c.id
    where sync_requested_at is not null and first_sync_at is not null and exists (
        select from eligible_videos(c.id, c.start_date, c.video_limit)
        where (stats_read_at >= %(day_start)s) is not true)
"""


class Quota(Model):
    bucket: quota.Bucket
    limit: int
    left: int
    resets_at: datetime


def list_quota(viewer: Viewer) -> Fixed[Quota]:
    """List YouTube's quota by bucket. Without a key there is none"""
    rt = viewer.rt
    rows = [
        quota.pool_quota(rt, bucket)._asdict()
        | {"bucket": bucket, "resets_at": quota.next_reset(rt.now())}
        for bucket in (get_args(quota.Bucket) if configured_keys(rt) else ())
    ]
    return Fixed(Quota, rows)


def quota_by_project(viewer: Viewer) -> list[tuple[str, quota.Bucket, quota.Quota]]:
    """The shares that `list_quota` adds up, and those of projects whose keys are disabled."""
    projects = dict.fromkeys(key.project for key in configured_keys(viewer.rt))
    return [
        (project, bucket, quota.project_quota(viewer.rt, project, bucket))
        for project in projects
        for bucket in get_args(quota.Bucket)
    ]


def disabled_keys(viewer: Viewer) -> dict[str, str]:
    """Google's reason for refusing a key, by the key's fingerprint."""
    return dict(viewer.rt.db.execute("select fingerprint, reason from youtube_disabled_keys"))


def check_quota(rt: Runtime) -> Verdict:
    if not configured_keys(rt):
        return "ok", NO_KEY
    buckets = {bucket: quota.pool_quota(rt, bucket) for bucket in get_args(quota.Bucket)}
    if buckets["shared"].limit == 0:
        return "failing", "Every YouTube key is disabled."
    shares = ", ".join(f"{name} {q.left:,} of {q.limit:,}" for name, q in buckets.items())
    is_one_empty = any(q.limit and not q.left for q in buckets.values())
    return "warning" if is_one_empty else "ok", f"Units left: {shares}."


def check_channels(rt: Runtime) -> Verdict:
    return verdict_on(waits.waits(rt, EVERYTHING), "YouTube refuses no channel.")


def check_channel_freshness(rt: Runtime) -> Verdict:
    if not configured_keys(rt):
        return "ok", NO_KEY
    return check_freshness(rt, "youtube")


def check_video_sync(rt: Runtime, tick: datetime) -> Verdict:
    """`tick` is the latest time at which the sync should have run."""
    if not configured_keys(rt):
        return "ok", "No channel is owed a video sync."
    newest = "select date, channels from youtube_video_sync_runs order by date desc limit 1"
    day, channels = rt.db.execute(newest).fetchone() or (None, 0)
    if (day is None or day < tick.date()) and scalar(rt.db, _OWED, [tick]):
        return "failing", f"The video sync {f'last ran on {day}' if day else 'has never run'}."
    if not channels:
        return "ok", "No channel is owed a video sync."
    ((unfinished, refused),) = rt.db.execute(_UNSETTLED)
    read = max(0, channels - unfinished - refused)
    told = f"The sync of {day} has read {read:,} of {counted(channels, 'channel')}."
    if refused:
        told += f" YouTube refused {refused:,}."
    if not unfinished:
        return "warning" if refused else "ok", told
    put_off = [wait for wait in task_waits(rt) if wait.code == "sync_videos"]
    told = " ".join([told, *(wait.reason for wait in put_off)])
    day_end = start_of(day) + timedelta(days=1)
    is_too_late = rt.now() >= day_end or any(w.until and w.until >= day_end for w in put_off)
    values = video_limits(rt) | {"day_start": start_of(day)}
    if is_too_late and (lost := scalar(rt.db, _UNCOUNTED, values)):
        return "failing", f"{told} That day's video readings are missing for {lost:,} of them."
    if put_off or refused or is_too_late:
        return "warning", told
    return "ok", f"{told} It is under way."
