"""Signs of trouble in a collector that warn and never suspend. Keys are (client, kind)."""

from datetime import timedelta
from uuid import UUID

from chalicelib.core.runtime import Runtime

Symptoms = dict[tuple[UUID, str], str]

_FEWEST_HOURS = 6
_SMALLEST_DEVIATION = 0.02  # Or one failure after a spotless day would be an anomaly.

_SHARES_BY_CODE = """
    select client_id, code, share from (
        select client_id, code, sum(count(*)) over client as calls,
            (count(*) / sum(count(*)) over client)::double precision as share
        from collector_calls(%(since)s) join collector_clients on id = client_id
        where at > judged_from and paused_at is null and is_active_client(id, %(now)s)
        group by client_id, code window client as (partition by client_id)
    ) shares where calls >= %(sample)s
"""

_USUAL_RATES = """
    select client_id, avg(rate), stddev_samp(rate) from (
        select client_id, avg(failed::integer)::double precision as rate
        from judged_jobs(%(until)s - interval '24 hours') where at < %(until)s
        group by client_id, date_bin('1 hour', at, %(until)s - interval '24 hours')
    ) hours group by client_id having count(*) >= %(hours)s
"""


def _window(rt: Runtime) -> timedelta:
    return timedelta(minutes=rt.settings.token_health_evaluation_window_minutes)


def code_warnings(rt: Runtime) -> Symptoms:
    settings, now = rt.settings, rt.now()
    limits = {
        "tab_closed": settings.token_health_tab_closed_threshold,
        "parse_error": settings.token_health_parse_error_threshold,
        "not_found": settings.token_health_profile_not_found_threshold,
        "scrape_error": settings.token_health_scrape_error_threshold,
    }
    sample = settings.token_health_min_sample_size
    shares = rt.db.execute(
        _SHARES_BY_CODE, {"since": now - _window(rt), "now": now, "sample": sample}
    )
    return {
        (client, code): f"reported {code} in {share:.0%} of its calls."
        for client, code, share in shares
        if code in limits and share > limits[code]
    }


def rate_anomalies(rt: Runtime, rates: dict[UUID, float]) -> Symptoms:
    """Current rates that lie far above the client's hourly rates of the day before the window."""
    anomalies: Symptoms = {}
    if not any(rates.values()):
        return anomalies
    values = {"until": rt.now() - _window(rt), "hours": _FEWEST_HOURS}
    for client, mean, deviation in rt.db.execute(_USUAL_RATES, values):
        z_score = (rates.get(client, 0) - mean) / max(deviation, _SMALLEST_DEVIATION)
        if z_score > rt.settings.token_health_z_score_threshold:
            text = f"fails {rates[client]:.0%} of its jobs, against its usual {mean:.0%}"
            anomalies[client, "anomaly"] = f"{text} (z-score {z_score:.1f})."
    return anomalies
