"""Takes readings out of the history, and puts them back. Nothing is deleted."""

from datetime import date
from typing import Any, NamedTuple
from uuid import UUID

from psycopg.sql import SQL

from chalicelib.core.runtime import Runtime
from chalicelib.profiles.columns import COUNTS, id_array

# A condition on stored or set-aside readings, which takes the values of a Selection.
SELECTED = """
    (social_profile_id = %(profile)s or %(profile)s::bigint is null)
    and (collector_client_id = %(collector)s or %(collector)s::uuid is null)
    and date >= coalesce(%(since)s::date, '-infinity')
    and date <= coalesce(%(until)s::date, 'infinity')
"""

_COLUMNS = SQL(
    f"social_profile_id, date, taken_at, collector_client_id, {', '.join(COUNTS)}, daily_raw"
)

_VOIDABLE = SQL("select * from social_profile_daily_metrics where {}").format(SQL(SELECTED))

# A day has room for one reading: the one that it has, or else the voided one taken last.
_RESTORABLE = SQL("""
    select distinct on (social_profile_id, date) * from set_aside_readings voided
    where state = 'voided' and id = coalesce(%(id)s, id) and {} and not exists (
        select from social_profile_daily_metrics stored
        where stored.social_profile_id = voided.social_profile_id and stored.date = voided.date)
    order by social_profile_id, date, taken_at desc, id desc
""").format(SQL(SELECTED))

_SUMMARY = SQL("""
    select count(*), count(distinct social_profile_id), min(date), max(date) from ({}) readings
""")

_LOCK_PROFILES = SQL("""
    select array(
        select id from social_profiles where id in (select social_profile_id from ({}) readings)
        order by id for no key update)
""")

_VOID = SQL("""
    with removed as (
        delete from social_profile_daily_metrics
        where {selected} and social_profile_id in (select unnest(%(locked)s::bigint[])) returning *
    ), moved as (
        insert into set_aside_readings
            ({columns}, state, reason, set_aside_at, decided_at, decided_by)
        select {columns}, 'voided', %(reason)s, %(now)s, %(now)s, %(by)s from removed
        returning social_profile_id, date
    )
    {summary}
""").format(
    selected=SQL(SELECTED), columns=_COLUMNS, summary=_SUMMARY.format(SQL("select * from moved"))
)

_RESTORE = SQL("""
    with removed as (
        delete from set_aside_readings where id in (
            select id from ({restorable}) restorable
            where social_profile_id in (select unnest(%(locked)s::bigint[])))
        returning *
    ), moved as (
        insert into social_profile_daily_metrics ({columns}) select {columns} from removed
        returning social_profile_id, date
    )
    {summary}
""").format(
    restorable=_RESTORABLE, columns=_COLUMNS, summary=_SUMMARY.format(SQL("select * from moved"))
)


class Selection(NamedTuple):
    """None leaves a part open."""

    profile: int | None
    collector: UUID | None
    since: date | None
    until: date | None


class Affected(NamedTuple):
    readings: int
    profiles: int
    first_day: date | None
    last_day: date | None


def voidable(rt: Runtime, selection: Selection) -> Affected:
    return _affected(rt, _SUMMARY.format(_VOIDABLE).as_string(), selection._asdict())


def restorable(rt: Runtime, selection: Selection) -> Affected:
    values = selection._asdict() | {"id": None}
    return _affected(rt, _SUMMARY.format(_RESTORABLE).as_string(), values)


def void(rt: Runtime, selection: Selection, by: str, reason: str) -> Affected:
    values = selection._asdict() | {"by": by, "reason": reason, "now": rt.now()}
    return _move(rt, _VOIDABLE.as_string(), _VOID.as_string(), values)


def restore(rt: Runtime, selection: Selection, id: int | None = None) -> Affected:
    """`id` narrows the selection to one set-aside reading."""
    values = selection._asdict() | {"id": id}
    return _move(rt, _RESTORABLE.as_string(), _RESTORE.as_string(), values)


def _move(rt: Runtime, readings: str, statement: str, values: dict[str, Any]) -> Affected:
    """Call in a transaction. Profiles are locked before readings, as when a job is completed."""
    lock = _LOCK_PROFILES.format(SQL(readings))
    ((profile_ids,),) = rt.db.execute(lock, values, prepare=False)
    locked = id_array(profile_ids)
    moved = _affected(rt, statement, values | {"locked": locked})
    rt.db.execute("select follow_newest_readings(%s::bigint[], %s)", [locked, rt.now()])
    return moved


def _affected(rt: Runtime, query: str, values: dict[str, Any]) -> Affected:
    # Unprepared, so that the open parts of the selection drop out of the plan.
    (row,) = rt.db.execute(query, values, prepare=False)
    return Affected(*row)
