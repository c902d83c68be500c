"""Each client's state, successes and errors."""

from datetime import timedelta
from typing import Any

from chalicelib.core.errors import UsageError
from chalicelib.core.rows import write_query
from chalicelib.core.runtime import Runtime
from chalicelib.work.run import Run

CLIENTS = """
    select name, collector_state(collector_clients) as state, error_rate, last_seen_at,
        coalesce(successes, 0) as successes, coalesce(errors, 0) as errors,
        coalesce(codes, '{}') as error_codes, id
    from collector_clients left join (
        select client_id as id, sum(calls) filter (where code is null)::bigint as successes,
            sum(calls) filter (where code is not null)::bigint as errors,
            jsonb_object_agg(code, calls) filter (where code is not null) as codes
        from (select client_id, code, count(*) as calls from collector_calls(%(since)s)
              group by client_id, code) by_code
        group by client_id
    ) totals using (id)
    where has_active_token(id, %(now)s)
    order by name, created_at
"""


def looking_back(rt: Runtime, hours: int) -> dict[str, Any]:
    """The values that CLIENTS needs."""
    kept_hours = rt.settings.collector_job_retention_days * 24
    if hours > kept_hours:
        raise UsageError(f"Outcomes are kept for {kept_hours} hours.")
    return {"since": rt.now() - timedelta(hours=hours), "now": rt.now()}


def list_collectors(run: Run, hours: int, format: str) -> None:
    write_query(run.console.out, format, run.rt.db.execute(CLIENTS, looking_back(run.rt, hours)))
