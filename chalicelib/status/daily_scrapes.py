"""`health:check-daily-scrapes`: alerts when readings stop arriving."""

from chalicelib.core.errors import PostboxError
from chalicelib.core.rows import write_rows
from chalicelib.status.checks import run_checks
from chalicelib.work.alerts import sync_alerts
from chalicelib.work.run import Run

# Failed commands, dead tasks and refused keys raise alerts of their own.
_CHECKS = ("collectors", "queue_age", "instagram_freshness", "youtube_freshness", "video_sync")


def check(run: Run, alert_only: bool, format: str) -> None:
    checks = run_checks(run.rt, _CHECKS)
    rows = [(check.name, check.state, check.message) for check in checks]
    write_rows(run.console.out, format, ("check", "state", "message"), rows)
    failing = {name: f"{name}: {message}" for name, state, message in rows if state == "failing"}
    sync_alerts(run.rt, "status:", "critical", failing)
    run.counts["failing"] = len(failing)
    if failing and not alert_only:
        raise PostboxError(f"Failing: {', '.join(failing)}.")
