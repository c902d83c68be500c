"""`python -m chalicelib.local.instagram`: the stand-in, by hand."""

import threading
from contextlib import suppress

import click

from chalicelib.core.errors import PostboxError
from chalicelib.local.instagram.server import StandIn


@click.command()
@click.option("--port", type=click.IntRange(0, 65535), default=8200, show_default=True)
def main(port: int) -> None:
    """Serve a stand-in for Meta's API on loopback, which makes up figures for any handle."""
    try:
        stand_in = StandIn.start(port=port)
    except PostboxError as error:
        raise click.ClickException(str(error)) from None
    for name, value in stand_in.environment.items():
        click.echo(f"export {name}={value}")
    with suppress(KeyboardInterrupt):
        threading.Event().wait()


if __name__ == "__main__":
    main()
