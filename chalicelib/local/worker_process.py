"""A worker on this machine: runs one queue's due tasks, and leaves once it has been idle a while.

It is a process because nothing less can be stopped for certain when a task hangs.
"""

import logging
import os
import pickle
import signal
import sys
import threading
import time
import uuid
from contextlib import suppress

import psycopg

from chalicelib.commands.worker import run_task
from chalicelib.core import logs
from chalicelib.core.runtime import Runtime
from chalicelib.work.queues import Queue

log = logging.getLogger("chalicelib.local.worker_process")

_IDLE_SECONDS = 30
_POLL_SECONDS = 0.5


def main() -> None:
    settings, queue, log_level = pickle.load(sys.stdin.buffer)
    logs.configure(log_level)
    threading.Thread(target=_exit_with_serve, daemon=True).start()
    try:
        _work(Runtime(settings), queue)
    except psycopg.OperationalError as error:
        log.error("A worker lost the database: %s", error)


def _exit_with_serve() -> None:
    """Standard input closes when `serve` ends, even by kill -9."""
    os.read(sys.stdin.fileno(), 1)
    os._exit(0)


def _work(rt: Runtime, queue: Queue) -> None:
    # Without a handler, the system itself ends the process when the alarm goes off.
    signal.signal(signal.SIGALRM, signal.SIG_DFL)
    connection = None
    busy_at = time.monotonic()
    while time.monotonic() - busy_at < _IDLE_SECONDS:
        signal.alarm(queue.seconds)
        rt.database.discard_if_dead()
        if rt.db is not connection:
            connection = rt.db
            # Postgres would otherwise finish and commit a killed worker's statement.
            with suppress(psycopg.errors.InvalidParameterValue):  # It cannot check on Windows.
                connection.execute("set client_connection_check_interval = '100ms'")
        logs.request_id.set(str(uuid.uuid4()))
        if run_task(rt, queue):
            busy_at = time.monotonic()
        else:
            time.sleep(_POLL_SECONDS)


if __name__ == "__main__":
    main()
