"""Stores past readings in bulk, and creates the profiles that they belong to."""

from collections.abc import Iterable, Mapping
from datetime import date
from typing import NamedTuple

from psycopg import sql

from chalicelib.core.database import scalar
from chalicelib.core.runtime import Runtime
from chalicelib.profiles.columns import COUNTS
from chalicelib.profiles.known import Known

# Existing profiles are left out, since even a conflicting insert would draw an id.
_CREATE = sql.SQL("""
    insert into social_profiles (platform, {key}, canonical_url, created_at)
    select %(platform)s::platform, key, url_by_key(%(platform)s::platform, key), %(now)s
    from string_to_table(%(keys)s, ' ') key
    where not exists (
        select from social_profiles where platform = %(platform)s::platform and {key} = key)
    on conflict do nothing
""")

_FIND = sql.SQL("""
    select {key}, id, import_refusal(profile) from social_profiles profile
    where platform = %(platform)s::platform and {key} = any(string_to_array(%(keys)s, ' '))
""")


def _each_count(template: str, separator: str = ", ") -> sql.Composed:
    return sql.SQL(separator).join(sql.SQL(template).format(sql.Identifier(c)) for c in COUNTS)


_STAGE = sql.SQL("create temporary table staged (id bigint, date date, {}) on commit drop").format(
    _each_count("{0} bigint")
)

_MARK_READ = """
    update social_profiles profile
    set last_scraped_at = greatest(last_scraped_at, newest), tracking_enabled = true
    from (select id, max(date)::timestamp at time zone 'UTC' as newest from staged group by id) s
    where profile.id = s.id and (last_scraped_at >= newest and tracking_enabled) is not true
"""

_COUNT_DIFFERING = sql.SQL("""
    select count(*) from staged new where (
        select {} from social_profile_daily_metrics old
        where social_profile_id = new.id and old.date = new.date)
""").format(_each_count("old.{0} <> new.{0}", " or "))

_STORE = sql.SQL("""
    insert into social_profile_daily_metrics as old (social_profile_id, date, taken_at, {counts})
    select id, date, date::timestamp at time zone 'UTC', {counts} from staged order by id, date
    on conflict (social_profile_id, date) do update set ({counts}) = ({merged})
    where ({old}) is distinct from ({merged})
""")


class Stored(NamedTuple):
    changed: int  # Days that were added, or had a count filled or replaced.
    differing: int  # Days that already had other counts.


def ensure_profiles(
    rt: Runtime, platform: str, key_column: str, keys: Iterable[str]
) -> dict[str, Known]:
    values = {"platform": platform, "keys": " ".join(keys), "now": rt.now()}
    key = sql.Identifier(key_column)
    rt.db.execute(_CREATE.format(key=key), values, prepare=False)
    rows = rt.db.execute(_FIND.format(key=key), values, prepare=False)
    return {found: Known(profile_id, refusal) for found, profile_id, refusal in rows}


def store_history(
    rt: Runtime, days: Mapping[tuple[int, date], list[int | None]], replace: bool
) -> Stored:
    """Store counts by profile id and day, and track their profiles. Call it once a transaction."""
    rt.db.execute(_STAGE)
    with rt.db.cursor().copy("copy staged from stdin (format binary)") as copy:
        copy.set_types(["int8", "date"] + ["int8" for _ in COUNTS])
        for profile_and_day, counts in days.items():
            copy.write_row((*profile_and_day, *counts))
    # Profiles are locked before readings, as they are when a job is completed.
    rt.db.execute(_MARK_READ)
    differing = scalar(rt.db, _COUNT_DIFFERING.as_string())
    merged = "coalesce(excluded.{0}, old.{0})" if replace else "coalesce(old.{0}, excluded.{0})"
    store = _STORE.format(
        counts=_each_count("{0}"), old=_each_count("old.{0}"), merged=_each_count(merged)
    )
    changed = rt.db.execute(store).rowcount
    rt.db.execute("drop table staged")
    return Stored(changed, differing)
