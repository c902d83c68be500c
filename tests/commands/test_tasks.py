"""Tasks from the outbox through moto's SQS to the worker."""

import json
import multiprocessing
import os
import signal
from datetime import timedelta

import pytest
from botocore.stub import Stubber

from chalicelib.commands import dispatch, worker
from chalicelib.core.database import scalar
from chalicelib.core.errors import UsageError
from chalicelib.core.runtime import Runtime
from chalicelib.work.queues import QUEUES
from chalicelib.work.tasks import Defer, enqueue
from tests.support.sqs import delete_handled, moto_sqs, receive

QUEUE = QUEUES["thumbnails"]


@pytest.fixture(autouse=True)
def sqs(rt):
    with moto_sqs(rt) as client:
        yield client


class Handler:
    def __init__(self):
        self.done, self.trouble = [], {}

    def __call__(self, rt, n):
        if n in self.trouble:
            self.trouble[n]()
        self.done.append(n)


@pytest.fixture
def handler(monkeypatch):
    handler = Handler()
    monkeypatch.setattr(worker, "load", lambda path: handler)
    return handler


def raising(error):
    def trouble():
        raise error

    return trouble


def ask(rt, *numbers, **options):
    return enqueue(rt, QUEUE.name, "copy_profile_picture", [{"n": n} for n in numbers], **options)


def poll(rt):
    sqs, url = rt.aws("sqs"), rt.settings.queue_url_prefix + QUEUE.name
    if records := receive(sqs, url, QUEUE):
        delete_handled(sqs, url, records, worker.handle_messages(rt, QUEUE, records))
    return records


def work(rt, command):
    command("tasks:dispatch")
    while poll(rt):
        pass


def record(task_id, message_id="m"):
    return {"messageId": message_id, "body": json.dumps({"task_id": task_id})}


def tasks(rt):
    return rt.db.execute("select status::text, tries from tasks order by id").fetchall()


def test_only_committed_tasks_run_and_twins_run_once(rt, command, handler):
    with rt.db.transaction(force_rollback=True):
        ask(rt, 99)
    assert (ask(rt, *range(25), 3), ask(rt, 3)) == (25, 0)
    work(rt, command)
    assert (handler.done, tasks(rt)) == (list(range(25)), [])


def test_asking_while_the_twin_runs_runs_it_again(rt, command, handler):
    handler.trouble[1] = lambda: (ask(rt, 1), handler.trouble.clear())
    ask(rt, 1)
    work(rt, command)
    assert handler.done == [1, 1]


def test_a_duplicated_message_doubles_nothing(rt, handler):
    ask(rt, 1)
    deliver = lambda: worker.handle_messages(rt, QUEUE, [record(1)])  # noqa: E731
    handler.trouble[1] = deliver  # Once while the task runs, and once after.
    assert deliver() == deliver() == {"batchItemFailures": []}
    assert handler.done == [1]


def test_a_half_failed_batch_loses_and_doubles_nothing(rt, command, handler, clock):
    ask(rt, 1, 2, 3, 4)
    handler.trouble[2] = raising(RuntimeError("boom"))
    handler.trouble[3] = lambda: rt.db.execute("select pg_terminate_backend(pg_backend_pid())")
    batch = [*(record(n, f"m{n}") for n in (1, 2, 3, 4)), {"messageId": "junk", "body": "{"}]
    reply = worker.handle_messages(rt, QUEUE, batch)
    assert reply == {"batchItemFailures": [{"itemIdentifier": "m3"}, {"itemIdentifier": "junk"}]}
    handler.trouble.clear()
    clock.advance(seconds=QUEUE.seconds)
    work(rt, command)
    assert (sorted(handler.done), tasks(rt)) == ([1, 2, 3, 4], [])


def die_in_mid_task(settings, now):
    def half_a_task(rt, n):
        with rt.db.transaction():
            rt.db.execute("insert into users (name) values ('half')")
            os.kill(os.getpid(), signal.SIGKILL)

    worker.load = lambda path: half_a_task
    worker.run_task(Runtime(settings, lambda: now), QUEUE, 1)


def test_a_killed_workers_task_runs_again_once_its_time_is_up(rt, command, handler, clock):
    ask(rt, 1)
    victim = multiprocessing.get_context("spawn").Process(
        target=die_in_mid_task, args=(rt.settings, clock.now)
    )
    victim.start(), victim.join()
    assert victim.exitcode == -signal.SIGKILL
    work(rt, command)
    assert (handler.done, tasks(rt)) == ([], [("running", 1)])
    clock.advance(seconds=QUEUE.seconds)
    work(rt, command)
    assert (handler.done, tasks(rt)) == ([1], [])
    assert scalar(rt.db, "select count(*) from users where name = 'half'") == 0


def test_a_task_that_always_kills_its_worker_ends_up_dead(rt, command, handler, clock):
    ask(rt, 1)
    handler.trouble[1] = raising(SystemExit())
    for _ in range(QUEUE.tries):
        with pytest.raises(SystemExit):
            work(rt, command)
        clock.advance(seconds=QUEUE.seconds)
    work(rt, command)
    assert tasks(rt) == [("dead", QUEUE.tries)]


def test_a_lost_message_is_sent_again(rt, command, handler, clock, sqs):
    ask(rt, 1)
    command("tasks:dispatch")
    sqs.purge_queue(QueueUrl=rt.settings.queue_url_prefix + QUEUE.name)
    work(rt, command)
    assert handler.done == []
    clock.advance(seconds=QUEUE.visibility_seconds)
    work(rt, command)
    assert handler.done == [1]


def test_entries_that_sqs_did_not_take_are_sent_at_the_next_sweep(rt, command, handler, sqs):
    ask(rt, 1, 2)
    taken = {"Id": "1", "MessageId": "m", "MD5OfMessageBody": "x"}
    failed = {"Id": "2", "SenderFault": False, "Code": "InternalError"}
    with Stubber(sqs) as stub:
        stub.add_response("send_message_batch", {"Successful": [taken], "Failed": [failed]})
        assert dispatch.send(rt, QUEUE, 10) == 1
    work(rt, command)
    assert handler.done == [2]


def test_waiting_uses_up_no_try(rt, command, handler, clock):
    ask(rt, 1)
    for _ in range(5):
        handler.trouble[1] = raising(Defer(clock.now + timedelta(hours=3)))
        work(rt, command)
        assert tasks(rt) == [("waiting", 0)]
        clock.advance(hours=3)
    handler.trouble.clear()
    work(rt, command)
    assert handler.done == [1]


def test_dead_tasks_alert_once_are_listed_and_recover_after_a_retry(rt, command, handler, clock):
    def subjects():
        notices = "select subject from alert_notices where channel = 'mail' order by id"
        return [subject for (subject,) in rt.db.execute(notices)]

    ask(rt, 1, 2)
    handler.trouble = dict.fromkeys([1, 2], raising(RuntimeError("boom\0")))
    for _ in range(QUEUE.tries + 2):
        work(rt, command)
        clock.advance(hours=9)
    dead = json.loads(command("tasks:dead", format="json").out)
    assert [(task["tries"], task["error"]) for task in dead] == [(7, "RuntimeError: boom")] * 2
    with pytest.raises(UsageError, match="no queue"):
        command("tasks:retry", queue="typo")
    assert command("tasks:discard", id=[2]).counts == {"discarded": 1}
    assert command("tasks:retry").counts == {"retried": 1}
    work(rt, command), work(rt, command)
    assert subjects() == ["ALERT dead-tasks:thumbnails"]
    handler.trouble.clear()
    clock.advance(minutes=5)
    work(rt, command), work(rt, command)
    assert handler.done == [1]
    assert subjects() == ["ALERT dead-tasks:thumbnails", "RECOVERED dead-tasks:thumbnails"]


def test_a_message_that_cannot_be_handled_reaches_the_dead_letter_queue(rt, sqs):
    url = rt.settings.queue_url_prefix + QUEUE.name
    sqs.set_queue_attributes(QueueUrl=url, Attributes={"VisibilityTimeout": "0"})
    sqs.send_message(QueueUrl=url, MessageBody="junk")
    for _ in range(100):
        poll(rt)
        if dead := sqs.receive_message(QueueUrl=f"{url}-dead").get("Messages"):
            break
    assert dead[0]["Body"] == "junk"
