"""Tasks that used up their tries. No queue means every queue, and no ids mean every task."""

from collections.abc import Sequence
from typing import Any

from chalicelib.core.runtime import Runtime
from chalicelib.work.alerts import sync_alerts

_REVIVE = """
    update tasks set status = 'waiting', tries = 0, revived = true, run_at = %s
    where id in (select id from dead_tasks(%s, %s)) and status = 'dead'
"""

_DISCARD = """
    delete from tasks where id in (select id from dead_tasks(%s, %s)) and status = 'dead'
    returning payload
"""

# A revived task keeps its queue's alert standing until it has succeeded.
_NEWEST_TROUBLE = """
    select distinct on (queue) queue, kind, error from tasks
    where status = 'dead'
       or revived and 'dead-tasks:' || queue in (select key from alerts where cleared_at is null)
    order by queue, status = 'dead' desc, id desc
"""


def revive(rt: Runtime, queue: str | None, ids: Sequence[int]) -> int:
    """Give the tasks a fresh set of tries, and return how many there were."""
    return rt.db.execute(_REVIVE, [rt.now(), queue, list(ids)]).rowcount


def discard(rt: Runtime, queue: str | None, ids: Sequence[int]) -> list[dict[str, Any]]:
    """Delete the tasks, and return their payloads."""
    deleted = [payload for (payload,) in rt.db.execute(_DISCARD, [queue, list(ids)])]
    update_alerts(rt)
    return deleted


def update_alerts(rt: Runtime) -> None:
    """One alert for each queue with dead tasks, however many there are."""
    messages = {
        queue: f"A task on {queue} is dead: {kind} ended with {error} (see `postbox tasks:dead`)"
        for queue, kind, error in rt.db.execute(_NEWEST_TROUBLE)
    }
    sync_alerts(rt, "dead-tasks:", "critical", messages)
