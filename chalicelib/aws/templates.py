"""The three stacks' templates: the files in infra/, and what follows from the table."""

import json
from collections.abc import Iterable

from chalice.utils import to_cfn_resource_name

from chalicelib.aws import alarms, roles
from chalicelib.aws.cron import eventbridge_cron
from chalicelib.aws.project import Template, infra, merge
from chalicelib.commands import lambdas
from chalicelib.commands.definitions import LAMBDA_SECONDS, Command
from chalicelib.commands.table import COMMANDS
from chalicelib.work.queues import QUEUES, Queue

CONSOLE_CONCURRENCY = 4

_CODE = {"Bucket": {"Ref": "DeploymentsBucket"}, "Key": {"Ref": "CodeKey"}}
_USUAL_ACCESS = ("secrets", "tasks")
_HOUR = 3600


def foundation() -> Template:
    return merge(infra("shared"), infra("network"), infra("database"))


def migration(runtime: str, architecture: str) -> Template:
    """The new release's console alone, which migrates while the old release still serves."""
    resources = {
        "MigrationRole": roles.role("commands", ()),
        "Migration": _function("console", "commands", "MigrationRole", **_named("migration")),
    }
    return merge(infra("functions"), _on(runtime, architecture), {"Resources": resources})


def application_additions(runtime: str, architecture: str) -> Template:
    """What `chalice package` merges into the template that it makes for the API."""
    resources = {
        "ApiRole": roles.role("api", (*_USUAL_ACCESS, "storage")),
        "APIHandler": {"Properties": _placement("api", "ApiRole")},
        **_console(),
        **alarms.STAGE_ALARMS,
    }
    for command in lambdas.SCHEDULED:
        resources |= _scheduled(command)
    for queue in QUEUES.values():
        resources |= _worker(queue)
    base = merge(infra("functions"), infra("application"), _on(runtime, architecture))
    return merge(base, {"Resources": resources})


def application(packaged: Template) -> Template:
    """Finish the template that `chalice package` wrote."""
    # The function is told the API's address, so the API must not wait for the function.
    by_name = "arn:${AWS::Partition}:lambda:${AWS::Region}:${AWS::AccountId}:function:"
    text = json.dumps(packaged).replace("${APIHandler.Arn}", by_name + "postbox-${Stage}-api")
    template: Template = json.loads(text)
    template["Resources"]["APIHandler"]["Properties"]["CodeUri"] = _CODE
    del template["Resources"]["APIHandler"]["Properties"]["Architectures"]  # Globals would add.
    return template


def _on(runtime: str, architecture: str) -> Template:
    return {"Globals": {"Function": {"Runtime": runtime, "Architectures": [architecture]}}}


def _named(name: str) -> Template:
    return {"FunctionName": {"Fn::Sub": f"postbox-${{Stage}}-{name}"}}


def _placement(logs: str, role: str) -> Template:
    return {
        "Role": {"Fn::GetAtt": [role, "Arn"]},
        "LoggingConfig": {"LogGroup": {"Fn::Sub": roles.log_group(logs)}},
    }


def _function(handler: str, logs: str, role: str, **properties: object) -> Template:
    usual = {
        "Handler": f"{lambdas.__name__}.{handler}",
        "CodeUri": _CODE,
        "Timeout": LAMBDA_SECONDS,
    }
    return {
        "Type": "AWS::Serverless::Function",
        "Properties": usual | _placement(logs, role) | properties,
    }


def _logical_id(*words: str) -> str:
    return to_cfn_resource_name("_".join(words).replace(":", "_").replace("-", "_"))


def _command_role(access: Iterable[str]) -> tuple[str, Template]:
    """Commands with the same access share a role, which keeps the stack small."""
    name = _logical_id("commands", *sorted(access), "role")
    return name, roles.role("commands", (*_USUAL_ACCESS, *access))


def _console() -> Template:
    access = {name for command in COMMANDS.values() for name in command.aws_access}
    role_id, role = _command_role({*access, "transfers"})
    function = _function(
        "console",
        "commands",
        role_id,
        MemorySize=2048,
        EphemeralStorage={"Size": 10_240},
        ReservedConcurrentExecutions={
            "Fn::If": ["Reserves", CONSOLE_CONCURRENCY, {"Ref": "AWS::NoValue"}]
        },
        **_named("console"),
    )
    return {role_id: role, "Console": function}


def _scheduled(command: Command) -> Template:
    assert command.schedule is not None
    role_id, role = _command_role(command.aws_access)
    tick = {"Type": "Schedule", "Properties": {"Schedule": eventbridge_cron(command.schedule)}}
    function = _function(
        lambdas.handler_name(command),
        "commands",
        role_id,
        Description=command.name,
        Timeout=command.seconds,
        Events={"Tick": tick},
        # schedule:catch-up makes up for failed and missed ticks, and they cannot pile up.
        EventInvokeConfig={"MaximumRetryAttempts": 0, "MaximumEventAgeInSeconds": 60},
    )
    return {role_id: role, _logical_id(command.name, "command"): function}


def _queue(name: str, **properties: object) -> Template:
    usual = {"QueueName": {"Fn::Sub": f"postbox-${{Stage}}-{name}"}, "SqsManagedSseEnabled": True}
    return {"Type": "AWS::SQS::Queue", "Properties": usual | properties}


def _worker(queue: Queue) -> Template:
    queue_id, dead_id, role_id, alarm_id, worker_id = (
        _logical_id(queue.name, part) for part in ("queue", "dead", "role", "alarm", "worker")
    )
    messages = {
        "Queue": {"Fn::GetAtt": [queue_id, "Arn"]},
        "BatchSize": queue.batch_size,
        "FunctionResponseTypes": ["ReportBatchItemFailures"],
        # Not reserved concurrency, whose throttling would use up a message's receives.
        "ScalingConfig": {"MaximumConcurrency": queue.concurrency},
    }
    # A message only points at a row, which is sent again within six hours. So neither queue needs
    # to keep it long, and the alarm ends by itself. Its age counts from the first sending.
    return {
        queue_id: _queue(
            queue.name,
            VisibilityTimeout=queue.visibility_seconds,
            MessageRetentionPeriod=6 * _HOUR,
            RedrivePolicy={
                "deadLetterTargetArn": {"Fn::GetAtt": [dead_id, "Arn"]},
                "maxReceiveCount": queue.tries,
            },
        ),
        dead_id: _queue(queue.dead_letter_name, MessageRetentionPeriod=7 * _HOUR),
        alarm_id: alarms.dead_letter_alarm(dead_id),
        role_id: roles.role("workers", (*_USUAL_ACCESS, *queue.aws_access), queue_id),
        worker_id: _function(
            lambdas.handler_name(queue),
            "workers",
            role_id,
            Description=queue.name,
            Timeout=queue.seconds,
            EphemeralStorage={"Size": queue.disk_mb},
            # A worker sends whatever tasks are new, so steady work looks to Lambda like a loop,
            # which it would cut after 16 hops. The rows' tries and the concurrency bound it.
            RecursiveLoop="Allow",
            Events={"Messages": {"Type": "SQS", "Properties": messages}},
        ),
    }
