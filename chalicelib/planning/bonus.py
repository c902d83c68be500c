"""Bonus scrapes: spare capacity reads profiles ahead of their turn. What both platforms share."""

from chalicelib.core.database import lock_until_commit, scalar
from chalicelib.core.runtime import Runtime
from chalicelib.planning import rotation
from chalicelib.planning.priority import priority_ids
from chalicelib.profiles.columns import PLANNABLE

# Whatever is duty today is left to the planners.
_CANDIDATES = f"""
    select p.id from social_profiles p
    where p.platform = %(platform)s and {PLANNABLE} and {rotation.UNREAD_TODAY}
      and p.missing_since is null and not ({rotation.IS_PRIORITY} or {rotation.DUE}) and {{free}}
      and not exists (
        select from bonus_scrapes where date = %(today)s and social_profile_id = p.id)
    order by mod(p.id - %(bucket)s + %(rotation_days)s, %(rotation_days)s),
        (select followers_count from social_profile_daily_metrics
         where social_profile_id = p.id order by date desc limit 1) desc nulls last, p.id
    limit %(most)s
"""


def obstacle(rt: Runtime, priority_waiting: int, others_waiting: int) -> str | None:
    """Why no bonus work may be queued now, if anything stands against it."""
    settings = rt.settings
    if not settings.bonus_scraping_enabled:
        return "BONUS_SCRAPING_ENABLED is off"
    if rt.now().hour < settings.bonus_scraping_min_hour_utc:
        return f"it is before {settings.bonus_scraping_min_hour_utc:02}:00 UTC"
    if (
        priority_waiting >= settings.bonus_scraping_idle_threshold_priority
        or others_waiting >= settings.bonus_scraping_idle_threshold_lowprio
    ):
        return f"{priority_waiting} priority and {others_waiting} other profiles are waiting"
    if not room_today(rt):
        return f"today's cap of {settings.bonus_scraping_max_daily_jobs} is reached"
    return None


def room_today(rt: Runtime) -> int:
    used = scalar(rt.db, "select count(*) from bonus_scrapes where date = %s", [rt.today()])
    return max(0, rt.settings.bonus_scraping_max_daily_jobs - int(used))


def candidates(rt: Runtime, platform: str, free: str, most: int | None = None) -> list[int]:
    """Nearest bucket first, then most followers. `free` is the platform's own condition on `p`."""
    room = room_today(rt)
    values = rotation.parameters(rt, platform) | {
        "priority_ids": priority_ids(rt, platform),
        "most": min(most or room, room),
    }
    return [profile_id for (profile_id,) in rt.db.execute(_CANDIDATES.format(free=free), values)]


def claim(rt: Runtime, profile_ids: list[int]) -> list[int]:
    """Count as many of them as fit against today's cap, and return those.

    Call it in the transaction that queues them.
    """
    lock_until_commit(rt.db, "bonus cap")
    claimed = rt.db.execute(
        "insert into bonus_scrapes select %s, unnest(%s::bigint[])"
        " on conflict do nothing returning social_profile_id",
        [rt.today(), profile_ids[: room_today(rt)]],
    )
    return [profile_id for (profile_id,) in claimed]
