"""The faults that strike between Postbox and Postgres or SQS."""

import threading
import uuid
from collections import Counter, defaultdict
from contextlib import contextmanager, suppress
from datetime import timedelta

import psutil
import psycopg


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
    """SQS at its worst. moto would be too slow for a month, and it never misbehaves."""

    def __init__(self, clock, chance, injected):
        self.faulty = False
        self._clock, self._chance, self._injected = clock, chance, injected
        self._queues = defaultdict(list)
        self._lock = threading.Lock()

    def send_message_batch(self, QueueUrl, Entries):
        for entry in Entries:
            fate = None
            if self.faulty:
                fate = self._chance.choices([None, "lost", "doubled", "delayed"], [17, 1, 1, 1])[0]
                self._injected[f"message {fate}"] += fate is not None
            for _ in range({"lost": 0, "doubled": 2}.get(fate, 1)):
                wait = timedelta(hours=3 * (fate == "delayed"))
                self.put(
                    QueueUrl, {"messageId": str(uuid.uuid4()), "body": entry["MessageBody"]}, wait
                )
        return {"Successful": [{"Id": entry["Id"]} for entry in Entries]}

    def put(self, queue, record, wait):
        with self._lock:
            self._queues[queue].append((self._clock() + wait, record))

    def take(self, queue):
        """Remove and return the records that are visible."""
        with self._lock:
            now, held = self._clock(), self._queues[queue]
            self._queues[queue] = [entry for entry in held if entry[0] > now]
        return [record for visible_at, record in held if visible_at <= now]
