"""Channels and videos in the Data API's shapes, with every part."""

from datetime import datetime
from typing import Any

from chalicelib.core.rows import plain
from chalicelib.local.youtube.world import Channel, Video

Resource = dict[str, Any]

PICTURE_WIDTHS = {"default": 120, "medium": 320, "high": 480, "standard": 640, "maxres": 1280}


def _thumbnails(origin: str, owner: str, sizes: int) -> Resource:
    return {
        size: {"url": f"{origin}pictures/{owner}/{size}.png", "width": width}
        for size, width in list(PICTURE_WIDTHS.items())[:sizes]
    }


def channel_resource(channel: Channel, now: datetime, origin: str) -> Resource:
    videos, hidden = channel.public_videos, channel.subscribers_hidden
    return {
        "kind": "youtube#channel",
        "id": channel.id,
        "snippet": {
            "title": channel.title,
            "description": "A synthetic channel.",
            "customUrl": f"@{channel.handle}",
            "publishedAt": "2015-01-01T00:00:00Z",
            "thumbnails": _thumbnails(origin, channel.id, 3),
        },
        "statistics": {
            "subscriberCount": "0" if hidden else str(channel.subscribers_at(now)),
            "hiddenSubscriberCount": hidden,
            "videoCount": str(len(videos)),
            "viewCount": str(sum(video.views(now) for video in videos)),
        },
        "contentDetails": {"relatedPlaylists": {"uploads": "UU" + channel.id[2:]}},
        "topicDetails": {
            "topicCategories": [f"https://en.wikipedia.org/wiki/{name}" for name in channel.topics]
        },
        "brandingSettings": {"channel": {"keywords": " ".join(channel.topics)}},
    } | (channel.parts or {})


def _statistics(video: Video, now: datetime) -> Resource:
    views = video.views(now)
    likes = {} if video.likes_hidden else {"likeCount": str(views // (15 + video.reach % 30))}
    return {"viewCount": str(views), "commentCount": str(views // 400)} | likes


def video_resource(video: Video, now: datetime, origin: str, max_height: int | None) -> Resource:
    details, player = {}, {}
    if video.seconds is not None:
        minutes, seconds = divmod(video.seconds, 60)
        details["duration"] = f"PT{minutes}M{seconds}S" if video.seconds else "P0D"
    if max_height and video.vertical is not None:
        width = max_height * 9 // 16 if video.vertical else max_height * 16 // 9
        player = {"embedWidth": str(width), "embedHeight": str(max_height)}
    return {
        "kind": "youtube#video",
        "id": video.id,
        "snippet": {
            "channelId": video.channel_id,
            "title": video.title,
            "publishedAt": plain(video.published_at),
            "thumbnails": _thumbnails(origin, video.id, 5),
        },
        "contentDetails": details,
        "statistics": _statistics(video, now),
        "player": player,
    } | (video.parts or {})


def stats_resource(video: Video, now: datetime) -> Resource:
    return {
        "kind": "youtube#videoStats",
        "id": video.id,
        "snippet": {"publishTime": plain(video.published_at)},
        "contentDetails": {} if video.seconds is None else {"duration": f"{video.seconds}s"},
        "statistics": (video.parts or {}).get("statistics", _statistics(video, now)),
    }


def playlist_item(video: Video) -> Resource:
    published = {} if video.private else {"videoPublishedAt": plain(video.published_at)}
    return {
        "kind": "youtube#playlistItem",
        "id": f"item-{video.id}",
        "snippet": {"title": "Private video" if video.private else video.title},
        "contentDetails": {"videoId": video.id} | published,
    }
