"""Old names. This points up the layers, and goes when its last importer has changed."""

from chalicelib.platforms.links import Link, find_links

__all__ = ["Link", "find_links"]
