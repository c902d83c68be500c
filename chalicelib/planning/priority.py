"""The profiles that are read every day: the boards' leaders, candidates and daily watchers."""

from datetime import timedelta

from chalicelib.core.database import scalar
from chalicelib.core.runtime import Runtime
from chalicelib.profiles.columns import COUNTS

# With every place of every board nearly all profiles would lead, and the rotation would starve.
_LEADER_METRICS = [*COUNTS, "followers_growth_7d"]

_LEADERS = """
    select array(
        select distinct unnest(profile_ids[:%(places)s]) from leaderboards
        where date >= %(since)s and workspace_id is not null and platform = %(platform)s
          and metric = any(%(metrics)s)
        order by 1)
"""

_CANDIDATES = """
    with highest as materialized (
        select social_profile_id as id, max(followers_count) as followers,
            max(following_count) as following, max(video_count) as videos,
            max(post_count) as posts, max(abs(followers_growth_1d)) as growth
        from dashboard_daily_rollups
        where date >= %(since)s and platform = %(platform)s
          and reading_date > date - %(unread_days)s::integer
          and social_profile_id not in (select unnest(%(leaders)s::bigint[]))
        group by 1)
    select array(
        (select id from highest where followers > 0 order by followers desc, id limit %(limit)s)
        union
        (select id from highest where following > 0 order by following desc, id limit %(limit)s)
        union
        (select id from highest where videos > 0 order by videos desc, id limit %(limit)s)
        union
        (select id from highest where posts > 0 order by posts desc, id limit %(limit)s)
        union
        (select id from highest where growth > 0 order by growth desc, id limit %(limit)s)
        order by 1)
"""

_WATCHED_DAILY = """
    select array(
        select distinct p.id from watchers join social_profiles p on p.id = social_profile_id
        where daily and (daily_until >= %s) is not false and platform = %s order by 1)
"""


def leader_ids(rt: Runtime, platform: str) -> list[int]:
    values = {
        "platform": platform,
        "since": rt.today() - timedelta(days=rt.settings.leaderboard_leader_days),
        "places": rt.settings.leaderboard_leader_places,
        "metrics": _LEADER_METRICS,
    }
    return list(scalar(rt.db, _LEADERS, values))


def candidate_ids(rt: Runtime, platform: str, leaders: list[int]) -> list[int]:
    """For each metric, the highest of the profiles that are not `leaders`."""
    values = {
        "platform": platform,
        "since": rt.today() - timedelta(days=rt.settings.leaderboard_candidate_days),
        "unread_days": rt.settings.leaderboard_unread_days,
        "limit": rt.settings.leaderboard_candidate_limit,
        "leaders": leaders,
    }
    return list(scalar(rt.db, _CANDIDATES, values))


def priority_ids(rt: Runtime, platform: str) -> list[int]:
    leaders = leader_ids(rt, platform)
    daily = scalar(rt.db, _WATCHED_DAILY, [rt.today(), platform])
    return list(dict.fromkeys(leaders + candidate_ids(rt, platform, leaders) + daily))
