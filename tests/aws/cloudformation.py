"""CloudFormation's stack states, behind a real client that validates each request.

moto cannot play this part: it has no SAM transform, and its stacks neither fail nor take time.
"""

import json
from types import SimpleNamespace

from botocore import xform_name

_UPDATABLE = ("CREATE_COMPLETE", "UPDATE_COMPLETE", "UPDATE_ROLLBACK_COMPLETE")


class _Invalid(Exception):
    pass


class FakeCloudFormation:
    def __init__(self, account):
        self.account = account
        self.stacks, self.history, self.failing = {}, [], set()
        self.client = account.client("cloudformation")
        self.client.meta.events.register("before-parameter-build", self._remember)
        self.client.meta.events.register("before-call", self._answer)

    def add(self, name, *statuses):
        """Each look at the stack moves it on to the next status; None ends it."""
        self.stacks[name] = SimpleNamespace(
            statuses=list(statuses), parameters={}, template=None, events=[]
        )

    def _remember(self, params, context, **_):
        context["given"] = params

    def _answer(self, model, context, **_):
        try:
            reply = getattr(self, xform_name(model.name))(**context["given"])
        except _Invalid as error:
            failure = {"Error": {"Code": "ValidationError", "Message": str(error)}}
            return SimpleNamespace(status_code=400), failure
        return SimpleNamespace(status_code=200), reply or {}

    def describe_stacks(self, StackName):
        stack = self.stacks.get(StackName)
        if stack is None or stack.statuses[0] is None:
            self.stacks.pop(StackName, None)
            raise _Invalid(f"Stack with id {StackName} does not exist")
        status = stack.statuses.pop(0) if len(stack.statuses) > 1 else stack.statuses[0]
        outputs = self.account.outputs | {"Url": "https://api.invalid/live", "DomainTarget": "t"}
        declared = stack.template.get("Outputs", {}) if stack.template else outputs
        described = {
            "StackStatus": status,
            "Parameters": [
                {"ParameterKey": k, "ParameterValue": v} for k, v in stack.parameters.items()
            ],
            "Outputs": [
                {"OutputKey": k, "OutputValue": v} for k, v in outputs.items() if k in declared
            ],
        }
        return {"Stacks": [described]}

    def describe_stack_events(self, StackName):
        return {"StackEvents": self.stacks[StackName].events[::-1]}

    def create_stack(self, StackName, **request):
        assert StackName not in self.stacks
        self.add(StackName)
        self._change("CREATE", "ROLLBACK_COMPLETE", StackName, **request)

    def update_stack(self, StackName, **request):
        assert self.stacks[StackName].statuses[0] in _UPDATABLE
        self._change("UPDATE", "UPDATE_ROLLBACK_COMPLETE", StackName, **request)

    def delete_stack(self, StackName):
        self.history.append(f"delete {StackName}")
        self.stacks[StackName].statuses = ["DELETE_IN_PROGRESS", None]

    def continue_update_rollback(self, StackName):
        statuses = ["UPDATE_ROLLBACK_IN_PROGRESS", "UPDATE_ROLLBACK_COMPLETE"]
        self.stacks[StackName].statuses = statuses

    def _change(self, verb, rolled_back, name, Parameters, ClientRequestToken, **request):
        stack, template = self.stacks[name], self._template(request)
        parameters = {p["ParameterKey"]: p["ParameterValue"] for p in Parameters}
        assert set(parameters) == set(template["Parameters"])
        assert {"CAPABILITY_IAM", "CAPABILITY_AUTO_EXPAND"} <= set(request["Capabilities"])
        if (stack.template, stack.parameters) == (template, parameters):
            raise _Invalid("No updates are to be performed.")
        self.history.append(f"{verb.lower()} {name}")
        if name not in self.failing:
            stack.statuses = [f"{verb}_IN_PROGRESS", f"{verb}_COMPLETE"]
            stack.template, stack.parameters = template, parameters
            return
        stack.statuses = [f"{verb}_IN_PROGRESS", rolled_back]
        stack.events += [
            {
                "ClientRequestToken": ClientRequestToken,
                "LogicalResourceId": resource,
                "ResourceStatus": f"{verb}_FAILED",
                "ResourceStatusReason": reason,
            }
            for resource, reason in (("Culprit", "Quota exceeded"), ("Bystander", "Cancelled"))
        ]

    def _template(self, request):
        if "TemplateBody" in request:
            assert len(request["TemplateBody"].encode()) <= 51_200
            return json.loads(request["TemplateBody"])
        bucket, key = request["TemplateURL"].removeprefix(f"{self.account.url}/").split("/", 1)
        return json.load(self.account.client("s3").get_object(Bucket=bucket, Key=key)["Body"])
