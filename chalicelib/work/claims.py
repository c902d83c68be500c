"""One try at a task: claiming its row, and recording how the try ended."""

from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Any

from chalicelib.core.runtime import Runtime

_FIRST_WAIT = timedelta(seconds=30)

_CLAIM_BY_ID = """
    update tasks
    set status = 'running', tries = tries + 1, started_at = %(now)s, resend_at = null,
        run_at = %(now)s + make_interval(secs => %(seconds)s)
    where id = %(id)s and queue = %(queue)s and run_at <= %(now)s
      and (status = 'waiting' or status = 'running' and tries < %(max_tries)s)
    returning id, kind, payload, tries, started_at
"""

# It passes over a task that started within a second, so one that defers itself cannot spin.
_CLAIM_NEXT = """
    update tasks
    set status = 'running', tries = tries + 1, started_at = %(now)s,
        run_at = %(now)s + make_interval(secs => %(seconds)s)
    where id = (
        select id from tasks
        where queue = %(queue)s and status = 'waiting' and resend_at is null and run_at <= %(now)s
          and (started_at is null or started_at <= %(now)s - interval '1 second')
        order by run_at, id limit 1 for update skip locked)
    returning id, kind, payload, tries, started_at
"""

# Both match on the start, so a worker that was given up for lost cannot touch the next try.
_DELETE = "delete from tasks where id = %s and status = 'running' and started_at = %s"
_PUT_BACK = """
    update tasks set status = %(status)s, tries = %(tries)s, run_at = %(until)s, error = %(error)s,
        waits_for = %(why)s,
        waiting_since = case when %(why)s::text is not null
            then coalesce(waiting_since, started_at) end
    where id = %(id)s and status = 'running' and started_at = %(started_at)s
"""

_RELEASE_OVERDUE = """
    update tasks
    set status = case when tries >= %(max_tries)s then 'dead' else 'waiting' end::task_status,
        error = 'The worker was killed or ran out of time.'
    where queue = %(queue)s and status = 'running' and run_at <= %(now)s
"""


@dataclass(frozen=True)
class Claim:
    id: int
    kind: str
    payload: dict[str, Any]
    tries: int
    started_at: datetime


def claim(
    rt: Runtime, queue: str, seconds: int, max_tries: int, task_id: int | None
) -> Claim | None:
    """Hold this task, or else the queue's next, for `seconds`. None if it is not free and due."""
    values = {"id": task_id, "queue": queue, "seconds": seconds, "max_tries": max_tries}
    query = _CLAIM_NEXT if task_id is None else _CLAIM_BY_ID
    row = rt.db.execute(query, values | {"now": rt.now()}).fetchone()
    return Claim(*row) if row else None


def succeed(rt: Runtime, task: Claim) -> None:
    rt.db.execute(_DELETE, [task.id, task.started_at])


def defer(rt: Runtime, task: Claim, until: datetime, why: str | None = None) -> None:
    """Let the task wait, and give its try back."""
    outcome = {"status": "waiting", "tries": task.tries - 1, "error": None}
    rt.db.execute(_PUT_BACK, vars(task) | outcome | {"until": until, "why": why})


def fail(rt: Runtime, task: Claim, max_tries: int, error: str) -> None:
    status = "dead" if task.tries >= max_tries else "waiting"
    retry_at = rt.now() + _FIRST_WAIT * 4 ** (task.tries - 1)
    outcome = {"status": status, "error": error, "until": retry_at, "why": "The last try failed."}
    rt.db.execute(_PUT_BACK, vars(task) | outcome)


def release_overdue(rt: Runtime, queue: str, max_tries: int) -> None:
    """End the tries whose time is up. Their workers have been killed by then."""
    rt.db.execute(_RELEASE_OVERDUE, {"queue": queue, "max_tries": max_tries, "now": rt.now()})
