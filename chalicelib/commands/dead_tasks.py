"""`tasks:dead`, `tasks:retry` and `tasks:discard`."""

from collections.abc import Sequence

from chalicelib.commands.table import QUEUES
from chalicelib.core.errors import UsageError
from chalicelib.core.rows import write_query
from chalicelib.work import dead_tasks
from chalicelib.work.run import Run

_LIST = """
    select id, queue, kind, payload, tries, started_at, error from dead_tasks(%s, %s) order by id
"""


def _check_queue(queue: str | None) -> None:
    if queue is not None and queue not in QUEUES:
        raise UsageError(f"There is no queue {queue!r}. The queues are: {', '.join(QUEUES)}.")


def list_dead(run: Run, queue: str | None, id: Sequence[int], format: str) -> None:
    _check_queue(queue)
    write_query(run.console.out, format, run.rt.db.execute(_LIST, [queue, list(id)]))


def retry(run: Run, queue: str | None, id: Sequence[int]) -> None:
    _check_queue(queue)
    run.counts["retried"] = dead_tasks.revive(run.rt, queue, id)
    run.console.result(f"Queued {run.counts['retried']} dead tasks again.")


def discard(run: Run, queue: str | None, id: Sequence[int]) -> None:
    _check_queue(queue)
    run.counts["discarded"] = dead_tasks.discard(run.rt, queue, id)
    run.console.result(f"Deleted {run.counts['discarded']} dead tasks.")
