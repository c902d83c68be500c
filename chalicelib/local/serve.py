"""`postbox serve`: the database, the API, the schedules and the workers in one process."""

import logging
import sys
import threading
from collections.abc import Callable
from contextlib import suppress
from functools import partial

from chalicelib.commands.table import QUEUES
from chalicelib.core import logs, schema
from chalicelib.core.runtime import Runtime
from chalicelib.core.settings import Settings
from chalicelib.local import queues
from chalicelib.local.gateway import Gateway
from chalicelib.local.http_server import listen, serve_in_background, url_of
from chalicelib.local.installation import open_runtime
from chalicelib.local.scheduler import Scheduler
from chalicelib.local.welcome import welcome
from chalicelib.platforms.youtube.api.keys import configured_keys
from chalicelib.web.application import create_app

log = logging.getLogger(__name__)

_API_THREADS = 8  # Each keeps a database connection.
_SECONDS_AFTER_FAILURE = 2


def serve(
    settings: Settings,
    host: str,
    port: int,
    schedule: bool,
    prepare: Callable[[Runtime, str], str] = welcome,
) -> None:
    """`prepare` gets the API's address before background work starts, and says what to print."""
    logs.configure()
    # The port comes first: if it is taken, nothing else has been started.
    with (
        suppress(KeyboardInterrupt),
        listen(host, port) as listener,
        open_runtime(settings, supervised=True) as rt,
    ):
        configured_keys(rt)  # Refuses a malformed one now, and not in each task.
        schema.migrate(rt.db)
        queues.start_sqs(rt)
        serve_in_background(Gateway(create_app(lambda: rt)), listener.dup(), _API_THREADS)
        print(prepare(rt, url_of(listener)), flush=True)
        stopping = threading.Event()
        try:
            start_background_work(rt, stopping, schedule)
            stopping.wait()
        finally:
            stopping.set()
            logging.disable()  # Threads that lose the database now have nothing to report.
            print("Stopping.", file=sys.stderr)


def start_background_work(rt: Runtime, stopping: threading.Event, schedule: bool) -> None:
    def repeat(step: Callable[[], object], pause: float) -> None:
        while not stopping.is_set():
            try:
                step()
            except Exception as error:
                log.error("Background work failed and goes on: %s", error)
                stopping.wait(_SECONDS_AFTER_FAILURE)
            stopping.wait(pause)

    steps: list[tuple[Callable[[], object], float]] = [(partial(queues.feed, rt), 1)]
    for queue in QUEUES.values():
        steps += [(partial(queues.poll, rt, queue), 0)] * queue.concurrency
    if schedule:
        steps.append((Scheduler(rt).tick, 1))
    for step in steps:
        threading.Thread(target=repeat, args=step, daemon=True).start()
