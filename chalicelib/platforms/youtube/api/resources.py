"""The API's resources. A field that is absent or odd is null, so that it cannot fail its batch."""

import re
from datetime import UTC, datetime, timedelta
from typing import Annotated, Any, Self, TypeVar

from pydantic import (
    AliasPath,
    AwareDatetime,
    BeforeValidator,
    Field,
    model_validator,
)

from chalicelib.core.fields import Count, Model, OrNone

_MAX_TEXT = 5000
_UNSTORABLE = re.compile("[\0\ud800-\udfff]")

_T = TypeVar("_T")


def _storable(value: Any) -> Any:
    return _UNSTORABLE.sub("", value[:_MAX_TEXT]) if isinstance(value, str) else value


def _at(*path: str) -> Any:
    return Field(None, validation_alias=AliasPath(*path))


Maybe = Annotated[_T | None, OrNone]
Text = Annotated[str, BeforeValidator(_storable)]
Time = Annotated[
    AwareDatetime, Field(gt=datetime(1970, 1, 1, tzinfo=UTC), lt=datetime(3000, 1, 1, tzinfo=UTC))
]
Duration = Annotated[timedelta, Field(ge=timedelta(0), lt=timedelta(seconds=2**31))]
ChannelId = Annotated[str, Field(pattern=r"^UC[A-Za-z0-9_-]{22}$")]
VideoId = Annotated[str, Field(pattern=r"^[A-Za-z0-9_-]{11}$")]


class Thumbnail(Model):
    url: Maybe[Text] = None


Thumbnails = Maybe[dict[str, Maybe[Thumbnail]]]


def best_picture(thumbnails: Thumbnails, *names: str) -> str | None:
    """The address of the first of these sizes that exists."""
    sizes = ((thumbnails or {}).get(name) for name in names)
    return next((size.url for size in sizes if size and size.url), None)


class Channel(Model):
    id: Maybe[ChannelId] = None
    title: Maybe[Text] = _at("snippet", "title")
    custom_url: Maybe[Text] = _at("snippet", "customUrl")
    description: Maybe[Text] = _at("snippet", "description")
    country: Maybe[Text] = _at("snippet", "country")
    published_at: Maybe[Time] = _at("snippet", "publishedAt")
    thumbnails: Thumbnails = _at("snippet", "thumbnails")
    followers_count: Maybe[Count] = _at("statistics", "subscriberCount")
    followers_hidden: Maybe[bool] = _at("statistics", "hiddenSubscriberCount")
    video_count: Maybe[Count] = _at("statistics", "videoCount")
    view_count: Maybe[Count] = _at("statistics", "viewCount")
    topics: Maybe[list[Text]] = _at("topicDetails", "topicCategories")
    keywords: Maybe[Text] = _at("brandingSettings", "channel", "keywords")

    @model_validator(mode="after")
    def _hidden_is_unknown(self) -> Self:
        if self.followers_hidden:
            self.followers_count = None
        return self

    @property
    def handle(self) -> str | None:
        """Without "@", customUrl is an old /c/ name, which may be someone else's handle."""
        name = self.custom_url or ""
        return name[1:].lower() if name.startswith("@") and len(name) <= 101 else None


class VideoCounts(Model):
    id: str
    view_count: Maybe[Count] = _at("statistics", "viewCount")
    like_count: Maybe[Count] = _at("statistics", "likeCount")
    comment_count: Maybe[Count] = _at("statistics", "commentCount")


class Video(VideoCounts):
    channel_id: Maybe[ChannelId] = _at("snippet", "channelId")
    title: Maybe[Text] = _at("snippet", "title")
    published_at: Maybe[Time] = _at("snippet", "publishedAt")
    thumbnails: Thumbnails = _at("snippet", "thumbnails")
    duration: Maybe[Duration] = _at("contentDetails", "duration")
    width: Maybe[Count] = _at("player", "embedWidth")
    height: Maybe[Count] = _at("player", "embedHeight")

    @property
    def is_vertical(self) -> bool | None:
        return self.height >= self.width if self.width and self.height else None


class Upload(Model):
    video_id: Maybe[VideoId] = _at("contentDetails", "videoId")
    published_at: Maybe[Time] = _at("contentDetails", "videoPublishedAt")  # None if private.


class Section(Model):
    type: Maybe[Text] = _at("snippet", "type")
    channel_ids: Maybe[list[Maybe[ChannelId]]] = _at("contentDetails", "channels")


class SearchResult(Model):
    channel_id: Maybe[ChannelId] = _at("id", "channelId")
