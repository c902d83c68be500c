"""Judges AWS calls by a function's role, and finds the calls that a piece of code can make."""

import dis
import importlib
import inspect
import itertools
from fnmatch import fnmatchcase
from functools import cache, cached_property
from types import CodeType, ModuleType

import botocore.session
from botocore import xform_name

from chalicelib.core.runtime import Runtime
from tests.support.aws_account import queue_arn

# Where IAM's name for an operation is not the operation's own.
_ACTIONS = {
    "DeleteObjects": "DeleteObject",
    "HeadObject": "GetObject",
    "ListObjectsV2": "ListBucket",
    "SendMessageBatch": "SendMessage",
}


def functions_of(template):
    resources = template["Resources"].items()
    return {name: r["Properties"] for name, r in resources if r["Type"].endswith("::Function")}


def action_of(service, operation):
    return f"{service}:{_ACTIONS.get(operation, operation)}"


def resource_of(parameters):
    if "Bucket" in parameters:
        return f"arn:aws:s3:::{parameters['Bucket']}/{parameters.get('Key', 'any-key')}"
    if "QueueUrl" in parameters:
        return queue_arn(parameters["QueueUrl"].rpartition("/")[2])
    return parameters.get("SecretId") or parameters["TopicArn"]


def grants(template, function):
    """The role's Allow statements. Its one Deny concerns network interfaces."""
    role = template["Resources"][function["Role"]["Fn::GetAtt"][0]]["Properties"]
    statements = [s for policy in role["Policies"] for s in policy["PolicyDocument"]["Statement"]]
    return [statement for statement in statements if statement["Effect"] == "Allow"]


def allows(statements, action, resource):
    return any(
        action in statement["Action"]
        and any(fnmatchcase(resource, r) for r in statement["Resource"])
        for statement in statements
    )


@cache
def _services():
    return set(botocore.session.get_session().get_available_services())


@cache
def _operations(service):
    model = botocore.session.get_session().get_service_model(service)
    return {xform_name(operation): operation for operation in model.operation_names}


def possible_actions(*starts):
    """The IAM actions of the calls that these functions can reach, followed name by name."""
    names, services, seen, waiting = set(), set(), set(), list(starts)
    while waiting:
        thing = waiting.pop()
        if isinstance(thing, property | cached_property):
            thing = thing.fget if isinstance(thing, property) else thing.func
        if not (inspect.isclass(thing) or inspect.isfunction(thing) or inspect.ismethod(thing)):
            thing = getattr(thing, "__wrapped__", None)
        ours = str(getattr(thing, "__module__", "")).startswith("chalicelib.")
        if not ours or thing in seen or thing is Runtime:
            continue
        seen.add(thing)
        if inspect.isclass(thing):
            waiting += [*vars(thing).values(), *thing.__bases__]
            continue
        function = inspect.unwrap(thing)
        used, clients = _mentions(function.__code__)
        names |= used
        services |= clients
        scopes = [function.__globals__, vars(Runtime)]
        scopes += [vars(importlib.import_module(n)) for n in used if n.startswith("chalicelib.")]
        modules = [s[n] for s in scopes for n in used if isinstance(s.get(n), ModuleType)]
        waiting += [s[n] for s in (*scopes, *map(vars, modules)) for n in used if n in s]
    return {
        action_of(service, operation)
        for service in services
        for method, operation in _operations(service).items()
        if method in names
    }


@cache
def _mentions(code):
    """The names in a function, and the services in its `aws("...")` and `client("...")`."""
    steps = [step.argval for step in dis.get_instructions(code) if step.opname.startswith("LOAD")]
    clients = {b for a, b in itertools.pairwise(steps) if a in ("aws", "client")}
    names, services = set(code.co_names), clients & _services()
    for inner in code.co_consts:
        if isinstance(inner, CodeType):
            names |= _mentions(inner)[0]
            services |= _mentions(inner)[1]
    return names, services
