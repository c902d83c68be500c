"""Tasks that used up their tries."""

from collections.abc import Sequence
from typing import Any

from chalicelib.commands.table import QUEUES
from chalicelib.core.errors import UsageError
from chalicelib.core.rows import write_query
from chalicelib.core.runtime import Runtime
from chalicelib.work.alerts import clear_alert, raise_alert
from chalicelib.work.run import Run

_SELECTED = """
    status = 'dead' and (%(queue)s::text is null or queue = %(queue)s)
    and (cardinality(%(ids)s::bigint[]) = 0 or id = any(%(ids)s::bigint[]))
"""

_TROUBLE = """
    select distinct on (queue) queue, status = 'dead', kind, error from tasks
    where status = 'dead' or revived
    order by queue, status = 'dead' desc, id desc
"""


def _selection(queue: str | None, ids: Sequence[int]) -> dict[str, Any]:
    if queue is not None and queue not in QUEUES:
        raise UsageError(f"There is no queue {queue!r}. The queues are: {', '.join(QUEUES)}.")
    return {"queue": queue, "ids": list(ids)}


def list_dead(run: Run, queue: str | None, id: Sequence[int], format: str) -> None:
    query = "select id, queue, kind, payload, tries, started_at, error from tasks"
    rows = run.rt.db.execute(f"{query} where {_SELECTED} order by id", _selection(queue, id))
    write_query(run.console.out, format, rows)


def retry(run: Run, queue: str | None, id: Sequence[int]) -> None:
    run.counts["retried"] = run.rt.db.execute(
        "update tasks set status = 'waiting', tries = 0, revived = true, run_at = %(now)s"
        f" where {_SELECTED}",
        _selection(queue, id) | {"now": run.rt.now()},
    ).rowcount
    run.console.result(f"Queued {run.counts['retried']} dead tasks again.")


def discard(run: Run, queue: str | None, id: Sequence[int]) -> None:
    deleted = run.rt.db.execute(f"delete from tasks where {_SELECTED}", _selection(queue, id))
    run.counts["discarded"] = deleted.rowcount
    update_alerts(run.rt)
    run.console.result(f"Deleted {deleted.rowcount} dead tasks.")


def update_alerts(rt: Runtime) -> None:
    """One alert for each queue with dead tasks, however many there are."""
    trouble = {queue: details for queue, *details in rt.db.execute(_TROUBLE)}
    for queue in QUEUES:
        if queue not in trouble:
            clear_alert(rt, f"dead-tasks:{queue}")
            continue
        dead, kind, error = trouble[queue]
        if dead:
            message = (
                f"A task on {queue} is dead: {kind} ended with {error} (see `postbox tasks:dead`)"
            )
            raise_alert(rt, f"dead-tasks:{queue}", "critical", message)
