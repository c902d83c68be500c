"""Brings a CloudFormation stack to a template, from whatever state an earlier try left it in."""

import time
import uuid
from dataclasses import dataclass
from typing import Any

from botocore.exceptions import ClientError

from chalicelib.core.console import Console
from chalicelib.core.errors import PostboxError

POLL_SECONDS = 5

_NEVER_CREATED = ("ROLLBACK_COMPLETE", "ROLLBACK_FAILED")


@dataclass(frozen=True)
class State:
    status: str
    parameters: dict[str, str]
    outputs: dict[str, str]


class Stack:
    def __init__(self, cloudformation: Any, stage: str, part: str, console: Console) -> None:
        self.name = f"postbox-{stage}-{part}"
        self._cloudformation = cloudformation
        self._console = console

    def state(self) -> State | None:
        try:
            stack = self._cloudformation.describe_stacks(StackName=self.name)["Stacks"][0]
        except ClientError as error:
            if "does not exist" in str(error):
                return None
            raise
        return State(
            stack["StackStatus"],
            {p["ParameterKey"]: p["ParameterValue"] for p in stack.get("Parameters", ())},
            {o["OutputKey"]: o["OutputValue"] for o in stack.get("Outputs", ())},
        )

    def recover(self) -> State | None:
        """Wait for work under way and clear up after a failure. None if there is no stack then."""
        state = self._settled()
        if state and state.status in _NEVER_CREATED:
            self._console.note(f"Removing {self.name}, whose creation failed ...")
            self._cloudformation.delete_stack(StackName=self.name)
            state = self._settled()
        elif state and state.status == "UPDATE_ROLLBACK_FAILED":
            self._console.note(f"Rolling {self.name} back ...")
            self._cloudformation.continue_update_rollback(StackName=self.name)
            state = self._settled()
        if state and state.status.endswith("_FAILED"):
            raise PostboxError(f"{self.name} is {state.status}. CloudFormation's console says why.")
        return state

    def apply(self, parameters: dict[str, str], **template: str) -> State:
        """Create or update the stack from a `TemplateBody` or `TemplateURL`."""
        before = self.state()
        self._console.note(f"{'Updating' if before else 'Creating'} {self.name} ...")
        call = self._cloudformation.update_stack if before else self._cloudformation.create_stack
        token = f"postbox-{uuid.uuid4()}"
        try:
            call(
                StackName=self.name,
                Parameters=[
                    {"ParameterKey": k, "ParameterValue": v} for k, v in parameters.items()
                ],
                Capabilities=["CAPABILITY_IAM", "CAPABILITY_AUTO_EXPAND"],
                ClientRequestToken=token,
                **template,
            )
        except ClientError as error:
            if before and "No updates are to be performed" in str(error):
                return before
            raise
        after = self._settled()
        if after is None or after.status not in ("CREATE_COMPLETE", "UPDATE_COMPLETE"):
            raise PostboxError(
                f"{self.name} failed. {self._first_failure(token)} Mend that and deploy again."
            )
        return after

    def _settled(self) -> State | None:
        told = None
        while (state := self.state()) and state.status.endswith("_IN_PROGRESS"):
            if state.status != told:
                self._console.note(f"  {self.name} is {state.status}")
                told = state.status
            time.sleep(POLL_SECONDS)
        return state

    def _first_failure(self, token: str) -> str:
        """Later failures are only its consequences."""
        reason = "CloudFormation gave no reason."
        pages = self._cloudformation.get_paginator("describe_stack_events")
        for event in pages.paginate(StackName=self.name).search("StackEvents[]"):  # Newest first.
            failed = "FAILED" in event["ResourceStatus"] or "ROLLBACK" in event["ResourceStatus"]
            why = event.get("ResourceStatusReason")
            if event.get("ClientRequestToken") == token and failed and why:
                reason = f"{event['LogicalResourceId']}: {why.rstrip('.')}."
        return reason
