"""Runs Postbox for days on an injected clock, through its Lambda handlers, under faults."""

import io
import logging
import random
import zlib
from collections import Counter
from contextlib import ExitStack, closing, suppress
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from types import SimpleNamespace
from unittest import mock

import psycopg
from werkzeug import Response

from chalicelib.commands import lambdas
from chalicelib.commands.runner import run_command
from chalicelib.commands.table import COMMANDS
from chalicelib.core import logs, schema
from chalicelib.core.console import Console
from chalicelib.core.database import scalar
from chalicelib.core.runtime import Runtime
from chalicelib.core.settings import Settings
from chalicelib.local.gateway import Gateway
from chalicelib.local.http_server import listen, serve_in_background, url_of
from chalicelib.local.postgres import EmbeddedPostgres
from chalicelib.local.youtube.server import StandIn
from chalicelib.platforms.youtube.api.client import ApiFailure
from chalicelib.platforms.youtube.api.quota import quota_day
from chalicelib.web.application import create_app
from chalicelib.work.queues import QUEUES
from tests.soak.faults import LossySqs, Saboteur
from tests.soak.fleet import FlakyCollector, Record
from tests.support.clock import FakeClock
from tests.support.sqs import moto_sqs

WORKSPACES = ("red", "green", "blue")
CALM_DAYS = 4  # The last days have no faults: one to recover, and one rotation.

_SHARED_BUCKET = ("channels", "videos", "playlistItems", "channelSections")
_CONTEXT = SimpleNamespace(aws_request_id="soak", get_remaining_time_in_millis=lambda: 900_000)


@dataclass(frozen=True)
class Size:
    days: int
    profiles: int  # Half on each platform.
    synced: int  # Channels whose videos are tracked.
    collectors: int
    step_minutes: int
    quota: int  # Units a day: so few that they run out.


class Surprises(logging.Handler):
    """Collects logged exceptions that no injected fault explains."""

    def __init__(self):
        super().__init__(logging.ERROR)
        self.found = []

    def emit(self, record):
        error = record.exc_info and record.exc_info[1]
        expected = isinstance(error, psycopg.OperationalError | ApiFailure)
        expected = expected or "hub is not taking requests" in str(error)
        if error and (not expected or isinstance(error, psycopg.errors.DeadlockDetected)):
            self.found.append(self.format(record))


class Soak(ExitStack):
    def __init__(self, size, seed, home):
        super().__init__()
        self.size, self.chance, self.record = size, random.Random(seed), Record()
        self.clock = FakeClock(datetime(2027, 12, 29, tzinfo=UTC))
        self.postgres = self.enter_context(EmbeddedPostgres(home).running())
        self.youtube, listener = StandIn.start(self.clock), listen("127.0.0.1", 0)
        settings = Settings(
            database_url=self.postgres.url,
            postbox_home=home,
            public_url=url_of(listener),
            youtube_daily_quota=size.quota,
            youtube_retry_wait_seconds=0,
            status_schedule_grace_minutes=size.step_minutes,
            status_silent_collector_minutes=2 * size.step_minutes,
            **self.youtube.settings,
        )
        self.rt = rt = Runtime(settings, self.clock)
        self.enter_context(closing(rt.database))
        schema.migrate(rt.db)
        serve_in_background(Gateway(create_app(lambda: rt)), listener, 4)

        self.saboteur = Saboteur(rt, self.postgres, self.chance)
        self.injected = self.saboteur.injected
        sqs = self.enter_context(moto_sqs(rt))
        self.sqs = rt.clients["sqs"] = LossySqs(sqs, self.clock, self.chance, self.injected)
        self.surprises = Surprises()
        self.enter_context(mock.patch.object(logging.root, "handlers", [self.surprises]))
        self.enter_context(mock.patch.object(logs, "configure", lambda: None))
        self.enter_context(mock.patch.object(lambdas, "lambda_runtime", lambda: rt))
        self.enter_context(mock.patch.dict("os.environ", self.youtube.environment))

        self.collectors = [FlakyCollector(self, f"collector {n}") for n in range(size.collectors)]
        self.faulty, self.broken = False, set()
        self.watching = {}  # The workspaces of each handle and channel id.
        self.units = Counter()  # By Pacific day, as YouTube saw them.
        self._fired = {}

    def strikes(self, fault, likelihood):
        struck = self.faulty and self.chance.random() < likelihood
        self.injected[fault] += struck
        return struck

    def followers_of(self, handle):
        size = zlib.crc32(handle.encode())
        return 100 + size % 50_000 + int(self.clock.now.timestamp() % 1e8 / (500 + size % 9000))

    def is_held_back(self, name):
        query = "select suspended_at is not null from collector_clients where name = %s"
        return scalar(self.rt.db, query, [name])

    def command(self, name, **options):
        out = io.StringIO()
        run_command(self.rt, COMMANDS[name], options, Console(out, io.StringIO()))
        return out.getvalue()

    def run_day(self, day):
        size = self.size
        self.faulty = self.sqs.faulty = day < size.days - CALM_DAYS
        self.youtube.withdraw_faults()
        if day < 2:
            self._import(size.profiles // 4, size.synced // 2)
        steps = 24 * 60 // size.step_minutes
        start, crash_at = self.clock.now, self.chance.randrange(steps)
        for step in range(steps):
            # Not at midnight: a try that was killed just before has not been noticed by then.
            if (day, step) == (size.days - CALM_DAYS, steps // 4):
                self._retry_what_was_reported()
            self._change_the_weather(day, step / steps)
            crash = self.chance.choice(["schedules", "collectors", "workers"])
            self._step(crash if self.faulty and step == crash_at else None)
            self.clock.now = start + timedelta(minutes=size.step_minutes * (step + 1))

    def rest(self, days):
        """Skip ahead, and fire each schedule once."""
        self.clock.advance(days=days)
        self._fire_schedules(kills=False)

    def _import(self, each, synced):
        world, first = self.youtube.world, len(self.watching)
        handles = [f"{'gone' if n % 50 == 7 else 'user'}{first + n}" for n in range(each)]
        lively = [world.add_channel(8, upload_every=timedelta(days=2)).id for _ in range(synced)]
        channels = lively + [world.add_channel().id for _ in range(each - synced)]
        for name in (*handles, *channels):
            self.watching[name] = tuple(
                self.chance.sample(WORKSPACES, self.chance.choice([1, 1, 2]))
            )
        for workspace in WORKSPACES:
            links = {
                False: [f"instagram.com/{h}" for h in handles if workspace in self.watching[h]],
                True: [],
            }
            for channel in channels:
                if workspace in self.watching[channel]:
                    links[channel in lively].append(f"youtube.com/channel/{channel}")
            for sync_videos, lines in links.items():
                if lines:
                    file = io.BytesIO("\n".join(lines).encode())
                    options = {"workspace": workspace, "sync_videos": sync_videos}
                    self.command("watchers:import", file=file, **options)

    def _retry_what_was_reported(self):
        """As an operator would. Five faults in a row end an import, which then says so."""
        self.injected["(dead tasks retried)"] = (
            self.command("tasks:dead", format="csv").count("\n") - 1
        )
        self.command("tasks:retry")
        for workspace, handle in self.rt.db.execute(
            "select w.name, reference from import_items join import_runs run on run.id = run_id"
            " join workspaces w on w.id = run.workspace_id"
            " where error_code = 'attempts_exhausted'"
        ).fetchall():
            file = io.BytesIO(f"instagram.com/{handle}".encode())
            self.command("watchers:import", file=file, workspace=workspace)
            self.injected["(exhausted imports repeated)"] += 1

    def _change_the_weather(self, day, time_of_day):
        """Faults that last: each has its days, and its hours on them."""
        youtube, during = self.youtube, self.faulty and 0.3 <= time_of_day < 0.6
        youtube.feeds_down = during and day % 3 == 1
        self.injected["feed outage"] += youtube.feeds_down
        youtube.api_down = self.faulty and day % 7 == 1 and 0.55 <= time_of_day < 0.7
        self.injected["API outage"] += youtube.api_down
        self.broken = {"collector 0"} if self.faulty and day % 5 == 1 else set()
        if self.faulty and time_of_day == 0.25 and day % 3 != 1:
            youtube.inject("hub", Response(status=503), self.size.synced)
            self.injected["hub outage"] += 1
        if self.faulty and time_of_day == 0 and day % 4 == 2:
            youtube.inject("channels", "quotaExceeded")
            self.injected["empty quota"] += 1
        if self.strikes("YouTube error", 0.03):
            youtube.inject(self.chance.choice(["channels", "videos"]), "backendError", 4)

    def _step(self, postgres_dies_under):
        before = sum(self.youtube.requests[method] for method in _SHARED_BUCKET)
        self.youtube.world.grow()
        for name, phase in (
            ("schedules", self._fire_schedules),
            ("collectors", self._collect),
            ("workers", self._deliver_messages),
        ):
            if name == postgres_dies_under:
                with self.saboteur.lurking("postgres"):
                    phase(kills=False)
                self.postgres.ensure_started()
            else:
                phase(kills=True)
            self.youtube.hub.finish_verifications()
        after = sum(self.youtube.requests[method] for method in _SHARED_BUCKET)
        self.units[quota_day(self.clock.now)] += after - before

    def _invoke(self, entry, event, killed):
        """A handler's reply, or None if it failed. Surprises has seen why."""
        with ExitStack() as stack:
            stack.enter_context(suppress(Exception))
            if killed:
                stack.enter_context(self.saboteur.lurking(killed, statements=25))
            return getattr(lambdas, lambdas.handler_name(entry))(event, _CONTEXT)
        return None

    def _fire_schedules(self, kills):
        slots = {entry.name: entry.latest_slot(self.clock.now) for entry in lambdas.SCHEDULED}
        for name in sorted(slots, key=slots.get):
            if self._fired.get(name) == slots[name]:
                continue
            self._fired[name] = slots[name]
            if self.strikes("schedule missed", 0.08):
                continue
            for _ in range(1 + self.strikes("schedule fired twice", 0.08)):
                killed = kills and self.faulty and self.chance.random() < 0.05
                self._invoke(COMMANDS[name], {}, killed and "command")

    def _collect(self, kills):
        a_day = 3 * self.size.profiles / len(self.collectors)
        for collector in self.collectors:
            collector.work(round(a_day * self.size.step_minutes / (24 * 60)))

    def _deliver_messages(self, kills):
        self._invoke(COMMANDS["tasks:dispatch"], {}, None)
        for _ in range(3):  # Tasks beget tasks.
            for queue in QUEUES.values():
                url = self.rt.settings.queue_url_prefix + queue.name
                for batch in self.sqs.take(url, queue):
                    killed = kills and self.faulty and self.chance.random() < 0.1
                    reply = self._invoke(queue, {"Records": batch}, killed and "worker")
                    self.sqs.settle(url, queue, batch, reply)
