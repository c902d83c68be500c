"""HTTP to YouTube: kept-alive, bounded in time and size, and several requests at once."""

import time
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from typing import Any, NamedTuple, TypeVar

import requests
import urllib3

from chalicelib.core.runtime import Runtime

MAX_REPLY_BYTES = 4 * 1024 * 1024

# Google compresses only for user agents that mention gzip.
_HEADERS = {"User-Agent": "Postbox (gzip)", "Accept-Encoding": "gzip"}

# The adapter alone follows no redirect, which would carry the key to another host.
_adapter = requests.adapters.HTTPAdapter(pool_maxsize=100)
_proxies = cache(requests.utils.get_environ_proxies)

_T = TypeVar("_T")
_R = TypeVar("_R")


class Reply(NamedTuple):
    status: int  # 0 without a complete answer.
    summary: str  # For messages. It never quotes the request or the body.
    headers: Mapping[str, str] = {}
    body: bytes = b""


def send(method: str, url: str, seconds: float, headers: Mapping[str, str], **parts: Any) -> Reply:
    """`parts` are requests' `params` or `data`."""
    deadline = time.monotonic() + seconds
    request = requests.Request(method, url, {**_HEADERS, **headers}, **parts).prepare()
    body = bytearray()
    try:
        with _adapter.send(request, True, seconds, proxies=_proxies(url)) as reply:
            while chunk := reply.raw.read1(65_536, decode_content=True):
                body += chunk
                if len(body) > MAX_REPLY_BYTES or time.monotonic() > deadline:
                    return Reply(0, "a reply that is too large or too slow")
    except (requests.RequestException, urllib3.exceptions.HTTPError) as error:
        return Reply(0, type(error).__name__)
    return Reply(reply.status_code, f"HTTP {reply.status_code}", reply.headers, bytes(body))


def in_parallel(rt: Runtime, work: Callable[[_T], _R], items: Sequence[_T]) -> list[_R]:
    """`work` must not use the database: each thread would open a connection."""
    if len(items) < 2:
        return [work(item) for item in items]
    with ThreadPoolExecutor(rt.settings.youtube_http_concurrency) as threads:
        return list(threads.map(work, items))
