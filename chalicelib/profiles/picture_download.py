"""Fetches a picture from an address that came from outside."""

import time
from fnmatch import fnmatchcase
from typing import NamedTuple
from urllib.parse import urljoin

import filetype
import requests
import urllib3

from chalicelib.core.errors import PostboxError
from chalicelib.core.http import TOO_LARGE, Reply, prepare, send
from chalicelib.core.settings import Settings

_MAX_REDIRECTS = 3
_SECONDS = 10
# No SVG: it can carry scripts.
_TYPES = ("image/jpeg", "image/png", "image/webp", "image/gif", "image/avif", "image/heic")


class Picture(NamedTuple):
    content: bytes
    content_type: str
    extension: str


class UnusablePicture(PostboxError):
    """Trying this address again would not help. Any other error is worth another try."""


def download_picture(settings: Settings, url: str) -> Picture:
    deadline = time.monotonic() + _SECONDS
    try:
        for _ in range(_MAX_REDIRECTS + 1):
            request, left = _allowed_request(settings, url), deadline - time.monotonic()
            reply = send(request, max(left, 0.1), settings.thumbnail_max_bytes)
            if reply.status // 100 != 3 or "location" not in reply.headers:
                return _picture_in(reply)
            url = urljoin(url, reply.headers["location"])
    except ValueError:
        raise UnusablePicture("The picture's address is malformed.") from None
    raise UnusablePicture("The picture's address redirects too often.")


def _allowed_request(settings: Settings, url: str) -> requests.PreparedRequest:
    # The prepared address is the one that is dialled, so that is the one to check.
    request = prepare("GET", url)
    target = urllib3.util.parse_url(request.url or "")
    host = (target.host or "").strip("[]")
    listed = any(fnmatchcase(host, pattern.lower()) for pattern in settings.thumbnail_hosts)
    if not listed or target.scheme not in ("http", "https") or target.auth:
        raise UnusablePicture(f"The host {host[:100]!r} is not in THUMBNAIL_HOSTS.")
    return request


def _picture_in(reply: Reply) -> Picture:
    if reply is TOO_LARGE:
        raise UnusablePicture("The picture is larger than THUMBNAIL_MAX_BYTES.")
    if reply.status != 200:
        passing = reply.status >= 500 or reply.status in (0, 408, 429)
        problem = PostboxError if passing else UnusablePicture
        raise problem(f"The picture's host failed with {reply.summary}.")
    kind = filetype.image_match(reply.body)
    if kind is None or kind.mime not in _TYPES:
        raise UnusablePicture("The address does not lead to an image.")
    return Picture(reply.body, kind.mime, kind.extension)
