"""Judges each collector by its recent jobs, and tells a broken one from a platform problem."""

from datetime import timedelta
from uuid import UUID

from chalicelib.access import clients
from chalicelib.collectors import suspension
from chalicelib.collectors.symptoms import code_warnings, rate_anomalies
from chalicelib.core.database import scalar
from chalicelib.core.plurals import counted
from chalicelib.core.runtime import Runtime
from chalicelib.work.alerts import clear_alert, raise_alert, sync_alerts
from chalicelib.work.run import Run

_CLIENTS = """
    select id, name, w.error_rate, jobs from collector_clients
    left join collector_windows(%(policy)s, %(now)s) w on w.client_id = id
    where suspended_at is null and is_active_client(id, %(now)s)
"""

# Every call counts here: late in an outage no job is new, and the judged rate sees nothing.
# Collectors are counted too: one quick, sound one would outweigh many that fail and back off.
_FLEET_WORKS = """
    with calls as (
        select client_id, at, (code is not null)::integer as failed from collector_calls(%(since)s)
        where code is null or not profile_is_to_blame(job_id)
    )
    select (select avg(failed) <= %(rate)s from calls where at >= %(started_at)s)
        and not most_are_affected(count(*) filter (where affected), count(*), %(policy)s)
    from (select avg(failed) > %(rate)s from calls group by client_id) collectors (affected)
"""

_START_PLATFORM_PROBLEM = """
    insert into platform_problems
    select source, %s from collector_failures failure join collector_jobs job on job.id = job_id
    order by failure.id desc limit 1
    returning platform
"""


def evaluate(run: Run) -> None:
    rt = run.rt
    _review_suspensions(rt)
    platform_problem = _track_platform_problem(rt)
    rates: dict[UUID, float] = {}
    names: dict[UUID, str] = {}
    values = {"policy": rt.settings.policy(), "now": rt.now()}
    for client, name, rate, jobs in rt.db.execute(_CLIENTS, values).fetchall():
        level = _level(rt, rate, platform_problem)
        clients.set_health(rt, client, level, rate)
        names[client] = name
        if level == "critical":
            reason = (
                f"{name} is suspended: it failed {rate:.0%} of its last {counted(jobs, 'job')}."
            )
            suspension.suspend(rt, client, reason)
            run.counts["suspended"] += 1
        elif level == "warning" and not platform_problem:
            warning = f"{name} failed {rate:.0%} of its last {counted(jobs, 'job')}."
            raise_alert(rt, suspension.alert_key(client), "warning", warning)
        else:
            clear_alert(rt, suspension.alert_key(client))
        if rate is not None:
            rates[client] = rate

    # The platform's one alert stands for all of these while it lasts.
    symptoms = {} if platform_problem else code_warnings(rt) | rate_anomalies(rt, rates)
    warnings = {
        f"{client}:{kind}": f"{names[client]} {text}"
        for (client, kind), text in symptoms.items()
        if client in names
    }
    sync_alerts(rt, "collector-symptom:", "warning", warnings)
    run.console.result(
        f"Judged {counted(len(rates), 'collector')} and suspended {run.counts['suspended']}."
        + (" Most are failing, so the problem is the platform's." if platform_problem else "")
    )


def _level(rt: Runtime, rate: float | None, platform_problem: bool) -> str:
    if rate is None or rate < rt.settings.token_health_warning_threshold:
        return "healthy"
    critical = rate > rt.settings.token_health_critical_threshold and not platform_problem
    return "critical" if critical else "warning"


def _review_suspensions(rt: Runtime) -> None:
    query = "select id from collector_clients where suspended_at is not null"
    for (client,) in rt.db.execute(query).fetchall():
        suspension.review(rt, client)


def _track_platform_problem(rt: Runtime) -> bool:
    """Start or end the platform problem, and return whether there is one."""
    settings, now = rt.settings, rt.now()
    with rt.db.transaction():
        started_at = scalar(rt.db, "select started_at from platform_problems")
        if started_at is None:
            blame = "select blame_for_failures(null, %s, %s)"
            if scalar(rt.db, blame, [settings.policy(), now]) != "platform":
                return False
            platform = scalar(rt.db, _START_PLATFORM_PROBLEM, [now])
            message = "Most collectors are failing at once. Retries are slowed and cost no attempt."
            raise_alert(rt, f"platform:{platform}", "critical", message)
            return True
        # Longer than a retry's wait, or a quiet spell between two rounds would pass for recovery.
        values = {
            "since": now - timedelta(minutes=settings.platform_problem_retry_minutes + 5),
            "started_at": started_at,
            "rate": settings.platform_problem_error_rate,
            "policy": settings.policy(),
        }
        if not scalar(rt.db, _FLEET_WORKS, values):
            return True
        # The outage's failures must not suspend anyone afterwards.
        clients.judge_all_afresh(rt)
        platform = scalar(rt.db, "delete from platform_problems returning platform")
        clear_alert(rt, f"platform:{platform}")
        return False
