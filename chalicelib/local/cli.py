"""The commands that belong to one machine. Imports wait until a command needs them."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING

import click

from chalicelib.core.console import Console

if TYPE_CHECKING:
    from chalicelib.core.settings import Settings


def _settings() -> "Settings":
    from chalicelib.core.settings import Settings, from_environment

    return from_environment(Settings)


@click.command("db:backup")
@click.argument("file", type=click.Path(dir_okay=False, path_type=Path))
def back_up(file: Path) -> None:
    """Write a consistent copy of the embedded database to FILE, also while `serve` runs."""
    from chalicelib.local import backup

    backup.back_up(_settings(), file)
    click.echo(f"Wrote {file}.")


@click.command("db:restore")
@click.argument("file", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@click.option("--yes", is_flag=True, help="Replace existing data without asking.")
def restore(file: Path, yes: bool) -> None:
    """Replace the embedded database with the backup in FILE, wholly or not at all."""
    from chalicelib.local import backup

    backup.restore(_settings(), file, Console(sys.stdout, sys.stderr, sys.stdin), yes)
    click.echo(f"Restored {file}.")


COMMANDS = (back_up, restore)
