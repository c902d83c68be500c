"""`python -m chalicelib.local.youtube`: the stand-in, by hand."""

import random
import time
from contextlib import suppress

import click

from chalicelib.core.errors import PostboxError
from chalicelib.local.youtube.server import StandIn


@click.command()
@click.option("--port", type=click.IntRange(0, 65535), default=8100, show_default=True)
@click.option(
    "--upload-every",
    type=click.FloatRange(min=0.1),
    default=30,
    show_default=True,
    help="Seconds between new videos, each on a random channel.",
)
def main(port: int, upload_every: float) -> None:
    """Serve a synthetic YouTube on loopback, in which every channel id and handle exists."""
    try:
        stand_in = StandIn.start(port=port)
    except PostboxError as error:
        raise click.ClickException(str(error)) from None
    world = stand_in.world
    world.invents_channels = True
    for name, value in stand_in.environment.items():
        click.echo(f"export {name}={value}")
    with suppress(KeyboardInterrupt):
        while True:
            time.sleep(upload_every)
            world.grow()
            if world.channels:
                video = world.upload(random.choice(list(world.channels.values())))
                click.echo(f"Uploaded {video.id}: {video.title}", err=True)


if __name__ == "__main__":
    main()
