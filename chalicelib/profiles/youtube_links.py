"""An old name. This points up the layers, and goes when its last importer has changed."""

from chalicelib.platforms.youtube.links import is_channel_id

__all__ = ["is_channel_id"]
