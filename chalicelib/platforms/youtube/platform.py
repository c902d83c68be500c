"""YouTube's entry in the registry."""

from typing import TYPE_CHECKING

from chalicelib.platforms.interface import Platform, Reads
from chalicelib.platforms.youtube import links

if TYPE_CHECKING:
    from chalicelib.core.runtime import Runtime


def _reads(rt: "Runtime") -> Reads:
    from chalicelib.platforms.youtube.queueing import YouTubeReads

    return YouTubeReads(rt)


YOUTUBE = Platform(
    name="youtube",
    label="YouTube",
    key_column="external_id",
    rotation_days=lambda settings: settings.youtube_rotation_days,
    sites=("youtube.com", "youtube-nocookie.com", "youtu.be"),
    parse_link=links.parse_link,
    parse_handle=links.parse_handle,
    is_id=links.is_channel_id,
    reads=_reads,
)
