"""The real `postbox` command in processes of its own."""

import os
import re
import signal
import subprocess
import sys
import time
from contextlib import contextmanager
from pathlib import Path

POSTBOX = Path(sys.executable).with_name("postbox")


def eventually(condition, seconds=60, pause=0.05):
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, "it did not happen in time"
        time.sleep(pause)
    return value


class Installation:
    def __init__(self, folder, program=POSTBOX, **variables):
        self.program = program
        self.home = folder / "home with spaces"
        self.log = folder / "serve.log"
        self.environment = os.environ | {"POSTBOX_HOME": str(self.home)} | variables

    def run(self, *arguments, input=""):
        return subprocess.run(
            [self.program, *map(str, arguments)],
            env=self.environment,
            input=input,
            capture_output=True,
            encoding="utf-8",
        )

    def output(self, *arguments, input=""):
        done = self.run(*arguments, input=input)
        assert done.returncode == 0, done.stderr
        return done.stdout

    def first_token(self, kind):
        """The "Collector" or "Admin" token that the first start made."""
        return re.search(rf"{kind} token +(\S+)", (self.home / "first-tokens.txt").read_text())[1]

    @contextmanager
    def serving(self, *options, command="serve"):
        """Yield the process, with its address as `url`. Ctrl-C ends it."""
        with self.log.open("w") as log:
            server = subprocess.Popen(
                [self.program, command, "--port", "0", *options],
                env=self.environment,
                stdout=log,
                stderr=log,
                start_new_session=True,
            )
        try:
            eventually(lambda: "running at" in self.log.read_text() or server.poll() is not None)
            assert server.poll() is None, self.log.read_text()
            server.url = re.search(r"running at (\S+)", self.log.read_text())[1]
            yield server
        finally:
            if server.poll() is None:
                os.killpg(server.pid, signal.SIGINT)
            server.wait(60)
