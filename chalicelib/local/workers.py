"""Stands where Lambda's service does: starts worker processes for the queues that have work."""

import logging
import pickle
import signal
import subprocess
import sys
import threading

from chalicelib.commands.dispatch import release_lost
from chalicelib.core.runtime import Runtime
from chalicelib.work import outbox
from chalicelib.work.queues import QUEUES, Queue

log = logging.getLogger(__name__)

# With -P, a file in the current folder cannot stand in for a library.
_PROGRAM = [sys.executable, "-P", "-m", "chalicelib.local.worker_process"]

_RUNNING = "select queue, count(*) from tasks where status = 'running' group by queue"


class Workers:
    def __init__(self, rt: Runtime) -> None:
        self._rt = rt
        self._processes: dict[subprocess.Popen[bytes], Queue] = {}
        self._lock = threading.Lock()
        self._closed = False

    def tick(self) -> None:
        """Have a process for each due or running task, up to its queue's number of workers."""
        rt = self._rt
        rt.database.discard_if_dead()
        release_lost(rt)
        most = max(queue.concurrency for queue in QUEUES.values())
        due = outbox.count_unsent(rt, QUEUES, at_most=most)
        running: dict[str, int] = dict(rt.db.execute(_RUNNING).fetchall())
        with self._lock:
            if self._closed:
                return
            self._forget_ended()
            for name in due:
                queue = QUEUES[name]
                needed = min(queue.concurrency, due[name] + running.get(name, 0))
                for _ in range(needed - list(self._processes.values()).count(queue)):
                    self._start(queue)

    def close(self) -> None:
        with self._lock:
            self._closed = True
            for process in self._processes:
                process.kill()
                process.communicate()

    def _start(self, queue: Queue) -> None:
        # In a session of its own it does not get the terminal's Ctrl-C. `close` ends it.
        process = subprocess.Popen(
            _PROGRAM, stdin=subprocess.PIPE, bufsize=0, start_new_session=True
        )
        self._processes[process] = queue
        assert process.stdin is not None
        process.stdin.write(pickle.dumps((self._rt.settings, queue, log.getEffectiveLevel())))

    def _forget_ended(self) -> None:
        for process in [process for process in self._processes if process.poll() is not None]:
            queue = self._processes.pop(process)
            process.communicate()
            if process.returncode == -signal.SIGALRM:
                log.error("A task on %s was stopped after %s s.", queue.name, queue.seconds)
            elif process.returncode != 0:
                log.error("A worker of %s ended with status %s.", queue.name, process.returncode)
