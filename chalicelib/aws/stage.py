"""A stage in the account and region that the usual AWS variables and files select."""

import os
from functools import cached_property
from typing import Any

import boto3
from botocore.config import Config

from chalicelib.aws.stacks import Stack
from chalicelib.core.console import Console
from chalicelib.core.errors import PostboxError


class Stage:
    def __init__(self, name: str, console: Console) -> None:
        self.name = name
        self.console = console
        # botocore ignores AWS_REGION, which the AWS CLI and the other SDKs put first.
        self.session = boto3.Session(region_name=os.environ.get("AWS_REGION") or None)

    def client(self, service: str) -> Any:
        return self.session.client(service, config=Config(retries={"mode": "standard"}))

    def stack(self, part: str) -> Stack:
        return Stack(self.client("cloudformation"), self.name, part, self.console)

    @cached_property
    def outputs(self) -> dict[str, str]:
        """The foundation's: where the stage's buckets, secrets and database are."""
        state = self.stack("foundation").state()
        if state is None or not state.outputs:
            raise PostboxError(
                f"There is no stage {self.name} in this account in {self.session.region_name}."
                f" Check AWS_PROFILE and AWS_REGION, or run: postbox aws:deploy --stage {self.name}"
            )
        return state.outputs

    @property
    def bucket(self) -> str:
        return self.outputs["DeploymentsBucket"]
