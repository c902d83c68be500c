"""Feeds and pushes as Atom."""

from xml.sax.saxutils import escape

from chalicelib.local.youtube.world import Channel, Video

_FEED_ENTRIES = 15


def _document(content: str) -> bytes:
    return (
        '<?xml version="1.0" encoding="UTF-8"?>\n<feed xmlns="http://www.w3.org/2005/Atom"'
        ' xmlns:yt="http://www.youtube.com/xml/schemas/2015"'
        f' xmlns:at="http://purl.org/atompub/tombstones/1.0">{content}</feed>'
    ).encode()


def _entry(video: Video) -> str:
    is_short = video.vertical is not False and 0 < (video.seconds or 0) <= 180
    path = f"shorts/{video.id}" if is_short else f"watch?v={video.id}"
    return (
        f"<entry><id>yt:video:{video.id}</id><yt:videoId>{video.id}</yt:videoId>"
        f"<yt:channelId>{video.channel_id}</yt:channelId><title>{escape(video.title)}</title>"
        f'<link rel="alternate" href="https://www.youtube.com/{path}"/>'
        f"<published>{video.published_at.isoformat()}</published></entry>"
    )


def feed(channel: Channel) -> bytes:
    entries = "".join(map(_entry, channel.public_videos[:_FEED_ENTRIES]))
    # YouTube leaves the "UC" off here.
    return _document(f"<yt:channelId>{channel.id[2:]}</yt:channelId>{entries}")


def push(video: Video, deleted: bool) -> bytes:
    return _document(f'<at:deleted-entry ref="yt:video:{video.id}"/>' if deleted else _entry(video))
