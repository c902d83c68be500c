"""What each function may do. Chalice's generated policies read only app.py, so these are ours."""

from collections.abc import Iterable
from typing import Any

from chalicelib.aws.project import Template

TRANSFERS = "transfers/"

_NETWORK_ACTIONS = [
    "ec2:AssignPrivateIpAddresses",
    "ec2:CreateNetworkInterface",
    "ec2:DeleteNetworkInterface",
    "ec2:DescribeNetworkInterfaces",
    "ec2:DescribeSubnets",
    "ec2:UnassignPrivateIpAddresses",
]


def _allow(actions: list[str], *resources: Any) -> Template:
    return {"Effect": "Allow", "Action": actions, "Resource": list(resources)}


def _arn(service: str, resource: str) -> Template:
    place = ":" if service == "s3" else "${AWS::Region}:${AWS::AccountId}"
    return {"Fn::Sub": f"arn:${{AWS::Partition}}:{service}:{place}:{resource}"}


# By the names that the table's `aws_access` uses, and those that templates.py adds.
ACCESS = {
    "storage": [
        _allow(["s3:GetObject", "s3:PutObject", "s3:DeleteObject"], _arn("s3", "${FilesBucket}/*")),
        # Without it, S3 answers 403 instead of 404 for an absent key.
        _allow(["s3:ListBucket"], _arn("s3", "${FilesBucket}")),
    ],
    "alert_topic": [_allow(["sns:Publish"], {"Ref": "AlertTopicArn"})],
    "secrets": [_allow(["secretsmanager:GetSecretValue"], {"Ref": "SettingsSecretArn"})],
    "tasks": [_allow(["sqs:SendMessage"], _arn("sqs", "postbox-${Stage}-*"))],
    "transfers": [
        _allow(["s3:GetObject", "s3:PutObject"], _arn("s3", f"${{DeploymentsBucket}}/{TRANSFERS}*"))
    ],
}

# The services that functions call. The artefact holds botocore's models of these alone.
SERVICES = {action.split(":")[0] for rules in ACCESS.values() for action in rules[0]["Action"]}


def log_group(name: str) -> str:
    return f"/postbox/${{Stage}}/{name}"


def role(logs: str, access: Iterable[str], reads_queue: str | None = None) -> Template:
    """A role that reaches the database, writes to one log group and has the access named."""
    statements = [
        _allow(
            ["logs:CreateLogStream", "logs:PutLogEvents"],
            _arn("logs", f"log-group:{log_group(logs)}:*"),
        ),
        # Lambda needs these to join the VPC, on every resource. The function's code gets none.
        _allow(_NETWORK_ACTIONS, "*"),
        _allow(_NETWORK_ACTIONS, "*")
        | {
            "Effect": "Deny",
            "Condition": {"ArnLike": {"lambda:SourceFunctionArn": _arn("lambda", "function:*")}},
        },
        _allow(["secretsmanager:GetSecretValue"], {"Ref": "DatabaseSecretArn"}),
        *(statement for name in sorted(access) for statement in ACCESS[name]),
    ]
    if reads_queue:
        actions = ["sqs:ReceiveMessage", "sqs:DeleteMessage", "sqs:GetQueueAttributes"]
        statements.append(_allow(actions, {"Fn::GetAtt": [reads_queue, "Arn"]}))
    trust = {
        "Effect": "Allow",
        "Action": "sts:AssumeRole",
        "Principal": {"Service": "lambda.amazonaws.com"},
    }
    return {
        "Type": "AWS::IAM::Role",
        "Properties": {
            "AssumeRolePolicyDocument": _policy([trust]),
            "Policies": [{"PolicyName": "postbox", "PolicyDocument": _policy(statements)}],
        },
    }


def _policy(statements: list[Template]) -> Template:
    return {"Version": "2012-10-17", "Statement": statements}
