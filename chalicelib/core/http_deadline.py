"""One deadline for a whole reply. A socket's own time-out starts anew with each byte."""

import http.client
import io
import socket
import time
from contextvars import ContextVar
from functools import cache
from typing import Any

from requests.adapters import HTTPAdapter

deadline: ContextVar[float] = ContextVar("deadline")  # On time.monotonic().


class _Reader(io.RawIOBase):
    def __init__(self, source: socket.socket) -> None:
        self._socket, self._file = source, source.makefile("rb", buffering=0)

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int | None:
        if (left := deadline.get() - time.monotonic()) <= 0:
            raise TimeoutError
        self._socket.settimeout(left)
        return self._file.readinto(buffer)

    def close(self) -> None:
        self._file.close()
        super().close()


class _Response(http.client.HTTPResponse):
    """The status line, the headers and the body are all read through `fp`."""

    def __init__(self, source: socket.socket, *arguments: Any, **options: Any) -> None:
        super().__init__(source, *arguments, **options)
        self.fp.close()
        self.fp = io.BufferedReader(_Reader(source))


@cache
def _with_deadline(connection: type) -> type:
    return type(connection.__name__, (connection,), {"response_class": _Response})


class DeadlineAdapter(HTTPAdapter):
    """Set `deadline` before each request."""

    def get_connection_with_tls_context(self, *arguments: Any, **options: Any) -> Any:
        pool: Any = super().get_connection_with_tls_context(*arguments, **options)
        pool.ConnectionCls = _with_deadline(type(pool).ConnectionCls)
        return pool
