"""The `postbox` command. Imports wait until they are needed, so that it starts quickly."""

import io
import signal
import sys
from datetime import date, datetime
from typing import Any

import click

from chalicelib.aws import cli as aws
from chalicelib.commands.definitions import Command, Option
from chalicelib.commands.table import COMMANDS
from chalicelib.core.console import Console, printable
from chalicelib.core.errors import PostboxError, UsageError
from chalicelib.local import cli as local

_LARGEST_INT = 2**63 - 1


class _Day(click.ParamType[date]):
    name = "YYYY-MM-DD"

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> date:
        day: datetime = click.DateTime(["%Y-%m-%d"]).convert(value, param, ctx)
        return day.date()


class _Text(click.ParamType[str]):
    name = "text"

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> str:
        # As in `--workspace $EMPTY --dry-run`, which must not start a real run.
        flags = (
            [o.opts for o in ctx.command.get_params(ctx) if isinstance(o, click.Option)]
            if ctx
            else []
        )
        if any(str(value).partition("=")[0] in names for names in flags):
            self.fail(f"its value is missing before {value}", param, ctx)
        try:
            return str(value).encode().decode()
        except UnicodeError:
            self.fail("it is not UTF-8 text", param, ctx)


def _parameter(option: Option) -> click.Parameter:
    kind: click.ParamType[Any]
    if isinstance(option.type, tuple):
        kind = click.Choice(option.type, case_sensitive=False)
    elif option.is_file:
        kind = click.File("rb")
    else:
        whole_number = click.IntRange(option.minimum, _LARGEST_INT)
        kind = {str: _Text(), int: whole_number, bool: click.BOOL, date: _Day()}[option.type]
    if option.is_argument:
        return click.Argument([option.keyword], type=kind)
    default = {} if option.default is None else {"default": option.default, "show_default": True}
    return click.Option(
        [option.name, option.keyword],
        type=kind,
        is_flag=option.type is bool or None,  # With False, click makes the value optional.
        multiple=option.multiple,
        required=option.required,
        help=option.help,
        **default,
    )


def _from_table(command: Command) -> click.Command:
    def call(**options: Any) -> None:
        if stage := click.get_current_context().find_root().params["stage"]:
            aws.run_in_stage(stage, command, options)
            return
        from chalicelib.commands.runner import run_command
        from chalicelib.core.settings import Settings, from_environment
        from chalicelib.local.installation import open_runtime

        with open_runtime(from_environment(Settings)) as rt:
            run_command(rt, command, options, Console(sys.stdout, sys.stderr, sys.stdin))

    arguments = [f"{o.name}: {o.help}" for o in command.options if o.is_argument]
    return click.Command(
        command.name,
        callback=call,
        params=[_parameter(option) for option in command.options],
        help="\n\n".join([command.help, *arguments]),
    )


@click.group(commands=[*map(_from_table, COMMANDS.values()), *aws.COMMANDS, *local.COMMANDS])
@click.option("--stage", callback=aws.stage_name, help="Run the command in this stage on AWS.")
@click.version_option(package_name="postbox")
@click.pass_context
def postbox(ctx: click.Context, stage: str | None) -> None:
    """Postbox tracks Instagram and YouTube creators."""
    name = ctx.invoked_subcommand or ""
    if stage and name not in COMMANDS and not name.startswith("aws:"):
        raise click.UsageError(f"{name} runs on this machine only. Leave out --stage.")


def main() -> None:
    # Ending by signal takes the same way out as Ctrl-C, which stops the embedded database.
    for ending in ("SIGTERM", "SIGHUP"):
        if hasattr(signal, ending) and signal.getsignal(getattr(signal, ending)) != signal.SIG_IGN:
            signal.signal(getattr(signal, ending), signal.default_int_handler)
    # A script's `postbox serve &` starts with SIGINT ignored, and must still obey `kill -INT`.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    sys.stdin = sys.stdin or io.TextIOWrapper(io.BytesIO())  # A service may start with it closed.
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", newline="")
    try:
        postbox()
    except Exception as error:
        import psycopg

        if isinstance(error, psycopg.OperationalError):
            error = PostboxError(f"The database is not available: {' '.join(str(error).split())}")
        if not isinstance(error, PostboxError | OSError):
            raise
        print(f"Error: {printable(str(error))}", file=sys.stderr)
        sys.exit(2 if isinstance(error, UsageError) else 1)
