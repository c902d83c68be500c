"""moto's SQS with the table's queues, and the part that Lambda's poller plays."""

import json
import uuid
from contextlib import contextmanager

import boto3

from chalicelib.work.queues import QUEUES
from tests.support.aws_account import moto_server, queue_arn


@contextmanager
def moto_sqs(rt):
    """Point the runtime at new queues, and yield their client."""
    stage = uuid.uuid4().hex[:8]  # moto keeps one set of queues for the whole process.
    with moto_server() as address:
        sqs = rt.clients["sqs"] = boto3.client("sqs", endpoint_url=address)
        for queue in QUEUES.values():
            dead_letters = f"{stage}-{queue.dead_letter_name}"
            sqs.create_queue(QueueName=dead_letters)
            redrive = {
                "deadLetterTargetArn": queue_arn(dead_letters),
                "maxReceiveCount": queue.tries,
            }
            attributes = {
                "VisibilityTimeout": str(queue.visibility_seconds),
                "RedrivePolicy": json.dumps(redrive),
            }
            url = sqs.create_queue(QueueName=f"{stage}-{queue.name}", Attributes=attributes)[
                "QueueUrl"
            ]
        rt.settings.queue_url_prefix = url.removesuffix(queue.name)
        yield sqs
        for url in sqs.list_queues(QueueNamePrefix=stage)["QueueUrls"]:
            sqs.delete_queue(QueueUrl=url)


def receive(sqs, url, queue):
    """The next batch, as the records of a Lambda event."""
    reply = sqs.receive_message(QueueUrl=url, MaxNumberOfMessages=queue.batch_size)
    return [
        {"messageId": m["MessageId"], "body": m["Body"], "receiptHandle": m["ReceiptHandle"]}
        for m in reply.get("Messages", [])
    ]


def delete_handled(sqs, url, records, reply):
    """Delete what the worker's reply does not hand back, and return the other records."""
    unhandled = []
    for record in records:
        if reply is None or {"itemIdentifier": record["messageId"]} in reply["batchItemFailures"]:
            unhandled.append(record)
        else:
            sqs.delete_message(QueueUrl=url, ReceiptHandle=record["receiptHandle"])
    return unhandled
