"""The Data API's methods, with its limits on ids and quota."""

import html
import threading
from collections import Counter
from collections.abc import Callable, Mapping
from typing import Any

from chalicelib.local.youtube import resources
from chalicelib.local.youtube.errors import ApiError
from chalicelib.local.youtube.resources import Resource
from chalicelib.local.youtube.world import Video, World
from chalicelib.platforms.youtube.api.quota import quota_day

KEY = "stand-in-key"

Query = Mapping[str, str]

_MAX_RESULTS = 50
_BUCKETS = {"search": "search", "videos:batchGetStats": "stats"}


class DataApi:
    def __init__(self, world: World, origin: str) -> None:
        self.projects = {KEY: "stand-in"}  # By key.
        self.limits = {"shared": 10_000, "search": 100, "stats": 10_000}
        self.stats_per_minute = 600
        self.spent: Counter[str] = Counter()  # By bucket, over all days and projects.
        self._windows: Counter[tuple[Any, ...]] = Counter()
        self._world, self._origin = world, origin
        self._lock = threading.Lock()
        self._methods: dict[str, tuple[str, Callable[[Query], list[Resource]]]] = {
            "channels": ("channelListResponse", self._channels),
            "videos": ("videoListResponse", self._videos),
            "videos:batchGetStats": ("batchGetStatsResponse", self._stats),
            "playlistItems": ("playlistItemListResponse", self._uploads),
            "channelSections": ("channelSectionListResponse", self._sections),
            "search": ("searchListResponse", self._search),
        }

    def answer(self, method: str, query: Query, key: str | None) -> Resource:
        if method not in self._methods:
            raise ApiError("notFound")
        self._charge(key or "", _BUCKETS.get(method, "shared"))  # Invalid requests cost, too.
        kind, find = self._methods[method]
        reply: Resource = {"kind": f"youtube#{kind}"}
        try:
            parts, items = {"kind", "id", *query["part"].split(",")}, find(query)
            if method in ("channels", "playlistItems", "search"):
                start, size = int(query.get("pageToken", 0)), int(query.get("maxResults", 5))
                if not 0 <= size <= _MAX_RESULTS:
                    raise ValueError
                if start + size < len(items):
                    reply["nextPageToken"] = str(start + size)
                items = items[start : start + size]
        except (KeyError, ValueError):
            raise ApiError("badRequest") from None
        if items or method != "channels":
            reply["items"] = [{k: v for k, v in item.items() if k in parts} for item in items]
        return reply

    def _charge(self, key: str, bucket: str) -> None:
        if key not in self.projects:
            raise ApiError("API_KEY_INVALID")
        now = self._world.clock()
        day = (self.projects[key], bucket, quota_day(now))
        minute = (*day, now.replace(second=0, microsecond=0))
        with self._lock:
            if self._windows[day] >= self.limits[bucket]:
                raise ApiError("perDayUnit" if bucket == "search" else "quotaExceeded")
            if bucket == "stats" and self._windows[minute] >= self.stats_per_minute:
                raise ApiError("rateLimitExceeded")
            self._windows.update([day, minute])
            self.spent[bucket] += 1

    def _channels(self, query: Query) -> list[Resource]:
        world = self._world
        (name,) = {"id", "forHandle", "forUsername"} & set(query)
        if name == "id":
            found = [world.find(id=channel_id) for channel_id in _ids(query)]
        elif name == "forHandle":
            found = [world.find(handle=query[name].removeprefix("@").lower())]
        else:
            found = [world.find(username=query[name].lower())]
        return [resources.channel_resource(c, world.clock(), self._origin) for c in found if c]

    def _public_videos(self, query: Query) -> list[Video]:
        found = map(self._world.videos.get, reversed(_ids(query)))  # No order is promised.
        return [video for video in found if video and not video.private]

    def _videos(self, query: Query) -> list[Resource]:
        now, height = self._world.clock(), int(query.get("maxHeight", 0))
        videos = self._public_videos(query)
        return [resources.video_resource(video, now, self._origin, height) for video in videos]

    def _stats(self, query: Query) -> list[Resource]:
        now = self._world.clock()
        return [resources.stats_resource(video, now) for video in self._public_videos(query)]

    def _uploads(self, query: Query) -> list[Resource]:
        channel = self._world.channels.get(query["playlistId"].replace("UU", "UC", 1))
        if channel is None or not channel.videos:
            raise ApiError("playlistNotFound")
        return [resources.playlist_item(video) for video in channel.videos]

    def _sections(self, query: Query) -> list[Resource]:
        if (channel := self._world.channels.get(query["channelId"])) is None:
            raise ApiError("channelNotFound")
        featured = {
            "kind": "youtube#channelSection",
            "snippet": {"type": "multipleChannels"},
            "contentDetails": {"channels": list(channel.featured)},
        }
        return [{"snippet": {"type": "recentUploads"}}, *([featured] if channel.featured else [])]

    def _search(self, query: Query) -> list[Resource]:
        words = set(query["q"].lower().split())
        return [
            {
                "kind": "youtube#searchResult",
                "id": {"kind": "youtube#channel", "channelId": channel.id},
                "snippet": {"title": html.escape(channel.title)},
            }
            for channel in list(self._world.channels.values())
            if words & {topic.lower() for topic in channel.topics}
        ]


def _ids(query: Query) -> list[str]:
    ids = query["id"].split(",")
    if not all(ids) or len(ids) > _MAX_RESULTS:
        raise ValueError
    return ids
