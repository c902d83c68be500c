"""HTTP to outside hosts: kept alive, and bounded in time and size."""

import time
from collections.abc import Mapping
from functools import cache
from typing import Any, NamedTuple
from urllib.parse import urljoin

import requests
import urllib3

from chalicelib.core.http_deadline import DeadlineAdapter, deadline

MAX_REPLY_BYTES = 4 * 1024 * 1024

# Google compresses only for user agents that mention gzip.
_HEADERS = {"User-Agent": "Postbox (gzip)", "Accept-Encoding": "gzip"}
# The adapter alone follows no redirect, which would carry a key to another host.
_adapter = DeadlineAdapter(pool_maxsize=100)
_proxies = cache(requests.utils.get_environ_proxies)


class Reply(NamedTuple):
    status: int  # 0 without a complete answer.
    summary: str  # For messages. It never quotes the request or the body.
    headers: Mapping[str, str] = {}
    body: bytes = b""


TOO_LARGE = Reply(0, "a reply that is too large")


def prepare(
    method: str, url: str, headers: Mapping[str, str] = {}, **parts: Any
) -> requests.PreparedRequest:
    """`parts` are requests' `params`, `data` or `json`."""
    return requests.Request(method, url, {**_HEADERS, **headers}, **parts).prepare()


def send(
    request: requests.PreparedRequest, seconds: float, max_bytes: int = MAX_REPLY_BYTES
) -> Reply:
    """No wait is longer than `seconds`, and none begins after that time."""
    deadline.set(time.monotonic() + seconds)
    body = bytearray()
    proxies = _proxies(urljoin(request.url or "", "/"))
    try:
        with _adapter.send(request, True, seconds, proxies=proxies) as reply:
            while chunk := reply.raw.read1(65_536, decode_content=True):
                body += chunk
                if len(body) > max_bytes:
                    return TOO_LARGE if reply.ok else Reply(0, f"HTTP {reply.status_code}")
    except (requests.RequestException, urllib3.exceptions.HTTPError) as error:
        if time.monotonic() >= deadline.get():
            return Reply(0, "a reply that is too slow")
        return Reply(0, type(error).__name__)  # The library's message quotes the address.
    return Reply(reply.status_code, f"HTTP {reply.status_code}", reply.headers, bytes(body))
