"""Random calls against the real queue and against a plain model of the rules."""

import itertools
from dataclasses import dataclass
from datetime import datetime, timedelta

from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import (
    RuleBasedStateMachine,
    initialize,
    invariant,
    precondition,
    rule,
    run_state_machine_as_test,
)

from chalicelib.core.clock import start_of
from tests.support.collector import Collector, add_jobs, handle_of

CLIENTS = st.integers(0, 1)
CODES = st.sampled_from(["scrape_error"] * 3 + ["tab_closed", "not_found", "rate_limited"])


@dataclass
class Job:
    handle: str
    priority: int
    place: int
    status: str = "queued"
    attempts: int = 0
    retries: int = 0
    holder: int | None = None
    expires: datetime | None = None
    excluded: tuple | None = None
    doubted: tuple | None = None  # For a second opinion: who gave the first, and until when.


def test_the_queue_follows_its_model(rt, clock):
    collectors = [Collector(rt, name) for name in "ab"]
    rt.settings.collector_max_attempts = 3
    rt.settings.collector_rate_limit_per_minute = 10**6
    seen = set()

    class Machine(RuleBasedStateMachine):
        def __init__(self):
            super().__init__()
            rt.db.execute("delete from collector_jobs; delete from social_profiles")
            rt.db.execute("delete from collector_failures")
            self.read = set()
            self.jobs, self.leased, self.places = [], [], itertools.count()

        @initialize()
        def begin_with_leases(self):
            """Otherwise few runs get as far as a report."""
            for client, handle in enumerate("xy"):
                self.ask(handle, 10)
                self.lease(client)

        @rule(handle=st.sampled_from("xyz"), priority=st.sampled_from([-10, 10, 30]))
        def ask(self, handle, priority):
            add_jobs(rt, handle, priority=priority)
            for job in self.jobs:
                if job.handle == handle and job.status in ("queued", "leased"):
                    job.priority = max(job.priority, priority)
                    return
            self.jobs.append(Job(handle, priority, next(self.places)))

        @rule(seconds=st.sampled_from([1, 299, 300, 600]))
        def wait(self, seconds):
            clock.advance(seconds=seconds)

        @rule(client=CLIENTS)
        def lease(self, client):
            self.expect_lease(client, collectors[client].lease())

        @precondition(lambda self: self.leased)
        @rule(data=st.data(), code=st.none() | CODES, lease_next=st.booleans())
        def report(self, data, code, lease_next):
            job, real, client = data.draw(st.sampled_from(self.leased[::-1]))
            client = data.draw(st.sampled_from([client, client, 1 - client]))
            if code is None:
                reply = collectors[client].complete(real, lease_next)
            else:
                reply = collectors[client].fail(real, code, lease_next=lease_next)
            if (job.status, job.holder) != ("leased", client) or job.expires <= clock.now:
                stored = (job.status, job.holder) == ("completed", client)
                assert reply.status == 409
                assert (reply.json["code"] == "already_completed") == stored
                seen.add(reply.json["code"])
                return
            self.end_lease(job, code)
            assert reply.json["job"]["status"] == job.status
            seen.add(job.status)
            if lease_next:
                self.expect_lease(client, reply.json["next_job"])

        def end_lease(self, job, code):
            if code is None:
                job.status = "completed"
                self.read.add(job.handle)
            elif code in ("not_found", "rate_limited") or job.attempts == 3:
                job.status = "failed"
                is_confirmed = job.doubted and job.doubted[0] != job.holder
                if code == "not_found" and job.handle in self.read and not is_confirmed:
                    doubted = (job.holder, start_of(clock.now.date() + timedelta(days=1)))
                    self.jobs.append(Job(job.handle, 30, next(self.places), doubted=doubted))
            else:
                job.status, job.place = "queued", next(self.places)
                job.priority, job.retries = min(job.priority, 0), job.retries + 1
                until = clock.now + timedelta(minutes=10)
                job.excluded = (job.holder, until) if job.retries == 1 else None

        def expect_lease(self, client, real):
            for job in self.jobs:
                if job.status == "leased" and job.expires <= clock.now:
                    job.status = "queued" if job.attempts < 3 else "failed"
            line = [
                job
                for job in self.jobs
                if job.status == "queued"
                and not any(
                    kept and kept[0] == client and kept[1] > clock.now
                    for kept in (job.excluded, job.doubted)
                )
            ]
            if not line:
                assert real is None
                return
            job = min(line, key=lambda job: (-job.priority, job.place))
            assert (handle_of(real), real["priority"]) == (job.handle, job.priority)
            job.status, job.holder, job.attempts = "leased", client, job.attempts + 1
            job.expires = clock.now + timedelta(seconds=300)
            self.leased.append((job, real, client))

        @invariant()
        def rows_match(self):
            query = "select handle, status::text, priority, attempts from collector_jobs"
            rows = rt.db.execute(query + " order by position").fetchall()
            jobs = sorted(self.jobs, key=lambda job: job.place)
            assert rows == [(j.handle, j.status, j.priority, j.attempts) for j in jobs]

    run_state_machine_as_test(Machine, settings=settings(max_examples=60, stateful_step_count=60))
    refusals = {"already_completed", "lease_expired", "not_lease_holder"}
    assert seen == refusals | {"queued", "completed", "failed"}
