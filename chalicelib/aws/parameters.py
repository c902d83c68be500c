"""The stack parameters that operators choose. CloudFormation remembers them between deployments."""

import re
from collections.abc import Mapping

from chalicelib.aws import connections, templates
from chalicelib.aws.project import Template, infra
from chalicelib.core.errors import UsageError


def choosable() -> Template:
    declared = templates.foundation()["Parameters"] | infra("application")["Parameters"]
    del declared["DeletionProtection"]  # Always on once the database exists.
    return {name: rule for name, rule in declared.items() if "Default" in rule}


def choose(given: Mapping[str, str], previous: Mapping[str, str]) -> dict[str, str]:
    """What is given, or else the previous value. An empty one brings back the default."""
    rules = choosable()
    if unknown := set(given) - set(rules):
        raise UsageError(f"There is no parameter {min(unknown)}. There are: {', '.join(rules)}.")
    chosen = {}
    for name, rule in rules.items():
        chosen[name] = given.get(name, previous.get(name, "")) or str(rule["Default"])
        if not _fits(chosen[name], rule):
            limits = ", ".join(f"{key} {rule[key]}" for key in rule if key != "Default")
            raise UsageError(f"{name} cannot be {chosen[name]!r}. Its rule is: {limits}.")
    if chosen["DomainName"] and not chosen["CertificateArn"]:
        raise UsageError("DomainName needs a CertificateArn from the stage's region.")
    connections.check(int(chosen["ApiConcurrency"]), int(chosen["DatabaseConnections"]))
    return chosen


def _fits(value: str, rule: Template) -> bool:
    """CloudFormation checks this too, but the application stack's turn comes half an hour in."""
    if "AllowedValues" in rule:
        return value in map(str, rule["AllowedValues"])
    if rule["Type"] == "Number":
        limits = range(rule["MinValue"], rule.get("MaxValue", 10**6) + 1)
        return value.isascii() and value.isdigit() and int(value) in limits
    return re.fullmatch(rule.get("AllowedPattern", ".*"), value) is not None
