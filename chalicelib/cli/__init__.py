"""The `postbox` command. Imports wait until they are needed, so that it starts quickly."""

import io
import signal
import sys

import click

from chalicelib.aws import cli as aws
from chalicelib.cli.from_table import click_command
from chalicelib.commands.table import COMMANDS
from chalicelib.core.console import printable
from chalicelib.core.errors import PostboxError, UsageError
from chalicelib.local import cli as local


@click.group(commands=[*map(click_command, COMMANDS.values()), *aws.COMMANDS, *local.COMMANDS])
@click.option("--stage", callback=aws.stage_name, help="Run the command in this stage on AWS.")
@click.version_option(package_name="postbox")
@click.pass_context
def postbox(ctx: click.Context, stage: str | None) -> None:
    """Postbox tracks Instagram and YouTube creators."""
    name = ctx.invoked_subcommand or ""
    if stage and postbox.commands.get(name) in local.COMMANDS:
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
