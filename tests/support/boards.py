"""Synthetic histories, and a slow, plain model of the boards to compare with."""

import io
import math
from dataclasses import dataclass, field
from datetime import timedelta
from fractions import Fraction

from chalicelib.core.clock import start_of
from chalicelib.core.database import scalar
from chalicelib.profiles.workspaces import ensure_workspace

COUNTS = ("followers_count", "following_count", "video_count", "post_count", "view_count")
STEPS = (
    "dashboard:rollup-daily-metrics",
    "dashboard:rollup-leaderboards",
    "dashboard:rollup-global-leaderboards",
)


@dataclass
class Profile:
    handle: str
    readings: dict  # By date: the counts by name, or just the followers.
    platform: str = "instagram"
    workspaces: tuple = ("default",)
    id: int = field(init=False)

    def __post_init__(self):
        self.readings = {
            day: counts if isinstance(counts, dict) else {"followers_count": counts}
            for day, counts in self.readings.items()
        }


def store(rt, *profiles):
    for profile in profiles:
        channel_id = f"UC{profile.handle:_<22}" if profile.platform == "youtube" else None
        read_at = start_of(max(profile.readings)) if profile.readings else None
        profile.id = scalar(
            rt.db,
            "insert into social_profiles (platform, handle, external_id, last_scraped_at,"
            " created_at) values (%s, %s, %s, %s, %s) returning id",
            [profile.platform, profile.handle, channel_id, read_at, rt.now()],
        )
        for name in profile.workspaces:
            rt.db.execute(
                "insert into watchers (workspace_id, social_profile_id, created_at)"
                " values (%s, %s, %s)",
                [ensure_workspace(rt, name), profile.id, rt.now()],
            )
    columns = f"social_profile_id, date, taken_at, {', '.join(COUNTS)}"
    with rt.db.cursor().copy(f"copy social_profile_daily_metrics ({columns}) from stdin") as copy:
        for profile in profiles:
            for day, counts in profile.readings.items():
                copy.write_row((profile.id, day, start_of(day), *map(counts.get, COUNTS)))
    return profiles


def history_file(*rows):
    """A file for metrics:import, from (handle, date, followers)."""
    lines = [f"https://instagram.com/{handle},{day},{count}" for handle, day, count in rows]
    return io.BytesIO("\n".join(["url,date,followers_count", *lines]).encode())


def populate(rt, profiles, workspaces, days, only=None):
    """Instagram profiles with skewed sizes, each read on the `days` days before today.

    Every profile has a watcher, and every fifth a second one. `only` thins the history out to
    the readings of these ages in days.
    """
    values = {"profiles": profiles, "workspaces": workspaces, "days": days, "now": rt.now()}
    for statement in (
        "insert into workspaces (name, created_at)"
        " select 'workspace ' || n, %(now)s from generate_series(1, %(workspaces)s::integer) n",
        "insert into social_profiles (platform, handle, last_scraped_at, created_at)"
        " select 'instagram', 'profile' || n, %(now)s - interval '1 day', %(now)s"
        " from generate_series(1, %(profiles)s::integer) n",
        """insert into watchers (workspace_id, social_profile_id, created_at)
        select 1 + mod(abs(hashint8(id * copy + copy)::bigint), %(workspaces)s), id, %(now)s
        from social_profiles, generate_series(1, 1 + (mod(id, 5) = 0)::integer) copy
        on conflict do nothing""",
    ):
        rt.db.execute(statement, values)
    for age in only or range(days, 0, -1):  # Day by day, as real readings lie on disk.
        rt.db.execute(
            """insert into social_profile_daily_metrics
                (social_profile_id, date, taken_at, followers_count, following_count, post_count)
            select id, %(day)s, %(day)s,
                size * (1 + (hashint8(-id) & 1023) / 1e5 * (100 - %(age)s) / 10)
                    + (hashint8(id * 1000 + %(age)s) & 1023) * size / 1e6,
                hashint8(id + 7777777) & 4095, (hashint8(id + 9999999) & 2047) + (100 - %(age)s) / 9
            from social_profiles, power(10, 2 + (hashint8(id) & 65535) / 13000.0::float8) size""",
            {"day": rt.today() - timedelta(days=age), "age": age},
        )


def _rounded(value, digits):
    """Halves go away from zero."""
    steps = math.floor(abs(value) * 10**digits + Fraction(1, 2))
    return Fraction(steps if value > 0 else -steps, 10**digits)


def count_on(counts, day):
    """From counts by date: the day's own, or a point on the line between its neighbours."""
    if day in counts:
        return counts[day]
    before = max((read for read in counts if 0 < (day - read).days <= 7), default=None)
    if before is None:
        return None
    after = min(read for read in counts if read > day)
    share = Fraction((day - before).days, (after - before).days)
    return counts[before] + share * (counts[after] - counts[before])


def expected_value(profile, day, metric):
    """The value and its reading's date, or None if the profile is not on that board."""
    readings = {read: counts for read, counts in profile.readings.items() if read <= day}
    name = {"followers": "followers_count", "views": "view_count"}.get(metric.split("_")[0], metric)
    counts = {read: each[name] for read, each in readings.items() if each.get(name) is not None}
    looks_back = name == "followers_count" or (name, profile.platform) == ("view_count", "youtube")
    latest = max(counts if looks_back else readings, default=None)
    if latest not in counts or (day - latest).days >= 7:
        return None
    if metric in COUNTS:
        return counts[latest], latest
    start = count_on(counts, latest - timedelta(days=int(metric.split("_")[2].removesuffix("d"))))
    if start is None:
        return None
    change = Fraction(counts[latest] - start)
    if "percent" not in metric:
        return _rounded(change, 2), latest
    return (_rounded(100 * change / start, 4), latest) if start >= 100 else None


def expected_board(profiles, day, platform, metric, workspace, places):
    """(rank, value, reading's date) by handle, in the board's order."""
    sign = 1 if metric.endswith("_flop") else -1
    entries = sorted(
        (sign * found[0], profile.id, profile.handle, *found)
        for profile in profiles
        if profile.platform == platform and workspace in (None, *profile.workspaces)
        if (found := expected_value(profile, day, metric))
    )
    return {
        handle: (1 + sum(other[0] < key for other in entries), float(value), read)
        for key, _, handle, value, read in entries[:places]
    }
