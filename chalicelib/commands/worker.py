"""Runs tasks: on AWS those that SQS messages name, and on one machine those that are due.

Tries are counted in the task's row, and a failed task is sent anew after a wait. A message goes
back to SQS, and in the end to the dead-letter queue, only if its outcome could not be recorded.
"""

import json
import logging
import time
from collections.abc import Iterable, Mapping
from datetime import timedelta
from typing import Any

from chalicelib.commands.definitions import load
from chalicelib.commands.dispatch import send_new
from chalicelib.commands.table import TASKS
from chalicelib.core.disk import NoRoom
from chalicelib.core.errors import describe
from chalicelib.core.logs import emit_metrics
from chalicelib.core.runtime import Runtime
from chalicelib.work import claims
from chalicelib.work.queues import Queue
from chalicelib.work.tasks import Defer

log = logging.getLogger(__name__)

_WAIT_FOR_ROOM = timedelta(minutes=5)


def handle_messages(
    rt: Runtime, queue: Queue, records: Iterable[Mapping[str, Any]], deadline: float | None = None
) -> dict[str, list[dict[str, str]]]:
    """Take the records of an SQS event and return Lambda's partial batch response."""
    unhandled = []
    for record in records:
        try:
            if deadline is not None and time.monotonic() >= deadline:
                raise TimeoutError("The batch ran out of time before this message.")
            run_task(rt, queue, int(json.loads(record["body"])["task_id"]))
        except Exception:
            log.exception("Message not handled", extra={"fields": {"queue": queue.name}})
            unhandled.append({"itemIdentifier": record["messageId"]})
    send_new(rt)
    return {"batchItemFailures": unhandled}


def run_task(rt: Runtime, queue: Queue, task_id: int | None = None) -> bool:
    """Run this task, or else the queue's next. False if it is finished, held or not due."""
    rt.database.discard_if_dead()
    task = claims.claim(rt, queue.name, queue.seconds, queue.tries, task_id)
    if task is None:
        return False
    try:
        load(TASKS[task.kind])(rt, **task.payload)
    except Defer as deferral:
        claims.defer(rt, task, deferral.until, deferral.why)
    except NoRoom:
        claims.defer(rt, task, rt.now() + _WAIT_FOR_ROOM, "The disk is nearly full.")
    except Exception as error:
        log.exception("Task failed", extra={"fields": {"task": task.id, "kind": task.kind}})
        emit_metrics(rt, TaskFailures=1)
        claims.fail(rt, task, queue.tries, describe(error))
    else:
        claims.succeed(rt, task)
    return True
