"""A local worker process whose tasks misbehave on request."""

import os
import re
import time

from chalicelib.commands import worker
from chalicelib.local import worker_process
from chalicelib.work.tasks import Defer


def task(rt, name, how="well"):
    rt.db.execute("insert into trace values (%s, 'started', %s)", [name, os.getpid()])
    if how == "sleep":
        time.sleep(600)
    if how == "hold the interpreter":
        re.match(r"(a+)+b", "a" * 100)
    if how == "write late":
        late = "insert into trace select %s, 'ended', 0 from pg_advisory_xact_lock(1)"
        rt.db.execute(late, [name])
    if how == "defer":
        raise Defer(rt.now())
    rt.db.execute("insert into trace values (%s, 'ended', %s)", [name, os.getpid()])


if __name__ == "__main__":
    worker.load = lambda path: task
    worker_process._IDLE_SECONDS = 2
    worker_process.main()
