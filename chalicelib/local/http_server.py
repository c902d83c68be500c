"""Serves a WSGI application from threads of this process."""

import errno
import logging
import socket
import threading
from wsgiref.types import WSGIApplication

from waitress.server import create_server

from chalicelib.core.errors import PostboxError

_MAX_BUFFERED_BYTES = 64 * 1024 * 1024  # Past this, waitress itself answers 413.


def listen(host: str, port: int) -> socket.socket:
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        return socket.create_server((host, port), family=family, dualstack_ipv6=host == "::")
    except OSError as error:
        if error.errno == errno.EADDRINUSE:
            advice = "Stop the program that has it, or choose another with --port"
            raise PostboxError(f"Port {port} is already in use. {advice}.") from None
        raise PostboxError(f"Cannot listen on {host} port {port}: {error.strerror}") from None


def url_of(listener: socket.socket) -> str:
    host, port = listener.getsockname()[:2]
    return f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"


def serve_in_background(
    application: WSGIApplication, listener: socket.socket, threads: int
) -> None:
    """Serve until the process ends."""
    logging.getLogger("waitress.queue").setLevel(logging.ERROR)  # Waiting in line is normal.
    server = create_server(
        application,
        sockets=[listener],
        threads=threads,
        ident="Postbox",
        connection_limit=500,
        asyncore_use_poll=True,
        max_request_body_size=_MAX_BUFFERED_BYTES,
    )
    threading.Thread(target=server.run, daemon=True).start()
