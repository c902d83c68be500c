"""What a YouTube address refers to: `UC…`, `@handle`, `user/NAME` or `video/ID`."""

import re
import unicodedata
from urllib.parse import parse_qs

_CHANNEL_ID = re.compile(r"UC[A-Za-z0-9_-]{22}")
_VIDEO_ID = re.compile(r"[A-Za-z0-9_-]{11}")
_VIDEO_PAGES = ("shorts", "live", "embed", "v")
_PLAYER_PAGES = ("videoseries", "live_stream")  # Eleven characters each, like a video's id.
_OWN_PAGES = ("playlist", "results", "feed", "feeds", "hashtag", "post", "clip", "embed")
_NAME_PUNCTUATION = "._-\u00b7"
_LONGEST_NAME = 100


class NoChannel(ValueError):
    """Its text tells the user why."""


def is_channel_id(text: str) -> bool:
    return _CHANNEL_ID.fullmatch(text) is not None


def handle_reference(text: str) -> str:
    return "@" + _name(text.removeprefix("@"))


def video_reference(text: str) -> str:
    text = re.split("[?&]", text)[0]  # People append ?t=30 or &t=30, whichever is the wrong one.
    if not _VIDEO_ID.fullmatch(text):
        raise NoChannel("a video's id has 11 letters, digits, dashes and underscores")
    return f"video/{text}"


def page_reference(segments: list[str], query: str) -> str:
    """For a page of youtube.com, given its decoded path."""
    if segments[:2] == ["xml", "feeds"]:
        segments = segments[1:]
    first, second, *_ = (*segments, "", "")
    page = first.lower()
    parameters = {name: values[0] for name, values in parse_qs(query).items()}
    if page.startswith("@"):
        return handle_reference(first)
    if page == "channel" or (page == "feeds" and "channel_id" in parameters):
        if not is_channel_id(
            channel_id := second if page == "channel" else parameters["channel_id"]
        ):
            raise NoChannel("a channel's id is UC and 22 more characters")
        return channel_id
    if page == "user" or (page == "feeds" and "user" in parameters):
        return "user/" + _name(second if page == "user" else parameters["user"])
    if page == "watch":
        return video_reference(parameters.get("v", second))
    if page in _VIDEO_PAGES and second not in _PLAYER_PAGES:
        return video_reference(second)
    if page and page not in _OWN_PAGES:
        # /c/name, or the older /name. The same name as a handle may be somebody else's.
        raise NoChannel("YouTube cannot look up a custom address; use the channel's @handle")
    raise NoChannel("this link names no channel; use the link of the channel's own page")


def _name(text: str) -> str:
    """Letters and digits of any script, with the marks that Thai and Hindi need."""
    name = unicodedata.normalize("NFC", text)
    fits = all(c in _NAME_PUNCTUATION or unicodedata.category(c)[0] in "LMN" for c in name)
    if not fits or not 0 < len(name) <= _LONGEST_NAME:
        raise NoChannel("a YouTube name has only letters, digits, dots, dashes and underscores")
    return name.lower()
