"""SQS on this machine: moto holds the messages, and threads stand where Lambda's pollers do.

moto forgets its messages with the process. Nothing is lost, since the tasks are rows.
"""

import json

from moto.moto_server.werkzeug_app import create_backend_app

from chalicelib.commands import dispatch
from chalicelib.commands.definitions import Queue
from chalicelib.commands.table import QUEUES
from chalicelib.commands.worker import handle_messages
from chalicelib.core import aws
from chalicelib.core.logs import request_id
from chalicelib.core.runtime import Runtime
from chalicelib.local.http_server import listen, serve_in_background, url_of

_POLL_SECONDS = 20
_IN_FLIGHT = 100  # moto slows down with each message that it holds.


def start_sqs(rt: Runtime) -> None:
    """Start moto's SQS on loopback with the table's queues, and point the runtime at it."""
    listener = listen("127.0.0.1", 0)
    pollers = sum(queue.concurrency for queue in QUEUES.values())
    serve_in_background(create_backend_app("sqs"), listener, threads=pollers + 4)
    sqs = aws.client(
        "sqs",
        endpoint_url=url_of(listener),
        region_name="us-east-1",
        aws_access_key_id="local",
        aws_secret_access_key="local",
        proxies={},
    )
    for queue in QUEUES.values():
        dead_letters = sqs.create_queue(QueueName=queue.dead_letter_name)["QueueUrl"]
        found = sqs.get_queue_attributes(QueueUrl=dead_letters, AttributeNames=["QueueArn"])
        arn = found["Attributes"]["QueueArn"]
        redrive = json.dumps({"deadLetterTargetArn": arn, "maxReceiveCount": queue.tries})
        attributes = {"VisibilityTimeout": str(queue.visibility_seconds), "RedrivePolicy": redrive}
        url = sqs.create_queue(QueueName=queue.name, Attributes=attributes)["QueueUrl"]
    rt.clients["sqs"] = sqs
    rt.settings.queue_url_prefix = url.removesuffix(queue.name)
    rt.settings.queue_max_in_flight = _IN_FLIGHT
    rt.db.execute("update tasks set resend_at = null where resend_at is not null")


def feed(rt: Runtime) -> None:
    """Send what is due. On one machine this can be done every second, not every minute."""
    rt.database.discard_if_dead()
    dispatch.release_lost(rt)
    for queue in dispatch.queues_with_unsent(rt):
        dispatch.send(rt, queue, _IN_FLIGHT)


def poll(rt: Runtime, queue: Queue, wait_seconds: int = _POLL_SECONDS) -> int:
    """Hand one batch to the worker, as Lambda would, and return its size."""
    sqs, url = rt.aws("sqs"), f"{rt.settings.queue_url_prefix}{queue.name}"
    messages = sqs.receive_message(
        QueueUrl=url, MaxNumberOfMessages=queue.batch_size, WaitTimeSeconds=wait_seconds
    ).get("Messages", [])
    if not messages:
        return 0
    request_id.set(messages[0]["MessageId"])
    records = [{"messageId": m["MessageId"], "body": m["Body"]} for m in messages]
    failures = handle_messages(rt, queue, records)["batchItemFailures"]
    handled = [
        {"Id": message["MessageId"], "ReceiptHandle": message["ReceiptHandle"]}
        for message in messages
        if {"itemIdentifier": message["MessageId"]} not in failures
    ]
    if handled:
        sqs.delete_message_batch(QueueUrl=url, Entries=handled)
    return len(messages)
