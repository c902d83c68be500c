"""Stores past readings in bulk, and creates the profiles that they belong to."""

from collections.abc import Iterable, Mapping
from datetime import date
from typing import NamedTuple

from psycopg import sql

from chalicelib.core.database import scalar
from chalicelib.core.runtime import Runtime
from chalicelib.profiles.columns import COUNTS, id_array
from chalicelib.profiles.history_doubts import withhold_doubtful

# A profile's earlier handle finds it too, and so does an erased one's.
_FIND = sql.SQL("""
    select key, id, import_refusal(profile) from string_to_table(%(keys)s, ' ') key, lateral (
        select * from social_profiles where id = coalesce(
            (select id from social_profiles
                where platform = %(platform)s::platform and {key} = key),
            (select social_profile_id from earlier_handles
                where platform = %(platform)s::platform and handle = key))
        offset 0) profile
""")

_CREATE = sql.SQL("""
    insert into social_profiles (platform, {key}, canonical_url, created_at)
    select %(platform)s::platform, key, url_by_key(%(platform)s::platform, key), %(now)s
    from string_to_table(%(keys)s, ' ') key
    on conflict do nothing returning {key}, id
""")

_RENAMES = """
    select earlier.platform::text, earlier.handle, profile.handle from earlier_handles earlier
    join social_profiles profile on profile.id = social_profile_id
    where is_visible(profile) and profile.handle is not null
      and profile_id_of(earlier.platform, earlier.handle) is null
"""


def _each_count(template: str, separator: str = ", ") -> sql.Composed:
    return sql.SQL(separator).join(sql.SQL(template).format(sql.Identifier(c)) for c in COUNTS)


_STAGE = sql.SQL("create temporary table staged (id bigint, date date, {})").format(
    _each_count("{0} bigint")
)

_LOCK = """
    select from social_profiles where id in (select id from staged) order by id for no key update
"""

_MARK_READ = """
    update social_profiles profile set last_scraped_at = newest
    from (select id, max(date)::timestamp at time zone 'UTC' as newest from staged group by id) s
    where profile.id = s.id and (last_scraped_at >= newest) is not true
"""

_COUNT_DIFFERING = sql.SQL("""
    select count(*) from staged new where (
        select {} from social_profile_daily_metrics old
        where social_profile_id = new.id and old.date = new.date)
""").format(_each_count("old.{0} <> new.{0}", " or "))

# A reading with a replaced count is the file's from then on, and no longer its collector's.
_STORE = sql.SQL("""
    with stored as (
        insert into social_profile_daily_metrics as old
            (social_profile_id, date, taken_at, {counts})
        select id, date, date::timestamp at time zone 'UTC', {counts} from staged order by id, date
        on conflict (social_profile_id, date) do update set ({counts}) = ({merged}),
            taken_at = case when {corrects} then excluded.taken_at else old.taken_at end,
            collector_client_id = case when {corrects} then null else old.collector_client_id end
        where ({old}) is distinct from ({merged})
        returning date
    )
    select count(*), min(date), max(date) from stored
""")


class Found(NamedTuple):
    profile_id: int
    refusal: str | None  # As in profiles.known.
    is_new: bool


class Stored(NamedTuple):
    changed: int  # Days that were added, or had a count filled or replaced.
    first_day: date | None  # Of those.
    last_day: date | None
    differing: int  # Days that already had other counts.
    held: dict[tuple[int, date], str]  # Why days were not stored, by profile id and day.


def renames(rt: Runtime) -> list[tuple[str, str, str]]:
    """The platform, an earlier handle and today's."""
    return rt.db.execute(_RENAMES).fetchall()


def ensure_profiles(
    rt: Runtime, platform: str, key_column: str, keys: Iterable[str]
) -> dict[str, Found]:
    keys, column = list(keys), sql.Identifier(key_column)
    found: dict[str, Found] = {}
    # A collector may create a profile between the two statements. The next round then finds it.
    while absent := [key for key in keys if key not in found]:
        values = {"platform": platform, "keys": " ".join(absent), "now": rt.now()}
        known = rt.db.execute(_FIND.format(key=column), values, prepare=False)
        found |= {key: Found(profile_id, refusal, False) for key, profile_id, refusal in known}
        # Existing profiles are left out, since even a conflicting insert would draw an id.
        values["keys"] = " ".join(key for key in absent if key not in found)
        created = rt.db.execute(_CREATE.format(key=column), values, prepare=False)
        found |= {key: Found(profile_id, None, True) for key, profile_id in created}
    return found


def store_history(
    rt: Runtime, days: Mapping[tuple[int, date], list[int | None]], replace: bool, track: list[int]
) -> Stored:
    """Store counts by profile id and day, and track some profiles. Call it in a transaction."""
    rt.db.execute(_STAGE)
    with rt.db.cursor().copy("copy staged from stdin (format binary)") as copy:
        copy.set_types(["int8", "date"] + ["int8" for _ in COUNTS])
        for profile_and_day, counts in days.items():
            copy.write_row((*profile_and_day, *counts))
    # Profiles are locked before readings, as they are when a job is completed.
    rt.db.execute(_LOCK)
    held = withhold_doubtful(rt, replace)
    rt.db.execute("select resume_tracking(%s::bigint[])", [id_array(track)])
    rt.db.execute(_MARK_READ)
    differing = scalar(rt.db, _COUNT_DIFFERING.as_string())
    merged = "coalesce(excluded.{0}, old.{0})" if replace else "coalesce(old.{0}, excluded.{0})"
    store = _STORE.format(
        counts=_each_count("{0}"),
        old=_each_count("old.{0}"),
        merged=_each_count(merged),
        corrects=_each_count("old.{0} <> excluded.{0}", " or ") if replace else False,
    )
    ((changed, first_day, last_day),) = rt.db.execute(store)
    rt.db.execute("drop table staged")
    return Stored(changed, first_day, last_day, differing, held)
