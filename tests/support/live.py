"""The real `serve`, with its workers and schedules, on a clock that the test moves."""

import html
import os
import re
from contextlib import closing, contextmanager
from datetime import UTC, datetime, timedelta
from pathlib import Path

import requests

from chalicelib.access import tokens
from chalicelib.core.runtime import Runtime
from chalicelib.core.settings import Settings
from chalicelib.local.instagram.server import StandIn as MetaStandIn
from chalicelib.local.postgres import EmbeddedPostgres
from chalicelib.local.youtube.server import StandIn as YouTubeStandIn
from tests.support.clock import FakeClock
from tests.support.processes import Installation, eventually

_HERE = Path(__file__).parent


class MovedClock:
    """It runs at the usual pace, ahead of the machine's by an amount that is kept in a file."""

    def __init__(self, file, start):
        self._file = file
        self.set(start)

    def __call__(self):
        return datetime.now(UTC) + self._ahead

    def set(self, time):
        self._ahead = time - datetime.now(UTC)
        draft = self._file.with_suffix(".draft")
        draft.write_text(str(self._ahead.total_seconds()))
        draft.replace(self._file)

    def advance(self, **amount):
        self.set(self() + timedelta(**amount))

    @property
    def environment(self):
        folders = [_HERE / "injected", _HERE.parent.parent]
        return {
            "PYTHONPATH": os.pathsep.join(map(str, folders)),
            "MOVED_CLOCK_FILE": str(self._file),
        }


class Live:
    """An installation with its `clock` and the stand-ins `youtube` and `meta`.

    While it serves, `rt` is the test's own way into the same database and files.
    """

    def __init__(self, folder, start=None, with_meta=False, **variables):
        self.clock = MovedClock(folder / "clock", start or FakeClock().now)
        self.youtube = YouTubeStandIn.start(self.clock)
        self.meta = MetaStandIn.start(self.clock) if with_meta else None
        variables = {
            **self.clock.environment,
            **self.youtube.environment,
            **(self.meta.environment if with_meta else {}),
            "YOUTUBE_RETRY_WAIT_SECONDS": "0",
            **variables,
        }
        self.installation = Installation(folder, **variables)
        self.postbox = self.installation.output
        self.admin_token = None

    @contextmanager
    def serving(self, *options):
        """May be entered again, for a restart."""
        home, variables = self.installation.home, self.installation.environment
        url = variables.get("DATABASE_URL") or EmbeddedPostgres(home).url
        with self.installation.serving(*options) as self.server:
            self.url = self.server.url
            self.rt = Runtime(Settings(database_url=url, postbox_home=home), self.clock)
            with closing(self.rt.database):
                self.admin_token = self.admin_token or tokens.issue(self.rt, "watch", "admin")
                self._browser = requests.Session()
                yield self

    def call(self, method, path, token=None, **parts):
        headers = {"Authorization": f"Bearer {token or self.admin_token}"}
        return requests.request(method, self.url + path, headers=headers, timeout=60, **parts)

    def page(self, path="/admin"):
        """The words that an admin reads on the page, without its markup."""
        reply = self._browser.get(self.url + path, timeout=60)
        if "/sign-in" in reply.url:
            self._browser.post(f"{self.url}/admin/sign-in", {"token": self.admin_token}, timeout=60)
            reply = self._browser.get(self.url + path, timeout=60)
        return " ".join(html.unescape(re.sub(r"<[^>]*>", " ", reply.text)).split())

    def troubles(self):
        """What /up_system does not call ok, as lines of `state name: message`."""
        answer = self.call("GET", "/up_system").json()
        if "checks" not in answer:
            return f"failing {answer['code']}: {answer['message']}"
        checks = [check for check in answer["checks"] if check["state"] != "ok"]
        return "\n".join("{state} {name}: {message}".format(**check) for check in checks)

    def shows(self, pattern):
        """Wait at most a minute until the overview and /up_system both say this."""
        self._until(lambda said: all(re.search(pattern, text) for text in said))

    def clears(self, pattern):
        """Wait at most a minute until neither says it."""
        self._until(lambda said: not any(re.search(pattern, text) for text in said))

    def _until(self, holds):
        try:
            eventually(lambda: holds([self.troubles(), self.page()]), pause=0.3)
        except AssertionError as error:
            error.add_note(f"/up_system: {self.troubles()}\nOverview: {self.page()}")
            raise

    def settle(self):
        """Wait until the schedules have answered the clock and no task is due or running."""
        busy = """
            select exists (select from tasks where status = 'running'
                    or status = 'waiting' and run_at <= %(now)s)
                or exists (select from command_runs where outcome = 'running')
                or not exists (select from command_runs
                    where slot = date_trunc('minute', %(now)s))
        """
        eventually(lambda: not self.rt.database.fetch(busy, {"now": self.clock()})[0], pause=0.3)
