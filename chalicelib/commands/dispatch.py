"""Carries tasks from the outbox to SQS."""

import json
import logging
from typing import Any

from chalicelib.core.database import scalar
from chalicelib.core.logs import emit_metrics
from chalicelib.core.runtime import Runtime
from chalicelib.work import claims, dead_tasks, outbox
from chalicelib.work.queues import QUEUES, Queue
from chalicelib.work.run import Run

log = logging.getLogger(__name__)

_MESSAGES_PER_CALL = 10
_SENT_AT_ONCE = 200  # By a command or worker that has just ended; the sweep sends the rest.


def _queues_to_send(rt: Runtime) -> list[Queue]:
    if rt.settings.queue_url_prefix is None:  # Without SQS, workers look in the table themselves.
        return []
    return [QUEUES[name] for name in outbox.count_unsent(rt, QUEUES, at_most=1)]


def send(rt: Runtime, queue: Queue, limit: int, retries: bool = True) -> int:
    """Send up to `limit` due tasks, and return how many SQS took."""
    ids = outbox.mark_sent(rt, queue.name, limit, queue.visibility_seconds, retries)
    sent: list[int] = []
    try:
        for start in range(0, len(ids), _MESSAGES_PER_CALL):
            reply = rt.aws("sqs").send_message_batch(
                QueueUrl=f"{rt.settings.queue_url_prefix}{queue.name}",
                Entries=[_entry(task_id) for task_id in ids[start : start + _MESSAGES_PER_CALL]],
            )
            sent += [int(entry["Id"]) for entry in reply.get("Successful", [])]
    finally:
        if unsent := list(set(ids) - set(sent)):
            outbox.mark_unsent(rt, unsent)
    return len(sent)


def _entry(task_id: int) -> dict[str, Any]:
    return {"Id": str(task_id), "MessageBody": json.dumps({"task_id": task_id})}


def send_new(rt: Runtime) -> None:
    """Send fresh tasks right after the work that wrote them. What fails is left to the sweep.

    Retries and deferred tasks are left too, so that a task that defers itself cannot spin.
    """
    try:
        for queue in _queues_to_send(rt):
            send(rt, queue, _SENT_AT_ONCE, retries=False)
    except Exception:
        log.exception("Could not send new tasks")


def release_lost(rt: Runtime) -> None:
    """Make tasks whose worker or message has vanished due again."""
    for queue in QUEUES.values():
        claims.release_overdue(rt, queue.name, queue.tries)
    outbox.forget_overdue_messages(rt)


def sweep(run: Run) -> None:
    rt = run.rt
    release_lost(rt)
    dead_tasks.update_alerts(rt)
    emit_metrics(rt, DeadTasks=scalar(rt.db, "select count(*) from tasks where status = 'dead'"))
    # A share for each queue in turn, so that a flood in one does not hold up the others.
    busy = _queues_to_send(rt)
    while busy and not run.out_of_time:
        sent = {queue: send(rt, queue, _SENT_AT_ONCE) for queue in busy}
        run.counts["sent"] += sum(sent.values())
        busy = [queue for queue in busy if sent[queue] == _SENT_AT_ONCE]
