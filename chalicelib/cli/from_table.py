"""Makes a click command from an entry in the table of commands."""

import sys
from datetime import date, datetime
from typing import Any

import click

from chalicelib.aws import cli as aws
from chalicelib.commands.definitions import Command, Option
from chalicelib.core.console import Console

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


def click_command(command: Command) -> click.Command:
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
