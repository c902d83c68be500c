"""What the browser talks to: a stand-in for Instagram, and a faulty road to the real Postbox."""

import json
import ssl
import threading
import time
from contextlib import contextmanager
from http.client import HTTPConnection
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import NamedTuple
from urllib.parse import urlsplit

from tests.platforms.instagram.extension.pages import Reply

INSTAGRAM_HOST = "www.instagram.com"
COOKIE = "the-viewers-session"


class _Server(ThreadingHTTPServer):
    def handle_error(self, request, client_address):
        """Browsers hang up on purpose."""

    @contextmanager
    def running(self):
        self.ending = threading.Event()
        with self:
            threading.Thread(target=self.serve_forever, args=[0.01], daemon=True).start()
            yield self
            self.ending.set()
            self.shutdown()


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.handle(self, self.rfile.read(int(self.headers.get("Content-Length", 0))))

    do_POST = do_OPTIONS = do_GET

    def answer(self, status, headers, body):
        self.send_response_only(status)
        for name, value in headers.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *arguments):
        pass


class Instagram(_Server):
    """Answers each path from `replies`, and keeps the paths that the browser navigated to."""

    def __init__(self):
        import trustme  # `make test` does not install it.

        super().__init__(("127.0.0.1", 0), _Handler)
        tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        trustme.CA().issue_cert(INSTAGRAM_HOST).configure_cert(tls)
        self.socket = tls.wrap_socket(self.socket, server_side=True, do_handshake_on_connect=False)
        self.replies, self.opened, self.fetched = {}, [], []

    def handle(self, request, body):
        path = urlsplit(request.path).path
        reply = self.replies.get(path, Reply(status=404))
        if path != "/favicon.ico":
            navigated = request.headers["Sec-Fetch-Mode"] == "navigate"
            (self.opened if navigated else self.fetched).append(path)
        headers = {"Content-Type": "text/html", "Set-Cookie": f"sessionid={COOKIE}; Path=/"}
        headers |= {"Cache-Control": "no-store"}
        if reply.location:
            headers["Location"] = reply.location
        request.answer(reply.status, headers, reply.body.encode())
        if reply.endless:
            self.ending.wait()


class Call(NamedTuple):
    action: str  # The end of the path: lease, complete, fail or stats.
    at: float
    sent: str  # The headers and the body.
    status: int | None


class Road(_Server):
    """Leads to Postbox under a path prefix. `faults` maps an action to what befalls its calls."""

    PREFIX = "/tools/postbox"
    DOWN = "down"
    REPLY_LOST = "reply lost"
    BUSY = "busy"
    BUSY_SECONDS = 3

    def __init__(self, postbox_url):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}{self.PREFIX}"
        self.postbox = urlsplit(postbox_url).netloc
        self.faults, self.calls = {}, []

    def calls_to(self, action):
        return [call for call in self.calls if call.action == action]

    def handle(self, request, body):
        action, began = request.path.rpartition("/")[2], time.time()
        is_preflight = request.command == "OPTIONS"
        fault = None if is_preflight else self.faults.get(action)
        if not request.path.startswith(f"{self.PREFIX}/"):
            reply = (404, {}, b"")
        elif fault == self.DOWN:
            reply = None
        elif fault == self.BUSY:
            reply = self._busy()
        else:
            reply = self._forward(request, body)
        if not is_preflight:
            sent = f"{request.headers}{body.decode()}"
            self.calls.append(Call(action, began, sent, reply and reply[0]))
        if reply and fault != self.REPLY_LOST:
            request.answer(*reply)

    def _busy(self):
        headers = {
            "Retry-After": self.BUSY_SECONDS,
            "Access-Control-Allow-Origin": "*",
            "Access-Control-Expose-Headers": "Retry-After",
        }
        error = {"message": "The database is unavailable.", "code": "database_unavailable"}
        return 503, headers, json.dumps(error).encode()

    def _forward(self, request, body):
        connection = HTTPConnection(self.postbox)
        path = request.path.removeprefix(self.PREFIX)
        connection.request(request.command, path, body, dict(request.headers))
        with connection.getresponse() as reply:
            return reply.status, dict(reply.headers) | {"Connection": "close"}, reply.read()
