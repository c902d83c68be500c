"""Each client's successes and errors. They are counted from its completed jobs and its failures,
which commit with the calls that cause them and cost a completion no further write."""

from datetime import timedelta

from chalicelib.core.errors import UsageError
from chalicelib.core.rows import write_query
from chalicelib.core.run import Run

_CLIENTS = """
    with successes as (
        select collector_client_id as id, count(*) as total from collector_jobs
        where finished_at >= %(since)s and status = 'completed' group by 1
    ), by_code as (
        select collector_client_id as id, error_code, count(*) as total from collector_failures
        where failed_at >= %(since)s group by 1, 2
    ), errors as (
        select id, sum(total)::bigint as total, jsonb_object_agg(error_code, total) as codes
        from by_code group by id
    )
    select name, last_seen_at, coalesce(successes.total, 0) as successes,
        coalesce(errors.total, 0) as errors, coalesce(errors.codes, '{}') as error_codes
    from collector_clients left join successes using (id) left join errors using (id)
    where has_active_token(id, %(now)s)
    order by name, created_at
"""


def list_collectors(run: Run, hours: int, format: str) -> None:
    kept_hours = run.rt.settings.collector_job_retention_days * 24
    if hours > kept_hours:
        raise UsageError(f"Outcomes are kept for {kept_hours} hours.")
    now = run.rt.now()
    rows = run.rt.db.execute(_CLIENTS, {"since": now - timedelta(hours=hours), "now": now})
    write_query(run.console.out, format, rows)
