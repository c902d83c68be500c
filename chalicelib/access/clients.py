"""Collector clients. The collectors package decides about their health, and records it here."""

from datetime import datetime
from uuid import UUID

from chalicelib.core.database import lock_until_commit, scalar
from chalicelib.core.runtime import Runtime

_NAMED = """
    select id from collector_clients where name = %s and not is_built_in order by created_at limit 1
"""

_CREATE = "insert into collector_clients (name, created_at) values (%s, %s) returning id"

_SWITCH_ON = """
    insert into collector_clients (id, name, created_at, last_seen_at, is_built_in)
    values (%(id)s, %(name)s, %(now)s, %(now)s, true)
    on conflict (id) do update set last_seen_at = %(now)s, is_built_in = true
"""

_REINSTATE = """
    update collector_clients set paused_at = null, suspended_at = null, retest_at = null,
        judged_from = %s, health = 'healthy', error_rate = null
    where id = %s
"""


def lock_names(rt: Runtime) -> None:
    """Imported clients may share a name, so no unique index can settle a race for one."""
    lock_until_commit(rt.db, "clients")


def named(rt: Runtime, name: str) -> UUID:
    """The client of this name, created if absent. Call it in a transaction."""
    lock_names(rt)
    client: UUID = scalar(rt.db, _NAMED, [name]) or scalar(rt.db, _CREATE, [name, rt.now()])
    return client


def lock(rt: Runtime, client: UUID) -> None:
    """Its requests wait until the commit."""
    rt.db.execute("select from collector_clients where id = %s for no key update", [client])


def is_active(rt: Runtime, client: UUID) -> bool:
    return bool(scalar(rt.db, "select is_active_client(%s, %s)", [client, rt.now()]))


def switch_on_built_in(rt: Runtime, client: UUID, name: str) -> None:
    """Also counts as the reader's contact."""
    rt.db.execute(_SWITCH_ON, {"id": client, "name": name, "now": rt.now()})


def switch_off_built_in(rt: Runtime, client: UUID) -> bool:
    """Return whether it was on."""
    query = "update collector_clients set is_built_in = false where id = %s and is_built_in"
    return rt.db.execute(query, [client]).rowcount == 1


def set_health(rt: Runtime, client: UUID, health: str, error_rate: float | None) -> None:
    query = "update collector_clients set health = %s, error_rate = %s where id = %s"
    rt.db.execute(query, [health, error_rate, client])


def judge_all_afresh(rt: Runtime) -> None:
    rt.db.execute("update collector_clients set judged_from = %s", [rt.now()])


def pause(rt: Runtime, client: UUID) -> None:
    query = "update collector_clients set paused_at = coalesce(paused_at, %s) where id = %s"
    rt.db.execute(query, [rt.now(), client])


def suspend(rt: Runtime, client: UUID, retest_at: datetime) -> None:
    rt.db.execute(
        "update collector_clients set suspended_at = %s, retest_at = %s, retest_leases = 0"
        " where id = %s",
        [rt.now(), retest_at, client],
    )


def schedule_retests(rt: Runtime, client: UUID, retest_at: datetime) -> None:
    query = "update collector_clients set retest_at = %s, retest_leases = 0 where id = %s"
    rt.db.execute(query, [retest_at, client])


def count_retest_leases(rt: Runtime, client: UUID, change: int) -> None:
    query = "update collector_clients set retest_leases = retest_leases + %s where id = %s"
    rt.db.execute(query, [change, client])


def reinstate(rt: Runtime, client: UUID) -> None:
    rt.db.execute(_REINSTATE, [rt.now(), client])
