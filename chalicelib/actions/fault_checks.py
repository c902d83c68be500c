"""The status checks on faults that pass: of the database, disk, clock, files and YouTube."""

from datetime import timedelta

from chalicelib.actions.status import Verdict
from chalicelib.core.database import scalar
from chalicelib.core.disk import MEGABYTE, free_bytes
from chalicelib.core.runtime import Runtime
from chalicelib.platforms.youtube.api import outages
from chalicelib.work import request_faults
from chalicelib.work.alerts import clear_alert, sync_alerts
from chalicelib.work.clock_jumps import Jump, find_jump, has_future_run

# Keys of alerts.
CLOCK_BEHIND = "clock-behind"
CLOCK_CORRECTED = "clock-corrected"

_CORRECTION_IS_TOLD_FOR = timedelta(hours=1)
_FAILING_FROM_REQUESTS = 3

_PAST_CLOCK_ALERTS = """
    select key from alerts where cleared_at is null and (key = %s or key = %s and started_at < %s)
"""
_OLDEST_WRITER = """
    select pid, application_name from pg_stat_activity
    where datname = current_database() and backend_xid is not null
    order by age(backend_xid) desc limit 1
"""
_REFETCHING = "select count(*) from tasks where kind like 'refetch%' and status <> 'dead'"


def check_database(rt: Runtime) -> Verdict:
    if scalar(rt.db, "show transaction_read_only") == "on":
        return "failing", request_faults.CAUSES["write"]
    if not (faults := request_faults.recent(rt)):
        return "ok", "It answers, and has failed no request just now."
    failed = sum(faults.values())
    sentences = [request_faults.CAUSES[fault] for fault in faults]
    sentences.append(f"Requests answered with 503 just now: {failed:,}.")
    if "lock" in faults and (writer := rt.db.execute(_OLDEST_WRITER).fetchone()):
        pid, program = writer
        sentences.append(
            f"The oldest open change is that of process {pid} ({program or 'no name'})."
        )
    return "failing" if failed >= _FAILING_FROM_REQUESTS else "warning", " ".join(sentences)


def check_disk(rt: Runtime) -> Verdict:
    settings = rt.settings
    if settings.postbox_stage:
        return "ok", "Nothing is kept on a Lambda's disk."
    free = free_bytes(settings.postbox_home.expanduser()) // MEGABYTE
    if free >= (reserve := settings.disk_reserve_mb):
        return "ok", f"{free:,} MB are free."
    return "failing" if free < reserve / 4 else "warning", (
        f"The disk is nearly full: {free:,} MB are free, and {reserve:,} are kept for the database."
        " Until there is room, pictures wait and large exports are refused."
    )


def check_clock(rt: Runtime) -> Verdict:
    if has_future_run(rt, "schedule:catch-up") and (jump := find_jump(rt)) and not jump.was_brief:
        return "failing", clock_is_behind(jump)
    query = "select message from alerts where key = %s and cleared_at is null"
    if corrected := scalar(rt.db, query, [CLOCK_CORRECTED]):
        return "warning", corrected
    return "ok", f"It is {rt.now():%F %H:%M} UTC."


def clock_is_behind(jump: Jump) -> str:
    return (
        f"The clock is behind the recorded runs, which go up to {jump.last:%F %H:%M} UTC, so the"
        " schedules stand still. Set it right, or if it is right, run `postbox clock:accept`."
    )


def check_pictures(rt: Runtime) -> Verdict:
    if tasks := scalar(rt.db, _REFETCHING):
        return "warning", f"Stored pictures were lost and are fetched again. Tasks left: {tasks:,}."
    return "ok", "No lost picture waits to be fetched."


def check_youtube_api(rt: Runtime) -> Verdict:
    if down := outages.current(rt):
        return "warning", " ".join(
            f"YouTube's {method} has been failing since {since:%F %H:%M} UTC. Its work waits,"
            f" and it is tried again at {retry_at:%H:%M}."
            for method, since, retry_at in down
        )
    return "ok", "No method is known to be down."


def update_alerts(rt: Runtime) -> None:
    """Call each minute from a scheduled run. That one is running shows the clock is not behind."""
    verdicts = {"database": check_database(rt), "disk": check_disk(rt)}
    failing = {name: message for name, (state, message) in verdicts.items() if state == "failing"}
    sync_alerts(rt, "fault:", "critical", failing)
    values = [CLOCK_BEHIND, CLOCK_CORRECTED, rt.now() - _CORRECTION_IS_TOLD_FOR]
    for (key,) in rt.db.execute(_PAST_CLOCK_ALERTS, values).fetchall():
        clear_alert(rt, key)
