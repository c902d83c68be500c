"""Real worker processes, on the real clock."""

import sys
from contextlib import closing
from dataclasses import replace

import psutil
import pytest

from chalicelib.commands.worker import run_task
from chalicelib.core.clock import system_clock
from chalicelib.core.database import scalar
from chalicelib.local import workers as local_workers
from chalicelib.work import claims
from chalicelib.work.queues import QUEUES
from chalicelib.work.tasks import enqueue
from tests.support import odd_tasks
from tests.support.processes import eventually

QUEUE = QUEUES["thumbnails"]


@pytest.fixture
def workers(rt, monkeypatch):
    rt.clock = system_clock
    rt.db.execute("create table trace (name text, event text, pid integer)")
    monkeypatch.setattr(local_workers, "_PROGRAM", [sys.executable, "-P", odd_tasks.__file__])
    with closing(local_workers.Workers(rt)) as workers:
        yield workers


def ask(rt, *names, **details):
    enqueue(rt, QUEUE.name, "copy_profile_picture", [{"name": n} | details for n in names])


def until(workers, rt, query):
    return eventually(lambda: workers.tick() or scalar(rt.db, query))


def ended(rt):
    return scalar(rt.db, "select array(select name from trace where event = 'ended' order by 1)")


def test_each_task_runs_once_on_no_more_than_its_queues_workers_which_then_leave(rt, workers):
    names = [f"{n:03}" for n in range(200)]
    ask(rt, *names)
    until(workers, rt, "select count(*) = 0 from tasks")
    assert ended(rt) == names
    pids = scalar(rt.db, "select array_agg(distinct pid) from trace")
    assert len(pids) <= QUEUE.concurrency
    eventually(lambda: workers.tick() or not any(map(psutil.pid_exists, pids)))


@pytest.mark.parametrize("how", ["sleep", "hold the interpreter", "write late"])
def test_an_overdue_task_is_stopped_and_frees_its_worker(rt, workers, monkeypatch, caplog, how):
    monkeypatch.setitem(QUEUES, QUEUE.name, replace(QUEUE, seconds=2, tries=1, concurrency=1))
    rt.db.execute("select pg_advisory_lock(1)")
    ask(rt, "hung", how=how)
    ask(rt, "next")
    until(workers, rt, "select bool_and(status = 'dead') from tasks")
    assert not psutil.pid_exists(scalar(rt.db, "select pid from trace where name = 'hung'"))
    eventually(lambda: not scalar(rt.db, "select count(*) from pg_locks where not granted"))
    rt.db.execute("select pg_advisory_unlock(1)")
    assert ended(rt) == ["next"]
    assert scalar(rt.db, "select error from tasks") == "The worker was killed or ran out of time."
    assert "A task on thumbnails was stopped after 2 s." in caplog.text


def test_a_busy_worker_is_joined_by_another_and_ends_when_serve_is_gone(rt, workers):
    ask(rt, "slow", how="sleep")
    slow = psutil.Process(until(workers, rt, "select pid from trace"))
    ask(rt, "quick")
    until(workers, rt, "select count(*) from trace where event = 'ended'")
    (process,) = (process for process in workers._processes if process.pid == slow.pid)
    process.stdin.close()  # As the system does when `serve` is killed.
    process.stdin = None
    assert process.wait(60) == 0
    assert ended(rt) == ["quick"]


def test_a_task_that_defers_itself_cannot_spin(rt, clock):
    enqueue(rt, QUEUE.name, "copy_profile_picture", [{"profile_id": 1}])
    claims.defer(rt, claims.claim(rt, QUEUE.name, 60, 1, None), until=clock.now)
    assert not run_task(rt, QUEUE)
    clock.advance(seconds=1)
    assert run_task(rt, QUEUE)
