"""Runs Postbox against a known truth, with a collector that lies in another way each time."""

import io
import random
from collections import Counter
from datetime import timedelta

from chalicelib.commands.runner import run_command
from chalicelib.commands.table import COMMANDS
from chalicelib.core.console import Console
from chalicelib.core.database import scalar
from tests.soak.truth import LIES, World
from tests.support.collector import JOBS, Collector, handle_of

LIAR = "liar"
STEP = timedelta(hours=2)
_EVENTLESS_LAST_DAYS = 5


class Trial:
    """In a fleet the liar lies daily and is the quickest. Alone it lies on every third day."""

    def __init__(self, rt, clock, profiles, is_alone, seed=1):
        self.rt, self.clock, self.is_alone = rt, clock, is_alone
        self.start = clock.now = clock.now.replace(hour=0, minute=15)
        self.world = World(random.Random(seed), profiles)
        names = [LIAR] if is_alone else [LIAR, "honest 1", "honest 2"]
        self.collectors = {name: Collector(rt, name) for name in names}
        self.spell = 3 if is_alone else 1
        self.days = len(LIES) * self.spell + _EVENTLESS_LAST_DAYS + 1
        self.told = Counter()  # Reports, by their lie.
        self.true_jobs = {}  # The account of each job that was answered truthfully.
        self.false_places, self.wrongly_suspended = [], []
        self.places_seen = 0

    def lie_on(self, day):
        """The first day is honest, since a first reading has nothing to be compared with."""
        turn, rest = divmod(day, self.spell)
        return LIES[turn - 1] if rest == 0 and 1 <= turn <= len(LIES) else None

    def day_of(self, date):
        return (date - self.start.date()).days

    def run(self):
        self._import(account.handle for account in self.world.tracked)
        for day in range(self.days):
            if day:
                has_events = day < self.days - _EVENTLESS_LAST_DAYS
                self.world.next_day(has_events * max(1, len(self.world.tracked) // 500))
            self._import_new_handles()
            for step in range(timedelta(days=1) // STEP):
                self.clock.now = self.start + timedelta(days=day) + step * STEP
                self._step(self.lie_on(day))
            self._note_false_places()
        return self

    def command(self, name, **options):
        run_command(self.rt, COMMANDS[name], options, Console(io.StringIO(), io.StringIO()))

    def _import(self, handles, workspace="first"):
        if lines := "\n".join(f"instagram.com/{handle}" for handle in handles):
            self.command("watchers:import", file=io.BytesIO(lines.encode()), workspace=workspace)

    def _import_new_handles(self):
        """A second client's sheet brings a renamed creator's handle before anyone else knows."""
        renamed = (each.handle for each in self.world.tracked if each.event == "rename")
        self._import(renamed, "second")

    def _step(self, lie):
        self.command("social:queue-daily-instagram")
        for name, collector in self.collectors.items():
            is_quick = name == LIAR
            jobs = max(25, len(self.world.tracked) // (4 if is_quick else 8))
            self._work(collector, jobs, lie if is_quick else None)
        self.command("collector:evaluate-token-health")
        query = "select name from collector_clients where suspended_at = %s"
        for (name,) in self.rt.db.execute(query, [self.rt.now()]).fetchall():
            if name != LIAR or lie is None:
                self.wrongly_suspended.append((name, self.rt.now()))

    def _work(self, collector, jobs, lie):
        for _ in range(jobs):
            self.clock.advance(seconds=1)
            if not (job := collector.call("POST", f"{JOBS}/lease").json.get("job")):
                return
            # A false id in a first reading cannot be told from a new account's true one.
            is_first = job["payload"]["job_type"] == "watcher_import"
            told = None if lie == "wrong id" and is_first else lie
            report = self.world.report(handle_of(job), told)
            self.told[told] += 1
            if report is None:
                assert collector.fail(job, "not_found").status == 200
                continue
            assert collector.complete(job, thumbnail_url=None, **report).status == 200
            if told is None:
                self.true_jobs[job["id"]] = self.world.by_handle[handle_of(job)]

    def is_false(self, account_id, date, followers):
        """The limits let a small account move by 1,000, or below 100 to zero. So may a liar."""
        account = self.world.tracked[int(account_id) - 1000]
        true = account.followers[self.day_of(date)]
        if followers not in (0, true // 1000):
            return followers != true
        smallest = min(account.followers[: self.day_of(date) + 1])
        return smallest >= 100 if followers == 0 else smallest > followers + 1000

    def _note_false_places(self):
        self.command("dashboard:refresh")
        places = self.rt.db.execute(
            "select external_id, reading_date, value from leaderboard_snapshots"
            " join social_profiles p on p.id = social_profile_id where metric = 'followers_count'"
        ).fetchall()
        self.places_seen += len(places)
        self.false_places += [place for place in places if self.is_false(*place)]

    def count(self, rows):
        return scalar(self.rt.db, f"select count(*) from {rows}")
