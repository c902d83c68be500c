"""Collectors: their health, successes and errors, and holding them back."""

from datetime import datetime, timedelta
from typing import Literal
from uuid import UUID

from pydantic import Field

from chalicelib.access.viewers import Viewer
from chalicelib.actions.listing import Query
from chalicelib.actions.models import Done
from chalicelib.collectors import suspension
from chalicelib.core.errors import UsageError
from chalicelib.core.fields import Model

_COLLECTORS = """
    select name, collector_state(collector_clients) as state, error_rate, last_seen_at,
        coalesce(successes, 0) as successes, coalesce(errors, 0) as errors,
        coalesce(codes, '{}') as error_codes, id, created_at
    from collector_clients left join (
        select client_id as id, sum(calls) filter (where code is null)::bigint as successes,
            sum(calls) filter (where code is not null)::bigint as errors,
            jsonb_object_agg(code, calls) filter (where code is not null) as codes
        from (select client_id, code, count(*) as calls from collector_calls(%(since)s)
              group by client_id, code) by_code
        group by client_id
    ) totals using (id)
    where is_active_client(id, %(now)s)
"""


class Lookback(Model):
    hours: int = Field(24, ge=1, le=10_000, description="How far back to count.")


class Collector(Model):
    id: UUID
    name: str
    state: Literal["healthy", "warning", "critical", "suspended", "paused"]
    error_rate: float | None = Field(description="As last judged; null while too few jobs tell.")
    last_seen_at: datetime | None
    successes: int
    errors: int
    error_codes: dict[str, int]


class CollectorName(Model):
    id: UUID
    name: str


def list_collectors(viewer: Viewer, lookback: Lookback) -> Query[Collector]:
    """List the collectors that have an active token, with their health"""
    rt = viewer.rt
    kept_hours = rt.settings.collector_job_retention_days * 24
    if lookback.hours > kept_hours:
        raise UsageError(f"Outcomes are kept for {kept_hours} hours.")
    values = {"since": rt.now() - timedelta(hours=lookback.hours), "now": rt.now()}
    return Query(Collector, rt, _COLLECTORS, "name, id", values)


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
