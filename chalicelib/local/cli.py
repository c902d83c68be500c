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


@click.command()
@click.option("--host", default="127.0.0.1", show_default=True, help="Where the API listens.")
@click.option("--port", type=click.IntRange(0, 65535), default=8000, show_default=True)
@click.option("--no-schedule", is_flag=True, help="Leave the scheduled commands off.")
def serve(host: str, port: int, no_schedule: bool) -> None:
    """Run the database, the API, the schedules and the workers until Ctrl-C."""
    from chalicelib.local.serve import serve

    serve(_settings(), host, port, schedule=not no_schedule)


@click.command()
@click.option("--port", type=click.IntRange(0, 65535), default=8100, show_default=True)
def demo(port: int) -> None:
    """Run a throwaway installation with synthetic profiles and simulated collectors."""
    from chalicelib.local.demo.running import run_demo

    run_demo(port)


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


@click.command("db:shell", context_settings={"ignore_unknown_options": True})
@click.argument("psql_arguments", nargs=-1, type=click.UNPROCESSED)
def shell(psql_arguments: tuple[str, ...]) -> None:
    """Open psql on the embedded database. Further arguments go to psql."""
    from chalicelib.local.shell import run_psql

    sys.exit(run_psql(_settings(), psql_arguments))


@click.command("extension:package")
@click.option(
    "--out", required=True, type=click.Path(file_okay=False, path_type=Path), help="The folder."
)
def package_extension(out: Path) -> None:
    """Write the unpacked browser extension for Chrome and Edge."""
    from chalicelib.platforms.instagram.extension_files import write_folder

    write_folder(out)
    click.echo(f"Wrote {out}. Load it at chrome://extensions, with developer mode on.")


COMMANDS = (serve, demo, back_up, restore, shell, package_extension)
