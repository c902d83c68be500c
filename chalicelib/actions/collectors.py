"""Collectors: their health, successes and errors, and holding them back."""

from datetime import datetime, timedelta
from typing import Any, Literal
from uuid import UUID

from pydantic import Field

from chalicelib.access.viewers import Viewer
from chalicelib.actions.listing import Query
from chalicelib.actions.models import Done
from chalicelib.collectors import suspension
from chalicelib.core.errors import UsageError
from chalicelib.core.fields import Model
from chalicelib.core.runtime import Runtime

# One whose token has run out stays listed until the token is revoked or replaced.
_CLIENTS = """
    select client.*, case
        when not is_active then 'expired'
        when paused_at is not null or suspended_at is not null then collector_state(client)
        when last_seen_at is null then 'unused'
        when last_seen_at < %(heard_since)s then 'silent'
        else collector_state(client) end as state
    from collector_clients client, is_active_client(id, %(now)s) is_active
    where is_active or exists (
        select from personal_access_tokens t
        where collector_client_id = client.id and token_state(t, %(now)s) = 'expired')
"""

_COLLECTORS = f"""
    select name, state, error_rate, last_seen_at,
        coalesce(successes, 0) as successes, coalesce(errors, 0) as errors,
        coalesce(codes, '{{}}') as error_codes, id, created_at
    from ({_CLIENTS}) clients left join (
        select client_id as id, sum(calls) filter (where code is null)::bigint as successes,
            sum(calls) filter (where code is not null)::bigint as errors,
            jsonb_object_agg(code, calls) filter (where code is not null) as codes
        from (select client_id, code, count(*) as calls from collector_calls(%(since)s)
              group by client_id, code) by_code
        group by client_id
    ) totals using (id)
"""

# One that has never called is a token made in advance, not a collector gone silent.
_STATES = f"select name, state from ({_CLIENTS}) clients where last_seen_at is not null order by 1"


class Lookback(Model):
    hours: int = Field(24, ge=1, le=10_000, description="How far back to count.")


class Collector(Model):
    id: UUID
    name: str
    state: Literal[
        "healthy", "warning", "critical", "suspended", "paused", "silent", "unused", "expired"
    ]
    error_rate: float | None = Field(description="As last judged; null while too few jobs tell.")
    last_seen_at: datetime | None
    successes: int
    errors: int
    error_codes: dict[str, int]


class CollectorName(Model):
    id: UUID
    name: str


def list_collectors(viewer: Viewer, lookback: Lookback) -> Query[Collector]:
    """List the collectors that have an active or expired token, with their health"""
    rt = viewer.rt
    kept_hours = rt.settings.collector_job_retention_days * 24
    if lookback.hours > kept_hours:
        raise UsageError(f"Outcomes are kept for {kept_hours} hours.")
    values = _times(rt) | {"since": rt.now() - timedelta(hours=lookback.hours)}
    return Query(Collector, rt, _COLLECTORS, "name, id", values)


def states_now(rt: Runtime) -> list[tuple[str, str]]:
    """The name and state of each listed collector that has ever called."""
    return rt.db.execute(_STATES, _times(rt)).fetchall()


def _times(rt: Runtime) -> dict[str, Any]:
    silence = timedelta(minutes=rt.settings.status_silent_collector_minutes)
    return {"now": rt.now(), "heard_since": rt.now() - silence}


def collector_names(viewer: Viewer) -> Query[CollectorName]:
    return Query(CollectorName, viewer.rt, "select * from collector_clients", "name, id")


def pause_collector(viewer: Viewer, id: UUID) -> Done:
    """Give a collector no more jobs, and queue those that it holds again"""
    name = collector_names(viewer).only(id=id).one("collector").name
    suspension.pause(viewer.rt, id)
    return Done(message=f"{name} is paused.")


def reinstate_collector(viewer: Viewer, id: UUID) -> Done:
    """End a collector's pause or suspension"""
    name = collector_names(viewer).only(id=id).one("collector").name
    suspension.reinstate(viewer.rt, id)
    return Done(message=f"{name} may lease jobs.")
