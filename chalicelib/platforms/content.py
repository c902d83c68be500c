"""The kinds of content that each platform's creators publish."""

from typing import Literal

from chalicelib.profiles.columns import Platform

Kind = Literal["video", "short", "image", "carousel", "reel"]

KINDS: dict[Platform, tuple[Kind, ...]] = {
    "instagram": ("reel", "image", "carousel"),
    "youtube": ("video", "short"),
}
