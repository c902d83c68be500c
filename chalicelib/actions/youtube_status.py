"""YouTube's quota, and the checks of its work."""

from datetime import datetime
from typing import get_args

from chalicelib.access.viewers import Viewer
from chalicelib.actions.listing import Fixed
from chalicelib.actions.status import Verdict, check_freshness
from chalicelib.core.database import scalar
from chalicelib.core.fields import Model
from chalicelib.core.runtime import Runtime
from chalicelib.platforms.youtube.api import quota
from chalicelib.platforms.youtube.api.keys import NO_KEY, configured_keys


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
    shared = quota.pool_quota(rt, "shared")
    if shared.limit == 0:
        return "failing", "Every YouTube key is disabled."
    return "ok" if shared.left else "warning", f"{shared.left} of {shared.limit} units are left."


def check_channel_freshness(rt: Runtime) -> Verdict:
    if not configured_keys(rt):
        return "ok", NO_KEY
    return check_freshness(rt, "youtube")


def check_video_sync(rt: Runtime, tick: datetime) -> Verdict:
    """`tick` is the latest time at which the sync should have run."""
    owed = "select count(*) from youtube_video_syncs where auto_sync_enabled and first_sync_at < %s"
    if not configured_keys(rt) or not scalar(rt.db, owed, [tick]):
        return "ok", "No channel is owed a video sync."
    last = scalar(rt.db, "select max(date) from youtube_video_sync_runs")
    if last is None:
        return "failing", "The video sync has never run."
    return "ok" if last >= tick.date() else "failing", f"The video sync last ran on {last}."
