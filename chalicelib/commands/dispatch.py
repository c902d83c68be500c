"""Carries tasks from the outbox to SQS."""

import json
import logging
from typing import Any

from chalicelib.commands import dead_tasks
from chalicelib.commands.definitions import Queue
from chalicelib.commands.table import QUEUES
from chalicelib.core.database import scalar
from chalicelib.core.logs import emit_metrics
from chalicelib.core.runtime import Runtime
from chalicelib.work.run import Run

log = logging.getLogger(__name__)

_MESSAGES_PER_CALL = 10
_SENT_AT_ONCE = 200  # By a command or worker that has just ended; the sweep sends the rest.

_WITH_UNSENT = """
    select name from unnest(%s::text[]) name, lateral (
        select from tasks
        where queue = name and status = 'waiting' and resend_at is null and run_at <= %s
        limit 1) due
"""

# Marked before sending: a crash in between only delays a task until its resend time. The wait
# grows with the task's age, so that a long backlog is not sent over and over.
_TAKE_UNSENT = """
    with unsent as materialized (
        select id from tasks
        where queue = %(queue)s and status = 'waiting' and resend_at is null and run_at <= %(now)s
          and (%(again)s or started_at is null)
        order by run_at, id
        limit least(%(limit)s, greatest(0, %(max_in_flight)s - (
            select count(*) from tasks where queue = %(queue)s and resend_at is not null)))
        for update skip locked
    )
    update tasks set resend_at = %(now)s + least(
        greatest(%(now)s - run_at, make_interval(secs => %(visibility)s)), interval '6 hours')
    from unsent where tasks.id = unsent.id returning tasks.id
"""

_RELEASE_LOST_WORKERS = """
    update tasks
    set status = case when tries >= %(tries)s then 'dead' else 'waiting' end::task_status,
        error = 'The worker was killed or ran out of time.'
    where queue = %(queue)s and status = 'running' and run_at <= %(now)s
"""


def queues_with_unsent(rt: Runtime) -> list[Queue]:
    names = rt.db.execute(_WITH_UNSENT, [list(QUEUES), rt.now()])
    return [QUEUES[name] for (name,) in names]


def send(rt: Runtime, queue: Queue, limit: int, again: bool = True) -> int:
    """Send up to `limit` due tasks, and return how many SQS took. `again` includes retries."""
    if rt.settings.queue_url_prefix is None:
        return 0
    values = {"queue": queue.name, "now": rt.now(), "visibility": queue.visibility_seconds}
    limits = {"limit": limit, "max_in_flight": rt.settings.queue_max_in_flight, "again": again}
    taken = rt.db.execute(_TAKE_UNSENT, values | limits)
    ids = sorted(task_id for (task_id,) in taken)
    sent: list[int] = []
    try:
        for start in range(0, len(ids), _MESSAGES_PER_CALL):
            reply = rt.aws("sqs").send_message_batch(
                QueueUrl=rt.settings.queue_url_prefix + queue.name,
                Entries=[_entry(task_id) for task_id in ids[start : start + _MESSAGES_PER_CALL]],
            )
            sent += [int(entry["Id"]) for entry in reply.get("Successful", [])]
    finally:
        if unsent := list(set(ids) - set(sent)):
            rt.db.execute("update tasks set resend_at = null where id = any(%s)", [unsent])
    return len(sent)


def _entry(task_id: int) -> dict[str, Any]:
    return {"Id": str(task_id), "MessageBody": json.dumps({"task_id": task_id})}


def send_new(rt: Runtime) -> None:
    """Send fresh tasks right after the work that wrote them. What fails is left to the sweep.

    Retries and deferred tasks are left too, so that a task that defers itself cannot spin.
    """
    try:
        for queue in queues_with_unsent(rt):
            send(rt, queue, _SENT_AT_ONCE, again=False)
    except Exception:
        log.exception("Could not send new tasks")


def release_lost(rt: Runtime) -> None:
    """Make tasks whose worker or message has vanished ready for sending again."""
    for queue in QUEUES.values():
        values = {"queue": queue.name, "tries": queue.tries, "now": rt.now()}
        rt.db.execute(_RELEASE_LOST_WORKERS, values)
    rt.db.execute("update tasks set resend_at = null where resend_at <= %s", [rt.now()])


def sweep(run: Run) -> None:
    rt = run.rt
    release_lost(rt)
    dead_tasks.update_alerts(rt)
    emit_metrics(rt, DeadTasks=scalar(rt.db, "select count(*) from tasks where status = 'dead'"))
    # A share for each queue in turn, so that a flood in one does not hold up the others.
    busy = queues_with_unsent(rt)
    while busy and not run.out_of_time:
        sent = {queue: send(rt, queue, _SENT_AT_ONCE) for queue in busy}
        run.counts["sent"] += sum(sent.values())
        busy = [queue for queue in busy if sent[queue] == _SENT_AT_ONCE]
