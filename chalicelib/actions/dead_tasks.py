"""Tasks that used up their tries."""

from collections.abc import Sequence
from datetime import datetime
from typing import Any

from pydantic import Field

from chalicelib.access.viewers import Viewer
from chalicelib.actions.listing import Query
from chalicelib.actions.models import Done, Id
from chalicelib.core.errors import UsageError
from chalicelib.core.fields import Model, ShortText
from chalicelib.work import dead_tasks
from chalicelib.work.queues import QUEUES


class TaskFilter(Model):
    queue: ShortText | None = None


class TaskChoice(TaskFilter):
    id: Id | None = Field(None, description="Without it, every dead task of the queue, or of all.")

    @property
    def ids(self) -> list[int]:
        return [self.id] if self.id else []


class DeadTask(Model):
    id: int
    queue: str
    kind: str
    payload: dict[str, Any]
    tries: int
    started_at: datetime | None
    error: str | None


class TasksChanged(Done):
    tasks: int


def list_dead_tasks(viewer: Viewer, filters: TaskFilter) -> Query[DeadTask]:
    """List the tasks that used up their tries"""
    return selected(viewer, filters.queue, [])


def retry_tasks(viewer: Viewer, choice: TaskChoice) -> TasksChanged:
    """Give dead tasks a fresh set of tries"""
    return retry(viewer, choice.queue, choice.ids)


def discard_tasks(viewer: Viewer, choice: TaskChoice) -> TasksChanged:
    """Delete dead tasks"""
    return discard(viewer, choice.queue, choice.ids)


# The command line can name several tasks, where a request names one. No ids mean every task.


def selected(viewer: Viewer, queue: str | None, ids: Sequence[int]) -> Query[DeadTask]:
    source = "select * from dead_tasks(%(queue)s, %(ids)s)"
    return Query(DeadTask, viewer.rt, source, "id desc", {"queue": _known(queue), "ids": list(ids)})


def retry(viewer: Viewer, queue: str | None, ids: Sequence[int]) -> TasksChanged:
    tasks = dead_tasks.revive(viewer.rt, _known(queue), ids)
    return TasksChanged(message=f"Queued {tasks} dead tasks again.", tasks=tasks)


def discard(viewer: Viewer, queue: str | None, ids: Sequence[int]) -> TasksChanged:
    tasks = dead_tasks.discard(viewer.rt, _known(queue), ids)
    return TasksChanged(message=f"Deleted {tasks} dead tasks.", tasks=tasks)


def _known(queue: str | None) -> str | None:
    if queue is not None and queue not in QUEUES:
        raise UsageError(f"There is no queue {queue!r}. The queues are: {', '.join(QUEUES)}.")
    return queue
