"""The list of status checks. It is here because two of them need the schedules."""

from collections.abc import Callable, Iterable
from functools import partial
from typing import NamedTuple

from chalicelib.actions import fault_checks, instagram, status, waits, youtube_status
from chalicelib.actions.status import Verdict
from chalicelib.commands.heartbeats import heartbeats, owed_tick
from chalicelib.commands.table import COMMANDS
from chalicelib.core.errors import PostboxError
from chalicelib.core.rows import write_rows
from chalicelib.core.runtime import Runtime
from chalicelib.profiles.identity import lost_handles
from chalicelib.work.alerts import clear_alert, raise_alert, sync_alerts
from chalicelib.work.notices import send_notices
from chalicelib.work.run import Run

# Failed commands, dead tasks and refused keys raise alerts of their own.
_SCRAPE_CHECKS = (
    "collectors",
    "queue_age",
    "missing_profiles",
    "instagram_freshness",
    "youtube_freshness",
    "video_sync",
)

_OPEN_STATUS_ALERTS = "select key from alerts where cleared_at is null and key ^@ 'status:'"

_OF_RETIRED_COLLECTORS = """
    select key from alerts join collector_clients client on strpos(key, client.id::text) > 0
    where cleared_at is null and not is_active_client(client.id, %s)
"""


class Check(NamedTuple):
    name: str
    state: str
    message: str


def _schedules(rt: Runtime) -> Verdict:
    if late := [beat.name for beat in heartbeats(rt) if beat.late]:
        return "failing", f"No good run since the last tick: {', '.join(late)}."
    return "ok", "Every command has run on schedule."


def _video_sync(rt: Runtime) -> Verdict:
    return youtube_status.check_video_sync(rt, owed_tick(rt, COMMANDS["youtube:sync-video-stats"]))


CHECKS: dict[str, Callable[[Runtime], Verdict]] = {
    "database": fault_checks.check_database,
    "disk": fault_checks.check_disk,
    "clock": fault_checks.check_clock,
    "pictures": fault_checks.check_pictures,
    "youtube_api": fault_checks.check_youtube_api,
    "schedules": _schedules,
    "collectors": status.check_collectors,
    "instagram_readers": instagram.check_readers,
    "waiting_work": waits.check_waiting_work,
    "queue_age": status.check_queue_age,
    "missing_profiles": status.check_missing_profiles,
    "dead_letters": status.check_dead_letters,
    "quota": youtube_status.check_quota,
    "instagram_freshness": partial(status.check_freshness, platform="instagram"),
    "youtube_freshness": youtube_status.check_channel_freshness,
    "video_sync": _video_sync,
    "youtube_channels": youtube_status.check_channels,
}


def run_checks(rt: Runtime, names: Iterable[str] = CHECKS) -> list[Check]:
    checks = []
    for name in names:
        try:
            state, message = CHECKS[name](rt)
        except PostboxError as error:  # Such as a malformed key.
            state, message = "failing", str(error)
        checks.append(Check(name=name, state=state, message=message))
    return checks


def check_daily_scrapes(run: Run, alert_only: bool, format: str) -> None:
    checks = run_checks(run.rt, _SCRAPE_CHECKS)
    write_rows(run.console.out, format, ("check", "state", "message"), checks)
    failing = _alert_on(run.rt, checks)
    _alert_on_lost_handles(run.rt)
    run.counts["failing"] = len(failing)
    if failing and not alert_only:
        raise PostboxError(f"Failing: {', '.join(failing)}.")


def review_and_send_alerts(run: Run) -> None:
    """Open alerts are judged again first, so that none outlives its cause or its figure."""
    rt = run.rt
    try:
        for (key,) in rt.db.execute(_OF_RETIRED_COLLECTORS, [rt.now()]).fetchall():
            clear_alert(rt, key)
        names = {key.removeprefix("status:") for (key,) in rt.db.execute(_OPEN_STATUS_ALERTS)}
        _alert_on(rt, run_checks(rt, names & CHECKS.keys()))
    finally:
        send_notices(run)


def _alert_on(rt: Runtime, checks: list[Check]) -> list[str]:
    """Return the names of those that fail."""
    for name, state, message in checks:
        if state == "failing":
            raise_alert(rt, f"status:{name}", "critical", f"{name}: {message}")
        else:
            clear_alert(rt, f"status:{name}")
    return [check.name for check in checks if check.state == "failing"]


def _alert_on_lost_handles(rt: Runtime) -> None:
    # Alerts outlive an erasure, so they give the profile's number and not its handle.
    messages = {
        str(profile_id): f"Another account has taken the handle of profile {profile_id}, which"
        f" is not read until it gets a new one. Its workspaces: {', '.join(workspaces) or 'none'}."
        for profile_id, workspaces in lost_handles(rt)
    }
    sync_alerts(rt, "handle-lost:", "warning", messages)
