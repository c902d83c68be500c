"""The faults that strike between Postbox and Postgres or SQS."""

import threading
from collections import Counter
from contextlib import contextmanager, suppress
from datetime import timedelta
from functools import partial

import psutil
import psycopg

from tests.support.sqs import delete_handled, receive


class Killed(BaseException):
    """Stands for SIGKILL: the connection is gone and no handler can do any more work."""


class Saboteur:
    """Kills the running handler, or Postgres, right after one of the handler's statements."""

    def __init__(self, rt, postgres, chance):
        self.injected = Counter()
        self._rt, self._postgres, self._chance = rt, postgres, chance
        self._countdown, self._victim, self._dead = 0, None, False
        self._thread = threading.current_thread()
        saboteur, connect = self, rt.database.connect

        class WatchedCursor(psycopg.Cursor):
            def execute(self, *arguments, **options):
                result = super().execute(*arguments, **options)
                if threading.current_thread() is saboteur._thread:
                    saboteur._after_statement()
                return result

        def watched_connect():
            if self._dead and threading.current_thread() is self._thread:
                raise Killed
            connection = connect()
            connection.cursor_factory = WatchedCursor
            return connection

        rt.database.close()
        rt.database.connect = watched_connect

    @contextmanager
    def lurking(self, victim, statements=12):
        """Strike within the next few statements, if `victim` names anyone."""
        self._victim, self._countdown = victim, self._chance.randint(1, statements)
        try:
            with suppress(Killed):
                yield
        finally:
            self._victim, self._dead = None, False
            self._rt.database.discard_if_dead()

    def _after_statement(self):
        self._countdown -= 1
        if self._victim is None or self._countdown > 0:
            return
        victim, self._victim = self._victim, None
        self.injected[f"{victim} killed"] += 1
        connection = self._rt.db
        if victim == "postgres":
            self._kill_postgres()
            connection.close()
            raise psycopg.OperationalError("killed before it answered")
        self._dead = True
        connection.close()
        raise Killed

    def _kill_postgres(self):
        pid = (self._postgres.home / "postgres/data/postmaster.pid").read_text().split()[0]
        server = psutil.Process(int(pid))
        server.suspend()  # Or it would start new children meanwhile.
        for process in (*server.children(), server):
            with suppress(psutil.NoSuchProcess):
                process.kill()


class LossySqs:
    """moto's SQS, made to misbehave. moto's clock is the real one, so waits are timed here."""

    def __init__(self, sqs, clock, chance, injected):
        self.faulty = False
        self._sqs, self._clock, self._chance, self._injected = sqs, clock, chance, injected
        self._later = []  # Of (when, the queue's address, a call that makes a message visible).
        self._maybe_filled = set()  # Asking moto for every empty queue would be slow.
        self._lock = threading.Lock()

    def send_message_batch(self, QueueUrl, Entries):
        prompt = []
        for entry in Entries:
            fate = None
            if self.faulty:
                fate = self._chance.choices([None, "lost", "doubled", "delayed"], [17, 1, 1, 1])[0]
                self._injected[f"message {fate}"] += fate is not None
            if fate in (None, "doubled"):
                prompt.append(entry)
            if fate in ("doubled", "delayed"):
                send = partial(self._sqs.send_message, MessageBody=entry["MessageBody"])
                self._after(timedelta(hours=3 if fate == "delayed" else 0), QueueUrl, send)
        if prompt:
            reply = self._sqs.send_message_batch(QueueUrl=QueueUrl, Entries=prompt)
            assert len(reply["Successful"]) == len(prompt), reply
            self._maybe_filled.add(QueueUrl)
        return {"Successful": [{"Id": entry["Id"]} for entry in Entries]}

    def take(self, url, queue):
        """The batches of records that are visible now."""
        with self._lock:
            now, waiting = self._clock(), self._later
            self._later = [entry for entry in waiting if entry[0] > now]
        for when, address, call in waiting:
            if when <= now:
                call(QueueUrl=address)
                self._maybe_filled.add(address)
        if url not in self._maybe_filled:
            return []
        self._maybe_filled.remove(url)
        return list(iter(partial(receive, self._sqs, url, queue), []))

    def settle(self, url, queue, records, reply):
        for record in delete_handled(self._sqs, url, records, reply):
            show = partial(
                self._sqs.change_message_visibility,
                ReceiptHandle=record["receiptHandle"],
                VisibilityTimeout=0,
            )
            self._after(timedelta(seconds=queue.visibility_seconds), url, show)

    def _after(self, wait, url, call):
        with self._lock:
            self._later.append((self._clock() + wait, url, call))
