"""Runs the tasks that SQS messages name.

Tries are counted in the task's row, and a failed task is sent anew after a wait. A message goes
back to SQS, and in the end to the dead-letter queue, only if its outcome could not be recorded.
"""

import json
import logging
import time
from collections.abc import Iterable, Mapping
from datetime import timedelta
from typing import Any

from chalicelib.commands.definitions import Queue, load
from chalicelib.commands.dispatch import send_new
from chalicelib.commands.table import TASKS
from chalicelib.core.errors import describe
from chalicelib.core.logs import emit_metrics
from chalicelib.core.runtime import Runtime
from chalicelib.work.tasks import Defer

log = logging.getLogger(__name__)

_FIRST_WAIT = timedelta(seconds=30)

_CLAIM = """
    update tasks
    set status = 'running', tries = tries + 1, started_at = %(now)s, resend_at = null,
        run_at = %(now)s + make_interval(secs => %(seconds)s)
    where id = %(id)s and queue = %(queue)s and status <> 'dead' and run_at <= %(now)s
      and tries < %(tries)s
    returning kind, payload, tries
"""

# A worker that was given up for lost must not touch the try that replaced it.
_STILL_MINE = "id = %(id)s and status = 'running' and started_at = %(now)s"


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


def run_task(rt: Runtime, queue: Queue, task_id: int) -> None:
    """Run the task unless it is finished, held by another worker or not due."""
    rt.database.discard_if_dead()
    claim = {"id": task_id, "now": rt.now()}
    limits = {"queue": queue.name, "seconds": queue.seconds, "tries": queue.tries}
    task = rt.db.execute(_CLAIM, claim | limits).fetchone()
    if task is None:
        return
    kind, payload, tries = task
    try:
        load(TASKS[kind])(rt, **payload)
    except Defer as deferral:
        rt.db.execute(
            "update tasks set status = 'waiting', tries = tries - 1, run_at = %(until)s,"
            f" error = null where {_STILL_MINE}",
            claim | {"until": deferral.until},
        )
    except Exception as error:
        log.exception("Task failed", extra={"fields": {"task": task_id, "kind": kind}})
        emit_metrics(rt, TaskFailures=1)
        outcome = {
            "status": "dead" if tries >= queue.tries else "waiting",
            "until": rt.now() + _FIRST_WAIT * 4 ** (tries - 1),
            "error": describe(error),
        }
        rt.db.execute(
            "update tasks set status = %(status)s, run_at = %(until)s, error = %(error)s"
            f" where {_STILL_MINE}",
            claim | outcome,
        )
    else:
        rt.db.execute(f"delete from tasks where {_STILL_MINE}", claim)
