"""The daily steps as an ORM would run them: a loop over profiles, with queries for each.

Each is one transaction of prepared statements over a local socket, which flatters it.
"""

import heapq
import json
from datetime import timedelta

from chalicelib.analytics.boards.metrics import GROWTH_DAYS, METRICS
from chalicelib.planning import rotation
from chalicelib.planning.priority import priority_ids
from chalicelib.profiles.columns import COUNTS
from tests.support.youtube import column

VALUES = tuple(dict.fromkeys(ranking.column for ranking in METRICS.values()))
READINGS = "from social_profile_daily_metrics where social_profile_id = %s"
LATEST = "order by date desc limit 1"


def create_tables(rt):
    rt.db.execute("create table slow_rollups (like dashboard_daily_rollups including all)")
    rt.db.execute(
        "create table slow_places (workspace_id bigint, date date, metric text, place integer,"
        " social_profile_id bigint, value numeric, unique (workspace_id, date, metric, place))"
    )


def _everyone(rt):
    return column(rt, "select id from social_profiles order by id")


def _growth(rt, profile_id, name, read_on, count, days):
    if count is None:
        return None, None
    day = read_on - timedelta(days=days)
    known = f"select date, {name} {READINGS} and {name} is not null"
    earlier = rt.db.execute(
        f"{known} and date between %s and %s {LATEST}", [profile_id, day - timedelta(days=7), day]
    ).fetchone()
    if earlier is None:
        return None, None
    since, start = earlier
    if since < day:
        following = f"{known} and date > %s order by date limit 1"
        until, end = rt.db.execute(following, [profile_id, day]).fetchone()
        start += (end - start) * (day - since).days / (until - since).days
    change = count - start
    return round(change, 2), round(100 * change / start, 4) if start >= 100 else None


def rollup(rt, day):
    latest = f"select date, {', '.join(COUNTS)} {READINGS} and date <= %s {LATEST}"
    insert = (
        f"insert into slow_rollups (platform, date, social_profile_id, reading_date,"
        f" {', '.join(VALUES)}) values ('instagram', %s, %s, %s{', %s' * len(VALUES)})"
    )
    for profile_id in _everyone(rt):
        reading = rt.db.execute(latest, [profile_id, day]).fetchone()
        read_on, followers, *_, views = reading
        changes = []
        for days in GROWTH_DAYS:
            changes += _growth(rt, profile_id, "followers_count", read_on, followers, days)
        for days in GROWTH_DAYS:
            changes += _growth(rt, profile_id, "view_count", read_on, views, days)[:1]
        rt.db.execute(insert, [day, profile_id, *reading, *changes])


def _rank(rt, day, workspace_id, profile_ids):
    query = (
        f"select {', '.join(VALUES)} from slow_rollups where date = %s and social_profile_id = %s"
    )
    rows = {member: rt.db.execute(query, [day, member]).fetchone() for member in profile_ids}
    for metric, (name, _, _, direction) in METRICS.items():
        at, sign = VALUES.index(name), -1 if direction == "desc" else 1
        known = ((sign * row[at], member) for member, row in rows.items() if row[at] is not None)
        best = heapq.nsmallest(rt.settings.leaderboard_places, known)
        rt.db.cursor().executemany(
            "insert into slow_places values (%s, %s, %s, %s, %s, %s)",
            [
                (workspace_id, day, metric, place, member, sign * key)
                for place, (key, member) in enumerate(best, 1)
            ],
        )


def workspace_boards(rt, day):
    watched = "select social_profile_id from watchers where workspace_id = %s"
    for workspace_id in column(rt, "select id from workspaces"):
        _rank(rt, day, workspace_id, column(rt, watched, workspace_id))


def global_boards(rt, day):
    _rank(rt, day, None, _everyone(rt))


def planner(rt, day):
    """Only the priority set and the bucket: it leaves out the rules for overdue and missing."""
    priority, days = set(priority_ids(rt, "instagram")), rt.settings.instagram_rotation_days
    today = rotation.parameters(rt, "instagram")
    profile = "select handle, last_scraped_at from social_profiles where id = %s"
    has_job = (
        "select from collector_jobs where handle = %s and source = 'instagram'"
        " and finished_at is null"
    )
    for profile_id in _everyone(rt):
        handle, read_at = rt.db.execute(profile, [profile_id]).fetchone()
        due = profile_id in priority or profile_id % days == today["bucket"]
        if due and read_at < today["day_start"] and not rt.db.execute(has_job, [handle]).rowcount:
            payload = {"job_type": "daily_scrape", "social_profile_id": profile_id}
            payload["input_url"] = f"https://www.instagram.com/{handle}/"
            rt.db.execute(
                "insert into collector_jobs (created_at, source, handle, job_type, priority,"
                " awaited, payload) values (%s, 'instagram', %s, 'daily_scrape', %s, false, %s)",
                [rt.now(), handle, 20 if profile_id in priority else 10, json.dumps(payload)],
            )
