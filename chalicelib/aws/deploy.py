"""Deploys a release. Each step finds out what is left to do, so a failed run is simply repeated."""

import hashlib
import json
from collections.abc import Callable, Mapping
from pathlib import Path

from chalicelib.aws import connections, parameters, stage_settings
from chalicelib.aws.package import ZIP
from chalicelib.aws.project import Template, merge
from chalicelib.aws.remote import run_remotely
from chalicelib.aws.stacks import State
from chalicelib.aws.stage import Stage
from chalicelib.commands.table import COMMANDS


def deploy(
    stage: Stage,
    build: Callable[[], Path],
    given_parameters: Mapping[str, str],
    given_settings: Mapping[str, str],
) -> str:
    """Return the URL. `build` gives the release's folder, once the request is known to be sound."""
    stage_settings.check(given_settings)
    foundation, migration, application = map(
        stage.stack, ("foundation", "migration", "application")
    )
    old_foundation, _, old_application = (
        stack.recover() for stack in (foundation, migration, application)
    )
    previous = _parameters(old_foundation) | _parameters(old_application)
    values = parameters.choose(given_parameters, previous) | {"Stage": stage.name}
    release = build()

    template = _read(release, "foundation")
    # A protected database would block the rollback of a failed creation, so protection follows it.
    for protection in ("true",) if old_foundation else ("false", "true"):
        values["DeletionProtection"] = protection
        foundation.apply(_declared(template, values), TemplateBody=json.dumps(template))
    values |= stage.outputs
    stage_settings.update_secrets(stage, {})
    settings = stage_settings.update(stage, given_settings)

    stage.console.note("Uploading the release ...")
    values["CodeKey"] = _upload(stage, (release / ZIP).read_bytes(), ".zip")
    template = _read(release, "migration")
    migration.apply(_declared(template, values), TemplateBody=json.dumps(template))
    stage.console.note("Migrating the database ...")
    run_remotely(stage, COMMANDS["db:migrate"], {}, stage.console.err, function="migration")

    values["ReserveConcurrency"] = json.dumps(_can_reserve(stage, values, previous))
    variables = {"Globals": {"Function": {"Environment": {"Variables": settings}}}}
    template = merge(_read(release, "application"), variables)
    key = _upload(stage, json.dumps(template).encode(), ".json")  # Too long to send directly.
    url = f"{stage.client('s3').meta.endpoint_url}/{stage.bucket}/{key}"
    outputs = application.apply(_declared(template, values), TemplateURL=url).outputs

    for name, value in settings.items():
        stage.console.note(f"Setting {name}={value}")
    if not values["AlertEmail"]:
        stage.console.note("Nobody gets the alerts. Add: --parameter AlertEmail=ADDRESS")
    if values["DomainName"] and not values["HostedZoneId"]:
        stage.console.note(f"Point a CNAME for {values['DomainName']} at {outputs['DomainTarget']}")
    return outputs["Url"]


def _parameters(state: State | None) -> dict[str, str]:
    return state.parameters if state else {}


def _read(release: Path, stack: str) -> Template:
    template: Template = json.loads((release / f"{stack}.json").read_bytes())
    return template


def _declared(template: Template, values: Mapping[str, str]) -> dict[str, str]:
    return {name: values[name] for name in template["Parameters"]}


def _upload(stage: Stage, content: bytes, suffix: str) -> str:
    """Named by content: the same release changes nothing, and a rollback finds the old one."""
    key = f"releases/{hashlib.sha256(content).hexdigest()}{suffix}"
    stage.client("s3").put_object(Bucket=stage.bucket, Key=key, Body=content)
    return key


def _can_reserve(stage: Stage, values: Mapping[str, str], previous: Mapping[str, str]) -> bool:
    limits = stage.client("lambda").get_account_settings()["AccountLimit"]
    unreserved = limits["UnreservedConcurrentExecutions"]
    reserved = previous.get("ReserveConcurrency") == "true"
    before = int(previous["ApiConcurrency"]) if reserved else None
    if connections.can_reserve(int(values["ApiConcurrency"]), before, unreserved):
        return True
    stage.console.note(
        f"The account's free Lambda quota of {unreserved} is too small to reserve from, and"
        " limits the API instead of ApiConcurrency. Deploy again once it has been raised."
    )
    return False
