"""Every platform, by name. Importing this loads only their links. See also registry.sql."""

from chalicelib.platforms.instagram.platform import INSTAGRAM
from chalicelib.platforms.youtube.platform import YOUTUBE

PLATFORMS = {platform.name: platform for platform in (INSTAGRAM, YOUTUBE)}
