"""The jobs of one handle, when its profile is stopped, renamed or erased."""

from chalicelib.collectors.steering import cancel_jobs
from chalicelib.core.runtime import Runtime

_LOCK_OPEN = """
    select id from collector_jobs
    where source = %s and handle = %s and finished_at is null for update
"""

_MOVE_RESULTS = """
    update collector_jobs set handle = %s where source = %s and handle = %s and status = 'completed'
"""

_FORGET_RESULTS = """
    update collector_jobs set result = null where source = %s and handle = %s and result is not null
"""


def lock_open_job(rt: Runtime, platform: str, handle: str) -> None:
    rt.db.execute(_LOCK_OPEN, [platform, handle])


def cancel_open_job(rt: Runtime, platform: str, handle: str | None, reason: str) -> None:
    cancel_jobs(rt, [job for (job,) in rt.db.execute(_LOCK_OPEN, [platform, handle])], reason)


def move_results(rt: Runtime, platform: str, old_handle: str | None, new_handle: str) -> None:
    """Results are part of a profile's history, and an erasure finds them by the handle."""
    rt.db.execute(_MOVE_RESULTS, [new_handle, platform, old_handle])


def forget_results(rt: Runtime, platform: str, handle: str | None) -> None:
    rt.db.execute(_FORGET_RESULTS, [platform, handle])
