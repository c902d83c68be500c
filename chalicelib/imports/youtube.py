"""The name that the command table still uses."""

from chalicelib.platforms.youtube.importing import import_channels

__all__ = ["import_channels"]
