"""The synthetic channels and videos. Their counts follow the clock."""

import base64
import hashlib
import random
import threading
from collections.abc import Callable
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from typing import Any

from chalicelib.core.clock import Clock

_DAY = timedelta(days=1)
_TOPICS = ("Food", "Music", "Technology", "Sport", "Tourism", "Film", "Fashion", "Pet")


def synthetic_id(seed: str, length: int) -> str:
    return base64.urlsafe_b64encode(hashlib.sha256(seed.encode()).digest()).decode()[:length]


@dataclass(slots=True)
class Video:
    id: str
    channel_id: str
    title: str
    published_at: datetime
    reach: int  # The views that it tends towards.
    seconds: int | None = 600  # None for a premiere, 0 while live.
    vertical: bool | None = False  # None if the aspect ratio is unknown.
    likes_hidden: bool = False
    private: bool = False  # Still in the playlist, but nowhere else.
    parts: dict[str, Any] | None = None  # These replace parts of its API resource.

    def views(self, now: datetime) -> int:
        days = max(0.0, (now - self.published_at) / _DAY)
        return int(self.reach * days / (days + 3))


@dataclass
class Channel:
    id: str
    handle: str
    title: str
    topics: tuple[str, ...]
    since: datetime  # When it had `subscribers`.
    subscribers: int
    daily_growth: float = 0.001
    subscribers_hidden: bool = False
    username: str | None = None
    featured: tuple[str, ...] = ()
    upload_every: timedelta | None = None
    parts: dict[str, Any] | None = None  # These replace parts of its API resource.
    videos: list[Video] = field(default_factory=list)  # Newest first.
    uploads: int = 0  # Deleted ones included.

    def subscribers_at(self, now: datetime) -> int:
        """Rounded down to three figures, as YouTube does."""
        exact = int(self.subscribers * (1 + self.daily_growth) ** ((now - self.since) / _DAY))
        step: int = 10 ** max(0, len(str(exact)) - 3)
        return exact - exact % step

    @property
    def public_videos(self) -> list[Video]:
        return [video for video in self.videos if not video.private]


class World:
    def __init__(self, clock: Clock) -> None:
        self.clock = clock
        self.channels: dict[str, Channel] = {}
        self.videos: dict[str, Video] = {}
        self.invents_channels = False  # Then any channel id or handle that is asked for exists.
        self.announce: Callable[[Video, bool], None] = lambda video, deleted: None
        self._lock = threading.RLock()

    def add_channel(self, videos: int = 0, **traits: Any) -> Channel:
        """A channel with `videos` earlier uploads. `traits` are Channel's fields."""
        with self._lock:
            number, now = len(self.channels) + 1, self.clock()
            channel_id = traits.get("id") or "UC" + synthetic_id(f"channel {number}", 22)
            chance = random.Random(channel_id)
            topics = tuple(chance.sample(_TOPICS, 2))
            usual: dict[str, Any] = {
                "id": channel_id,
                "handle": f"synthetic{number}",
                "title": f"Synthetic {topics[0]} {number}",
                "topics": topics,
                "since": now,
                "subscribers": int(10 ** chance.uniform(3, 7)),
                "daily_growth": chance.uniform(-0.0005, 0.005),
            }
            channel = Channel(**usual | traits)
            for age in range(videos, 0, -1):
                self._add_video(channel, now - (channel.upload_every or _DAY) * age)
            self.channels[channel.id] = channel
            return channel

    def add_lively_channel(self, **traits: Any) -> Channel:
        """One with a past, which features its forerunners and goes on uploading."""
        hours = random.Random(len(self.channels)).uniform(12, 96)
        featured = tuple(self.channels)[-3:]
        return self.add_channel(
            30, upload_every=timedelta(hours=hours), featured=featured, **traits
        )

    def find(self, **trait: str) -> Channel | None:
        """The channel with this `id`, `handle` or `username`."""
        ((name, value),) = trait.items()
        with self._lock:
            if name == "id":
                found = self.channels.get(value)
            else:
                found = next((c for c in self.channels.values() if getattr(c, name) == value), None)
            if found is None and self.invents_channels:
                return self.add_lively_channel(**trait)
            return found

    def upload(self, channel: Channel, **traits: Any) -> Video:
        """Publish a video and tell the hub. `traits` are Video's fields."""
        with self._lock:
            video = self._add_video(channel, traits.pop("published_at", self.clock()), **traits)
        self.announce(video, False)
        return video

    def delete(self, video: Video) -> None:
        with self._lock:
            self.channels[video.channel_id].videos.remove(video)
            del self.videos[video.id]
        self.announce(video, True)

    def grow(self) -> None:
        """Publish the uploads that have come due by the clock."""
        for channel in list(self.channels.values()):
            while channel.upload_every:
                last = channel.videos[0].published_at if channel.videos else channel.since
                if last + channel.upload_every > self.clock():
                    break
                self.upload(channel, published_at=last + channel.upload_every)

    def _add_video(self, channel: Channel, published_at: datetime, **traits: Any) -> Video:
        channel.uploads += 1
        video_id = synthetic_id(f"{channel.id} {channel.uploads}", 11)
        chance, short = random.Random(video_id), channel.uploads % 5 == 0
        usual: dict[str, Any] = {
            "id": video_id,
            "title": f"Synthetic video {channel.uploads} of {channel.title}",
            "reach": int(channel.subscribers * chance.lognormvariate(-1.5, 1)),
            "seconds": chance.randint(15, 59) if short else chance.randint(240, 1800),
            "vertical": short,
        }
        video = Video(channel_id=channel.id, published_at=published_at, **usual | traits)
        self.videos[video.id] = video
        channel.videos = sorted(
            [video, *channel.videos], key=lambda v: v.published_at, reverse=True
        )
        return video
