"""The embedded Postgres: started by the first process that needs it, stopped by the last."""

import fcntl
import hashlib
import logging
import os
import signal
import subprocess
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import psutil
from psycopg import pq
from psycopg.conninfo import make_conninfo

from chalicelib.core.errors import PostboxError, UsageError
from chalicelib.local.postgres_programs import PostgresPrograms

log = logging.getLogger(__name__)

_START_SECONDS = 600  # Recovery after a crash can take minutes.
_START_TRIES = 10


class EmbeddedPostgres:
    def __init__(self, home: Path) -> None:
        try:
            self.home = home.expanduser().resolve()
        except RuntimeError:
            raise UsageError("The ~ in POSTBOX_HOME names no home folder.") from None
        self._folder = self.home / "postgres"
        self.programs = PostgresPrograms(self._folder)
        self._child: subprocess.Popen[bytes] | None = None
        # Not under the home: a socket's path may have only about 100 bytes.
        digest = hashlib.sha256(os.fsencode(self.home)).hexdigest()[:16]
        self._socket_folder = Path("/tmp") / f"postbox-{digest}"
        self.url = make_conninfo(
            host=str(self._socket_folder), port=5432, user="postbox", dbname="postgres"
        )

    @property
    def exists(self) -> bool:
        return (self._folder / "data").exists()

    @contextmanager
    def running(self) -> Iterator["EmbeddedPostgres"]:
        self.home.mkdir(mode=0o700, parents=True, exist_ok=True)
        # Every user holds a shared lock, which the system frees even after kill -9.
        with (self.home / "postgres.users").open("a") as users:
            try:
                with self._control():
                    fcntl.flock(users, fcntl.LOCK_SH)
                self.ensure_started()
                yield self
            finally:
                with self._control():
                    fcntl.flock(users, fcntl.LOCK_UN)
                    with suppress(BlockingIOError):
                        fcntl.flock(users, fcntl.LOCK_EX | fcntl.LOCK_NB)
                        self._stop()
                        fcntl.flock(users, fcntl.LOCK_UN)

    @contextmanager
    def supervised(self) -> Iterator[None]:
        done = threading.Event()

        def watch() -> None:
            while not done.wait(1):
                try:
                    self.ensure_started()
                except (PostboxError, OSError) as error:
                    log.error("%s", error)

        watcher = threading.Thread(target=watch, daemon=True)
        watcher.start()
        try:
            yield
        finally:
            done.set()
            watcher.join()

    def ensure_started(self) -> None:
        with self._control():
            self.programs.make_private_folder(self._socket_folder)
            deadline, tries = time.monotonic() + _START_SECONDS, 0
            while pq.PGconn.ping(self.url.encode()) != pq.Ping.OK:
                if time.monotonic() > deadline:
                    raise self._failure("did not start")
                if not self._child_is_alive() and self._server() is None:
                    if tries == _START_TRIES:
                        raise self._failure("did not start")
                    # Right after a kill, the old server's children may still be leaving.
                    time.sleep(0.1 * tries)
                    self._start()
                    tries += 1
                time.sleep(0.005)

    def _child_is_alive(self) -> bool:
        return self._child is not None and self._child.poll() is None

    @contextmanager
    def _control(self) -> Iterator[None]:
        with (self.home / "postgres.control").open("a") as control:
            fcntl.flock(control, fcntl.LOCK_EX)
            yield

    def _server(self) -> psutil.Process | None:
        """The live server. Its pid file may name a zombie or, after a reboot, a stranger."""
        with suppress(FileNotFoundError, ValueError, psutil.Error):
            pid = (self._folder / "data/postmaster.pid").read_bytes().partition(b"\n")[0]
            server = psutil.Process(int(pid))
            # Not by its working folder, which root in a container may not look up.
            if str(self._socket_folder) in server.cmdline():
                return server
        return None

    def _start(self) -> None:
        self.programs.make_private_folder(self._folder)
        if not self.exists:
            self._create()
        (self._folder / "data/postmaster.pid").unlink(missing_ok=True)
        for stale in self._socket_folder.iterdir():
            stale.unlink()
        place = ["-D", "{}/data", "-k", str(self._socket_folder), "-h", "", "-p", "5432"]
        tuning = ["--shared_buffers=256MB", "--work_mem=16MB", "--log_checkpoints=off"]
        self._child = self.programs.start("postgres", *place, *tuning)

    def _create(self) -> None:
        # Made aside and renamed, so that a kill leaves no half-made database.
        draft = f"draft-{os.getpid()}"
        initdb = self.programs.start(
            "initdb",
            f"--pgdata={{}}/{draft}",
            "--username=postbox",
            "--auth=trust",
            "--encoding=UTF8",
            "--locale=C",
            "--locale-provider=builtin",
            "--builtin-locale=C.UTF-8",
            "--set=timezone=UTC",
        )
        if initdb.wait() != 0:
            raise self._failure("could not create the database")
        (self._folder / draft).rename(self._folder / "data")

    def _stop(self) -> None:
        # SIGINT is Postgres's "fast" shutdown.
        if self._child is not None and self._child_is_alive():
            self._child.send_signal(signal.SIGINT)
            self._child.wait()
        elif (server := self._server()) is not None:
            with suppress(psutil.NoSuchProcess):
                server.send_signal(signal.SIGINT)
                while server.status() != psutil.STATUS_ZOMBIE:
                    time.sleep(0.005)
        with suppress(OSError):
            self._socket_folder.rmdir()

    def _failure(self, what: str) -> PostboxError:
        lines = self.programs.log.read_text(errors="replace").splitlines()[-3:]
        return PostboxError(f"Postgres {what}. {self.programs.log} ends: {' '.join(lines)}")
