"""The quota ledger: by Google project, bucket and Pacific day."""

from datetime import UTC, date, datetime, time, timedelta
from math import ceil
from typing import Literal, NamedTuple
from zoneinfo import ZoneInfo

from chalicelib.core.database import scalar
from chalicelib.core.runtime import Runtime
from chalicelib.platforms.youtube.api.keys import Key, Pool, configured_keys, usable_keys
from chalicelib.work.tasks import Defer

Bucket = Literal["shared", "search", "stats"]


_PACIFIC = ZoneInfo("America/Los_Angeles")
# Deferred work starts right at the reset. If Google's comes a little later, its refusals must not
# close the whole new day.
_RESET_TOLERANCE = timedelta(minutes=10)
_WAIT_FOR_A_KEY = timedelta(minutes=5)


class QuotaWait(Defer):
    """No key may make the call before `until`. A task that does not catch this is deferred."""


class MinuteFull(QuotaWait):
    """The day has quota left, but this minute has none."""


class Quota(NamedTuple):
    limit: int
    left: int

    @property
    def percent_left(self) -> float:
        return 100 * self.left / self.limit if self.limit else 0


def quota_day(now: datetime) -> date:
    return now.astimezone(_PACIFIC).date()


def _start_of(day: date) -> datetime:
    return datetime.combine(day, time.min, _PACIFIC).astimezone(UTC)


def next_reset(now: datetime) -> datetime:
    return _start_of(quota_day(now) + timedelta(days=1))


def daily_limit(rt: Runtime, bucket: Bucket) -> int:
    return {
        "shared": rt.settings.youtube_daily_quota,
        "search": rt.settings.youtube_search_daily_quota,
        "stats": rt.settings.youtube_stats_daily_quota,
    }[bucket]


def pool_of(bucket: Bucket) -> Pool:
    return "research" if bucket == "search" else "default"


def spend(rt: Runtime, keys: list[Key], bucket: Bucket, wanted: int, keep: int) -> tuple[Key, int]:
    """Enter 1 to `wanted` calls for the first key that has quota, leaving `keep` units unspent.

    Call it outside a transaction: a call that was made must stay entered.
    """
    now, usable = rt.now(), usable_keys(rt, keys, pool_of(bucket))
    projects = len({key.project for key in usable})
    per_minute = rt.settings.youtube_stats_quota_per_minute if bucket == "stats" else None
    minute_full = False
    for key in usable:
        ceiling = daily_limit(rt, bucket) - ceil(keep / projects)
        granted, day_has_more = rt.database.fetch(
            "select * from spend_quota(%(project)s, %(bucket)s, %(day)s, %(wanted)s, %(ceiling)s,"
            " %(per_minute)s, %(now)s)",
            {"project": key.project, "bucket": bucket, "day": quota_day(now), "now": now}
            | {"wanted": wanted, "ceiling": ceiling, "per_minute": per_minute},
        )
        if granted:
            return key, granted
        minute_full |= day_has_more
    if minute_full:
        raise MinuteFull(now.replace(second=0, microsecond=0) + timedelta(minutes=1))
    raise empty_bucket(rt, keys, bucket)


def empty_bucket(rt: Runtime, keys: list[Key], bucket: Bucket) -> QuotaWait:
    """The wait for a bucket that has just given nothing."""
    limit, left = pool_quota(rt, bucket)
    why = f"YouTube's {bucket} quota is used up."
    if not limit:
        why = "No YouTube key is usable."
    elif left:
        why = "The rest of YouTube's quota is kept for the daily readings."
    return QuotaWait(_next_chance(rt, keys, bucket), why)


def _next_chance(rt: Runtime, keys: list[Key], bucket: Bucket) -> datetime:
    """When to ask again for a bucket that has nothing to give."""
    now, pool = rt.now(), pool_of(bucket)
    if not (usable := usable_keys(rt, keys, pool)):  # The operator may be setting a new one.
        return now + _WAIT_FOR_A_KEY
    reopens_at = scalar(
        rt.db,
        "select min(exhausted_until) from youtube_quota_days"
        " where exhausted_until > %s and bucket = %s",
        [now, bucket],
    )
    chances = [next_reset(now), reopens_at]
    if usable != [key for key in keys if pool in key.pools]:
        chances.append(now + timedelta(minutes=rt.settings.youtube_key_retry_minutes))
    return min(filter(None, chances))


def mark_exhausted(rt: Runtime, project: str, bucket: Bucket, asked_at: datetime) -> None:
    """Close the day on which the call was made, even if its refusal came after the reset."""
    day = quota_day(asked_at)
    settled = _start_of(day) + _RESET_TOLERANCE
    rt.db.execute(
        "update youtube_quota_days set exhausted_until = %s"
        " where project = %s and bucket = %s and day = %s",
        [settled if asked_at < settled else next_reset(asked_at), project, bucket, day],
    )


def project_quota(rt: Runtime, project: str, bucket: Bucket) -> Quota:
    limit = daily_limit(rt, bucket)
    used, exhausted = rt.db.execute(
        "select used, exhausted_until > %s from youtube_quota_days"
        " where project = %s and bucket = %s and day = %s",
        [rt.now(), project, bucket, quota_day(rt.now())],
    ).fetchone() or (0, None)
    return Quota(limit, 0 if exhausted else max(0, limit - used))


def pool_quota(rt: Runtime, bucket: Bucket) -> Quota:
    """The sum over the projects that have a usable key for this bucket."""
    projects = {key.project for key in usable_keys(rt, configured_keys(rt), pool_of(bucket))}
    quotas = [project_quota(rt, project, bucket) for project in projects]
    return Quota(sum(quota.limit for quota in quotas), sum(quota.left for quota in quotas))
