"""An AWS account on loopback: moto, holding what a deployed stage's functions talk to."""

import json
import logging
import re
from contextlib import contextmanager

import boto3
from moto.server import ThreadedMotoServer
from psycopg.conninfo import conninfo_to_dict, make_conninfo

from chalicelib.work.queues import QUEUES

STAGE = "test"
PASSWORD = "the-database-password"
PSEUDO_PARAMETERS = {
    "AWS::AccountId": "123456789012",
    "AWS::Partition": "aws",
    "AWS::Region": "us-east-1",
    "AWS::URLSuffix": "amazonaws.com",
}


@contextmanager
def moto_server():
    logging.getLogger("werkzeug").setLevel(logging.WARNING)
    server = ThreadedMotoServer("127.0.0.1", 0, verbose=False)
    server.start()
    try:
        yield f"http://127.0.0.1:{server.get_host_and_port()[1]}"
    finally:
        server.stop()


class Account:
    def __init__(self, url, database_url):
        self.url = url
        secrets = self.client("secretsmanager")
        login = {"username": conninfo_to_dict(database_url)["user"], "password": PASSWORD}
        database = secrets.create_secret(Name="stage-database", SecretString=json.dumps(login))
        settings = secrets.create_secret(Name="stage-settings", SecretString="{}")
        for bucket in ("stage-files", "stage-deployments"):
            self.client("s3").create_bucket(Bucket=bucket)
        for name in QUEUES:
            self.client("sqs").create_queue(QueueName=f"postbox-{STAGE}-{name}")
        # What the foundation stack would put out.
        self.outputs = {
            "AlertTopicArn": self.client("sns").create_topic(Name="stage-alerts")["TopicArn"],
            "DatabaseHost": "database.invalid",
            "DatabaseSecretArn": database["ARN"],
            "DeploymentsBucket": "stage-deployments",
            "FilesBucket": "stage-files",
            "SecurityGroup": "sg-1",
            "SettingsSecretArn": settings["ARN"],
            "SubnetA": "subnet-1",
            "SubnetB": "subnet-2",
        }

    def client(self, service):
        return boto3.client(service, endpoint_url=self.url)

    def resolve(self, value, template):
        """Evaluate a part of a template as CloudFormation would with the default parameters."""
        if isinstance(value, list):
            return [self.resolve(item, template) for item in value]
        names = PSEUDO_PARAMETERS | self.outputs | {"Stage": STAGE, "RestAPI": "abcdef1234"}
        match value:
            case {"Ref": name}:
                return names[name]
            case {"Fn::Sub": text}:
                return re.sub(r"\$\{(.+?)\}", lambda found: names[found[1]], text)
            case {"Fn::If": ["HasDomain", _, otherwise]}:
                return self.resolve(otherwise, template)
            case {"Fn::GetAtt": [queue, "Arn"]}:
                name = self.resolve(template["Resources"][queue]["Properties"]["QueueName"], {})
                return queue_arn(name)
            case dict():
                return {key: self.resolve(item, template) for key, item in value.items()}
        return value

    def variables(self, template, database_url):
        """A function's environment. The login must come from the secret, so it is taken out."""
        declared = template["Globals"]["Function"]["Environment"]["Variables"]
        place = {k: v for k, v in conninfo_to_dict(database_url).items() if k != "user"}
        return self.resolve(declared, template) | {
            "DATABASE_URL": make_conninfo(**place, user="unknown"),
            "AWS_ACCESS_KEY_ID": "testing",
            "AWS_SECRET_ACCESS_KEY": "testing",
            "AWS_DEFAULT_REGION": "us-east-1",
            "AWS_EC2_METADATA_DISABLED": "true",
            "AWS_ENDPOINT_URL": self.url,
            "THUMBNAIL_HOSTS": "127.0.0.1",
            **{f"YOUTUBE_{part}_URL": self.url for part in ("API", "FEED", "HUB")},
        }


def queue_arn(name):
    return f"arn:aws:sqs:us-east-1:123456789012:{name}"
