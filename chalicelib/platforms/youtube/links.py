"""What a YouTube address refers to: `UC…`, `@handle`, `user/NAME` or `video/ID`."""

import re
import unicodedata
from urllib.parse import parse_qs

from chalicelib.platforms.interface import NoProfile, WebAddress

_CHANNEL_ID = re.compile(r"UC[A-Za-z0-9_-]{22}")
# All of a channel's uploads, or with two more letters a kind of them, such as its Shorts.
_UPLOADS = re.compile(r"UU(?:[A-Z]{2})?([A-Za-z0-9_-]{22})")
_VIDEO_ID = re.compile(r"[A-Za-z0-9_-]{11}")
_VIDEO_PAGES = ("shorts", "live", "embed", "v")
_PLAYER_PAGES = ("videoseries", "live_stream")  # Eleven characters each, like a video's id.
_OWN_PAGES = ("playlist", "results", "feed", "feeds", "hashtag", "post", "clip", "embed")
_NOT_PLAIN = re.compile("[^A-Za-z0-9._\u00b7-]")
_LONGEST_NAME = 100


def is_channel_id(text: str) -> bool:
    return _CHANNEL_ID.fullmatch(text) is not None


def parse_handle(text: str) -> str:
    return "@" + _name(text.removeprefix("@"))


def parse_link(address: WebAddress) -> str:
    if address.site == "youtu.be":
        return _video(address.segments[0] if address.segments else "")
    return _page(address.segments, address.query)


def _video(text: str) -> str:
    text = re.split("[?&]", text)[0]  # People append ?t=30 or &t=30, whichever is the wrong one.
    if not _VIDEO_ID.fullmatch(text):
        raise NoProfile("a video's id has 11 letters, digits, dashes and underscores")
    return f"video/{text}"


def _page(segments: list[str], query: str) -> str:
    """For a page of youtube.com, given its decoded path."""
    if segments[:2] == ["xml", "feeds"]:
        segments = segments[1:]
    first, second, *_ = (*segments, "", "")
    page = first.lower()
    if page.startswith("@"):
        return parse_handle(first)
    parameters = {name: values[0] for name, values in parse_qs(query).items()}
    if page == "channel" or (page == "feeds" and "channel_id" in parameters):
        channel_id = second if page == "channel" else parameters["channel_id"]
        if not is_channel_id(channel_id):
            raise NoProfile("a channel's id is UC and 22 more characters")
        return channel_id
    playlist = parameters.get("playlist_id" if page == "feeds" else "list", "")
    if page in ("feeds", "playlist") and (uploads := _UPLOADS.fullmatch(playlist)):
        return "UC" + uploads[1]
    if page == "user" or (page == "feeds" and "user" in parameters):
        return "user/" + _name(second if page == "user" else parameters["user"])
    if page == "watch":
        return _video(parameters.get("v", second))
    if page in _VIDEO_PAGES and second not in _PLAYER_PAGES:
        return _video(second)
    if page and page not in _OWN_PAGES:
        # /c/name, or the older /name. The same name as a handle may be somebody else's.
        raise NoProfile("YouTube cannot look up a custom address; use the channel's @handle")
    raise NoProfile("this link names no channel; use the link of the channel's own page")


def _name(text: str) -> str:
    """Letters and digits of any script, with the marks that Thai and Hindi need."""
    name = unicodedata.normalize("NFC", text)
    fits = all(unicodedata.category(c)[0] in "LMN" for c in _NOT_PLAIN.findall(name))
    if not fits or not 0 < len(name) <= _LONGEST_NAME:
        raise NoProfile("a YouTube name has only letters, digits, dots, dashes and underscores")
    return name.lower()
