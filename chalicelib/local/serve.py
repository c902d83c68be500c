"""`postbox serve`: the database, the API, the schedules and the workers."""

import logging
import sys
import threading
from collections.abc import Callable
from contextlib import closing, suppress

from chalicelib.core import logs, schema
from chalicelib.core.runtime import Runtime
from chalicelib.core.settings import Settings
from chalicelib.local.file_watch import FileWatch
from chalicelib.local.gateway import Gateway
from chalicelib.local.http_server import listen, serve_in_background, url_of
from chalicelib.local.installation import open_runtime
from chalicelib.local.scheduler import Scheduler
from chalicelib.local.welcome import welcome
from chalicelib.local.workers import Workers
from chalicelib.platforms.youtube.api.keys import configured_keys
from chalicelib.web.application import create_app
from chalicelib.work import outbox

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
        closing(Workers(rt)) as workers,
    ):
        configured_keys(rt)  # Refuses a malformed one now, and not in each task.
        schema.migrate(rt.db)
        # These workers take tasks from the table, so nothing is sent to SQS or awaited from it.
        rt.settings.queue_url_prefix = None
        outbox.forget_all_messages(rt)
        api = Runtime(rt.settings, for_requests=True)
        serve_in_background(Gateway(create_app(lambda: api)), listener.dup(), _API_THREADS)
        print(prepare(rt, url_of(listener)), flush=True)
        stopping = threading.Event()
        try:
            _each_second(workers.tick, stopping)
            if schedule:
                _each_second(Scheduler(rt).tick, stopping)
                _each_second(FileWatch(rt).tick, stopping)
            stopping.wait()
        finally:
            stopping.set()
            logging.disable()  # Threads that lose the database now have nothing to report.
            print("Stopping.", file=sys.stderr)


def _each_second(step: Callable[[], object], stopping: threading.Event) -> None:
    def repeat() -> None:
        while not stopping.is_set():
            try:
                step()
            except Exception as error:
                log.error("Background work failed and goes on: %s", error)
                stopping.wait(_SECONDS_AFTER_FAILURE)
            stopping.wait(1)

    threading.Thread(target=repeat, daemon=True).start()
