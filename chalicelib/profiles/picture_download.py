"""Fetches a picture from an address that came from outside."""

import time
from fnmatch import fnmatchcase
from typing import NamedTuple
from urllib.parse import urljoin

import filetype
import requests
import urllib3

from chalicelib.core.errors import PostboxError
from chalicelib.core.settings import Settings

_MAX_REDIRECTS = 3
_SILENCE_SECONDS = 5
_TOTAL_SECONDS = 15
# No SVG: it can carry scripts.
_TYPES = ("image/jpeg", "image/png", "image/webp", "image/gif", "image/avif", "image/heic")


class Picture(NamedTuple):
    content: bytes
    content_type: str
    extension: str


class UnusablePicture(PostboxError):
    """Trying this address again would not help. Any other error is worth another try."""


def download_picture(settings: Settings, url: str) -> Picture:
    deadline = time.monotonic() + _TOTAL_SECONDS
    # The adapter alone never follows a redirect or reads its body, which a session would.
    adapter = requests.adapters.HTTPAdapter()
    try:
        for _ in range(_MAX_REDIRECTS + 1):
            request = _allowed_request(settings, url)
            proxies = requests.utils.get_environ_proxies(url)
            with adapter.send(request, True, _SILENCE_SECONDS, proxies=proxies) as reply:
                if not reply.is_redirect:
                    return _read(reply, settings.thumbnail_max_bytes, deadline)
                url = urljoin(url, reply.headers["location"])
    except ValueError:
        raise UnusablePicture("The picture's address is malformed.") from None
    except (requests.RequestException, urllib3.exceptions.HTTPError) as error:
        # The library's message quotes the signed address.
        raise PostboxError(f"The picture's host failed with {type(error).__name__}.") from None
    finally:
        adapter.close()
    raise UnusablePicture("The picture's address redirects too often.")


def _allowed_request(settings: Settings, url: str) -> requests.PreparedRequest:
    # The prepared address is the one that is dialled, so that is the one to check.
    request = requests.Request("GET", url, headers={"User-Agent": "Postbox"}).prepare()
    target = urllib3.util.parse_url(request.url or "")
    host = (target.host or "").strip("[]")
    listed = any(fnmatchcase(host, pattern.lower()) for pattern in settings.thumbnail_hosts)
    if not listed or target.scheme not in ("http", "https") or target.auth:
        raise UnusablePicture(f"The host {host[:100]!r} is not in THUMBNAIL_HOSTS.")
    return request


def _read(reply: requests.Response, max_bytes: int, deadline: float) -> Picture:
    if reply.status_code != 200:
        passing = reply.status_code >= 500 or reply.status_code in (408, 429)
        problem = PostboxError if passing else UnusablePicture
        raise problem(f"The picture's host answered {reply.status_code}.")
    content = bytearray()
    # read1 returns what has arrived, so that a trickling reply cannot outlast the deadline.
    while chunk := reply.raw.read1(65_536, decode_content=True):
        content += chunk
        if len(content) > max_bytes:
            raise UnusablePicture(f"The picture is larger than {max_bytes} bytes.")
        if time.monotonic() > deadline:
            raise PostboxError("The picture's host is too slow.")
    kind = filetype.image_match(content)
    if kind is None or kind.mime not in _TYPES:
        raise UnusablePicture("The address does not lead to an image.")
    return Picture(bytes(content), kind.mime, kind.extension)
