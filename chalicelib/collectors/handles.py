"""The jobs of one handle, when its profile is stopped, renamed or erased."""

from chalicelib.collectors.steering import cancel_jobs
from chalicelib.core.runtime import Runtime

_LOCK_OPEN = """
    select id from collector_jobs
    where source = %s and handle = %s and finished_at is null for update
"""

_OPEN_TO_EVERYONE = """
    update collector_jobs set doubted_until = null
    where source = %s and handle = %s and finished_at is null and doubted_until is not null
"""


def cancel_open_job(rt: Runtime, platform: str, handle: str | None, reason: str) -> None:
    cancel_jobs(rt, [job for (job,) in rt.db.execute(_LOCK_OPEN, [platform, handle])], reason)


def open_to_everyone(rt: Runtime, platform: str, handle: str | None) -> None:
    """Let any collector take the handle's second opinion, also the one that is doubted."""
    rt.db.execute(_OPEN_TO_EVERYONE, [platform, handle])
