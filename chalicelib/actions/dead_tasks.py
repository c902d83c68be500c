"""Tasks that used up their tries."""

from collections.abc import Sequence
from datetime import datetime
from typing import Any

from pydantic import Field

from chalicelib.access.viewers import Viewer
from chalicelib.actions.abandoning import abandon
from chalicelib.actions.listing import Query
from chalicelib.actions.models import Done, Id
from chalicelib.collectors.jobs import lock_queueing
from chalicelib.core.errors import UsageError
from chalicelib.core.fields import Model, ShortText
from chalicelib.core.plurals import counted
from chalicelib.work import dead_tasks
from chalicelib.work.queues import QUEUES

# Whom or what a task is about, from the keys that payloads use.
_DETAILS = """
    select page.*, array(
        select coalesce((
            select coalesce(nullif(title, '') || ' (@' || handle || ')', '@' || handle,
                nullif(title, ''), external_id)
            from social_profiles where id = named::bigint), 'Profile ' || named)
        from jsonb_array_elements_text(
            coalesce(payload -> 'profile_ids', jsonb_path_query_array(payload, '$.profile_id'))
        ) named
        union all select jsonb_array_elements_text(payload -> 'references')
        union all select 'Video ' || jsonb_array_elements_text(payload -> 'video_ids')
        union all select 'Video ' || jsonb_object_keys(payload -> 'videos')
        union all select command from command_requests where id = (payload -> 'request_id')::bigint
        union all select listing || '.csv' from exports where id = (payload ->> 'export_id')::uuid
    ) as subjects
    from page
"""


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
    subjects: list[str] = Field(description="The profiles, videos or other things it is about.")


class TasksChanged(Done):
    tasks: int


def list_dead_tasks(viewer: Viewer, filters: TaskFilter) -> Query[DeadTask]:
    """List the tasks that used up their tries"""
    return selected(viewer, filters.queue, [])


def retry_tasks(viewer: Viewer, choice: TaskChoice) -> TasksChanged:
    """Give dead tasks a fresh set of tries"""
    return retry(viewer, choice.queue, choice.ids)


def discard_tasks(viewer: Viewer, choice: TaskChoice) -> TasksChanged:
    """Delete dead tasks. The import rows and exports that wait for them fail"""
    return discard(viewer, choice.queue, choice.ids)


# The command line can name several tasks, where a request names one. No ids mean every task.


def selected(viewer: Viewer, queue: str | None, ids: Sequence[int]) -> Query[DeadTask]:
    source = "select * from dead_tasks(%(queue)s, %(ids)s)"
    values = {"queue": _known(queue), "ids": list(ids)}
    return Query(DeadTask, viewer.rt, source, "id desc", values, _DETAILS)


def retry(viewer: Viewer, queue: str | None, ids: Sequence[int]) -> TasksChanged:
    tasks = dead_tasks.revive(viewer.rt, _known(queue), ids)
    return TasksChanged(message=f"Queued {counted(tasks, 'dead task')} again.", tasks=tasks)


def discard(viewer: Viewer, queue: str | None, ids: Sequence[int]) -> TasksChanged:
    rt = viewer.rt
    with rt.db.transaction():
        lock_queueing(rt)  # No import may add a row between the look at its tasks and its failing.
        payloads = dead_tasks.discard(rt, _known(queue), ids)
        rows = abandon(rt, payloads)
    message = f"Deleted {counted(len(payloads), 'dead task')}."
    if rows:
        message += f" {counted(rows, 'import row has', 'import rows have')} failed as a result."
    return TasksChanged(message=message, tasks=len(payloads))


def _known(queue: str | None) -> str | None:
    if queue is not None and queue not in QUEUES:
        raise UsageError(f"There is no queue {queue!r}. The queues are: {', '.join(QUEUES)}.")
    return queue
