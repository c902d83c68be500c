"""Unreliable collectors, and a record of what the API told them that does not ask the database."""

from collections import defaultdict
from dataclasses import dataclass
from datetime import datetime

from tests.support.collector import JOBS, Collector, handle_of


class Record:
    def __init__(self):
        self.followers = defaultdict(dict)  # By handle and day: (when, count) of the last result.
        self.leases = {}  # By job id: (holder, expiry), until the holder is known to have let go.
        self.completed = set()

    def leased(self, name, job, now, held_back):
        holder, expiry = self.leases.get(job["id"], (None, now))
        assert expiry <= now or held_back(holder), f"{holder} and {name} hold {job['id']} together"
        assert job["id"] not in self.completed, f"{job['id']} was leased after its completion"
        self.leases[job["id"]] = (name, datetime.fromisoformat(job["lease_expires_at"]))

    def stored(self, job, followers, at):
        assert job["id"] not in self.completed, f"{job['id']} was completed twice"
        self.completed.add(job["id"])
        days = self.followers[handle_of(job)]
        days[at.date()] = max(days.get(at.date(), (at, followers)), (at, followers))


@dataclass
class Unanswered:
    """A result that was sent while the database died, and so may or may not be stored."""

    job: dict
    followers: int
    sent_at: datetime


class FlakyCollector:
    def __init__(self, soak, name):
        self.soak, self.name = soak, name
        self.api = Collector(soak.rt, name)
        self.late, self.unanswered = [], []

    def work(self, jobs):
        soak = self.soak
        self._accept(self.api.heartbeat())
        self._settle_leftovers()
        job = None
        for left in reversed(range(jobs)):
            soak.clock.advance(milliseconds=200)
            job = job or self._leased(self.api.call("POST", f"{JOBS}/lease"), "job")
            if job is None or soak.strikes("collector vanished", 0.04):
                return
            if soak.strikes("late answer", 0.04):
                self.late.append(job)
                return
            job = self._report(job, lease_next=left > 0 and soak.chance.random() < 0.5)

    def _settle_leftovers(self):
        for sent in self.unanswered[:]:
            reply = self._accept(self.api.complete(sent.job, handle="only a question"))
            if reply.status != 503:
                self.unanswered.remove(sent)
            if reply.json["code"] == "already_completed" and sent.job["id"] not in self._completed:
                self.soak.record.stored(sent.job, sent.followers, sent.sent_at)
        while self.late:
            reply = self.api.complete(self.late.pop(), followers_count=0)
            assert reply.status in (409, 404, 503), f"a late result got {reply}"

    def _report(self, job, lease_next):
        soak, handle = self.soak, handle_of(job)
        code = "not_found" if handle.startswith("gone") else None
        if self.name in soak.broken or soak.strikes("scrape failed", 0.04):
            code = soak.chance.choice(["scrape_error", "tab_closed", "rate_limited"])
        if code:
            reply = self.api.fail(job, code, lease_next=lease_next)
            soak.record.leases.pop(job["id"])
            return self._leased(reply, "next_job")

        followers, now = soak.followers_of(handle), soak.clock.now
        picture = f"{soak.youtube.url}/{handle}/default.png?signed={now.timestamp()}"
        reply = self.api.complete(job, lease_next, followers_count=followers, thumbnail_url=picture)
        if reply.status == 503:
            self.unanswered.append(Unanswered(job, followers, now))
            return None
        assert reply.status == 200, f"a timely result got {reply}"
        soak.record.stored(job, followers, now)
        next_job = self._leased(reply, "next_job")
        lost = soak.strikes("reply lost", 0.04)
        if lost or soak.strikes("answered twice", 0.04):
            again = self.api.complete(job, lease_next, followers_count=0)
            assert again.json["code"] in ("already_completed", "database_unavailable"), again
        return None if lost else next_job

    def _leased(self, reply, key):
        job = self._accept(reply).json.get(key)
        if job:
            self.soak.record.leased(self.name, job, self.soak.clock.now, self.soak.is_held_back)
        return job

    def _accept(self, reply):
        assert reply.status in (200, 404, 409, 422, 429, 503), reply
        return reply

    @property
    def _completed(self):
        return self.soak.record.completed
