"""Lambda's entry points: one for each schedule and queue in the table, and one for `--stage`."""

import logging
import re
import time
from collections.abc import Callable
from contextlib import closing
from functools import partial
from typing import Any

from chalicelib.commands import remote_calls
from chalicelib.commands.definitions import Command
from chalicelib.commands.scheduling import run_scheduled
from chalicelib.commands.table import COMMANDS
from chalicelib.commands.worker import handle_messages
from chalicelib.core import logs
from chalicelib.core.runtime import Runtime, lambda_runtime
from chalicelib.work.queues import QUEUES, Queue

log = logging.getLogger(__name__)

Event = dict[str, Any]

SCHEDULED = [command for command in COMMANDS.values() if command.schedule]

_LONGEST_MARGIN_SECONDS = 90


def handler_name(entry: Command | Queue) -> str:
    """The name under which this module offers the entry's handler."""
    return re.sub(r"\W", "_", f"{type(entry).__name__.lower()}_{entry.name}")


def _invoke(work: Callable[[Runtime, Event, float], Any], event: Event, context: Any) -> Any:
    logs.configure()
    logs.request_id.set(context.aws_request_id)
    seconds = context.get_remaining_time_in_millis() / 1000
    # The margin is for the batch or message that is under way when the deadline passes.
    deadline = time.monotonic() + seconds - min(seconds / 4, _LONGEST_MARGIN_SECONDS)
    try:
        return work(lambda_runtime(), event, deadline)
    except Exception:
        log.exception("Invocation failed")
        raise


# Commands hang up when they end: dozens of sleeping functions must not each hold a connection.
def _on_tick(command: Command, rt: Runtime, event: Event, deadline: float) -> None:
    with closing(rt.database):
        run_scheduled(rt, command, deadline)


def _on_call(rt: Runtime, event: Event, deadline: float) -> Event:
    with closing(rt.database):
        return remote_calls.answer(rt, event, deadline)


def _on_messages(queue: Queue, rt: Runtime, event: Event, deadline: float) -> Event:
    return handle_messages(rt, queue, event["Records"], deadline)


console = partial(_invoke, _on_call)
for _command in SCHEDULED:
    globals()[handler_name(_command)] = partial(_invoke, partial(_on_tick, _command))
for _queue in QUEUES.values():
    globals()[handler_name(_queue)] = partial(_invoke, partial(_on_messages, _queue))
