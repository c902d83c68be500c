"""The `aws:` commands and `--stage`. boto3 and Chalice are imported only once they are needed."""

import re
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from chalicelib.commands.definitions import Command
from chalicelib.core.console import Console
from chalicelib.core.errors import PostboxError

if TYPE_CHECKING:
    from chalicelib.aws.stage import Stage


def stage_name(ctx: click.Context, param: click.Parameter, value: str | None) -> str | None:
    # No hyphen, so that no stage's resource names begin with another's.
    if value is not None and not re.fullmatch("[a-z][a-z0-9]{0,19}", value):
        raise click.BadParameter("use up to 20 small letters and digits, a letter first")
    return value


def _own_or_outer_stage(ctx: click.Context, param: click.Parameter, value: str | None) -> str:
    name = stage_name(ctx, param, value) or ctx.find_root().params["stage"]
    if name is None:
        raise click.MissingParameter(ctx=ctx, param=param)
    return str(name)


def _pairs(ctx: click.Context, param: click.Parameter, values: tuple[str, ...]) -> dict[str, str]:
    if not all("=" in value for value in values):
        raise click.BadParameter("write it as NAME=VALUE")
    return dict(value.split("=", 1) for value in values)


_STAGE = click.option("--stage", callback=_own_or_outer_stage, help="The stage, such as prod.")
_ARCHITECTURE = click.option(
    "--architecture",
    type=click.Choice(["x86_64", "arm64"]),
    default="x86_64",
    show_default=True,
    help="The functions' processor.",
)
_PAIRS: dict[str, Any] = {"multiple": True, "metavar": "NAME=VALUE", "callback": _pairs}


@contextmanager
def _open(name: str) -> Iterator["Stage"]:
    from boto3.exceptions import Boto3Error
    from botocore.exceptions import BotoCoreError, ClientError
    from botocore.parsers import ResponseParserError

    from chalicelib.aws.stage import Stage

    try:
        yield Stage(name, Console(sys.stdout, sys.stderr))
    except (Boto3Error, BotoCoreError, ClientError, ResponseParserError) as error:
        raise PostboxError(f"AWS: {error}") from None


def _build(out: Path, architecture: str) -> Path:
    from chalicelib.aws.package import build
    from chalicelib.core.settings import Settings, from_environment

    wheels = from_environment(Settings).postbox_home.expanduser() / "wheels"
    build(out, architecture, wheels, Console(sys.stdout, sys.stderr))
    return out


def run_in_stage(name: str, command: Command, options: dict[str, Any]) -> None:
    from chalicelib.aws.remote import run_remotely

    with _open(name) as stage:
        run_remotely(stage, command, options, sys.stdout)


@click.command("aws:package")
@click.option(
    "--out",
    type=click.Path(file_okay=False, path_type=Path),
    required=True,
    help="The folder to write to.",
)
@_ARCHITECTURE
def package(out: Path, architecture: str) -> None:
    """Build the Lambda zip and the CloudFormation templates. Needs no AWS account."""
    click.echo(_build(out, architecture))


@click.command("aws:deploy")
@_STAGE
@click.option("--set", "settings", help="A setting for the stage. It is remembered.", **_PAIRS)
@click.option("--parameter", "parameters", help="A stack parameter. It is remembered.", **_PAIRS)
@_ARCHITECTURE
def deploy(
    stage: str, settings: dict[str, str], parameters: dict[str, str], architecture: str
) -> None:
    """Create or update a stage on AWS, and print its URL. Safe to run again after a failure."""
    from chalicelib.aws.deploy import deploy
    from chalicelib.aws.package import require_new_python

    require_new_python()
    settings = {name.upper(): value for name, value in settings.items()}
    with _open(stage) as target, tempfile.TemporaryDirectory() as out:
        click.echo(deploy(target, lambda: _build(Path(out), architecture), parameters, settings))


@click.command("aws:secret")
@click.argument("name")
@_STAGE
@click.option("--remove", is_flag=True, help="Remove the secret setting instead.")
def secret(name: str, stage: str, remove: bool) -> None:
    """Store a secret setting in a stage. The value is asked for, or read from standard input."""
    from chalicelib.aws.stage_settings import check_secret_name, update_secrets

    name, value = name.upper(), ""
    check_secret_name(name)
    if not remove:
        typed = sys.stdin.isatty()
        value = click.prompt(name, hide_input=True, err=True) if typed else sys.stdin.read()
        value = value.lstrip("\ufeff").strip()
        if len(value.splitlines()) != 1:
            raise click.UsageError("The value must be one line. Separate several with commas.")
    with _open(stage) as target:
        update_secrets(target, {name: value})
    click.echo(f"{name} is {'removed' if remove else 'stored'}. It takes effect within 5 minutes.")


COMMANDS = (package, deploy, secret)
