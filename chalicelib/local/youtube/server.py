"""The stand-in as a WSGI application, with the switches that make it misbehave."""

import json
import threading
import time
from collections import Counter, defaultdict, deque
from collections.abc import Callable, Iterable
from typing import Any, Self
from wsgiref.types import StartResponse, WSGIEnvironment

from werkzeug import Request, Response

from chalicelib.core.clock import Clock, system_clock
from chalicelib.local.http_server import listen, serve_in_background, url_of
from chalicelib.local.youtube import atom
from chalicelib.local.youtube.data_api import KEY, DataApi, Query
from chalicelib.local.youtube.errors import ApiError
from chalicelib.local.youtube.hub import Hub
from chalicelib.local.youtube.pictures import plain_png
from chalicelib.local.youtube.resources import PICTURE_WIDTHS
from chalicelib.local.youtube.world import World

THREADS = 48

_API = "/youtube/v3/"

# The name of an API error, a reply, or the seconds to hang before answering as usual.
Fault = str | Response | float


class StandIn:
    def __init__(self, url: str, clock: Clock = system_clock) -> None:
        self.url = url
        self.world = World(clock)
        self.api = DataApi(self.world, f"{url}/")
        self.hub = Hub(clock)
        self.world.announce = self.hub.announce
        self.latency = 0.0  # Seconds.
        self.api_down = False
        self.feeds_down = False
        self.feeds_have_etags = False
        self.requests: Counter[str] = Counter()  # By API method, "feed", "hub" or "picture".
        self.on_answer: Callable[[str, Query, dict[str, Any]], None] = lambda *call: None
        self._faults: defaultdict[str, deque[Fault]] = defaultdict(deque)
        self._lock = threading.Lock()

    @classmethod
    def start(cls, clock: Clock = system_clock, port: int = 0) -> Self:
        """Serve on loopback until the process ends."""
        listener = listen("127.0.0.1", port)
        stand_in = cls(url_of(listener), clock)
        serve_in_background(stand_in, listener, THREADS)
        return stand_in

    @property
    def settings(self) -> dict[str, str]:
        return {
            "youtube_api_url": self.url + _API.rstrip("/"),
            "youtube_feed_url": f"{self.url}/feeds/videos.xml",
            "youtube_hub_url": f"{self.url}/subscribe",
        }

    @property
    def environment(self) -> dict[str, str]:
        """The variables that point Postbox here."""
        addresses = {name.upper(): value for name, value in self.settings.items()}
        return addresses | {"YOUTUBE_API_KEYS": KEY, "THUMBNAIL_HOSTS": "127.0.0.1"}

    def inject(self, target: str, fault: Fault, times: int = 1) -> None:
        """Spoil the next requests to `target`, which is named as in `requests`."""
        self._faults[target].extend([fault] * times)

    def withdraw_faults(self) -> None:
        with self._lock:
            self._faults.clear()

    def __call__(self, environ: WSGIEnvironment, start: StartResponse) -> Iterable[bytes]:
        try:
            reply = self._reply(Request(environ))
        except ApiError as error:
            reply = _json(error.body, error.status)
        return reply(environ, start)

    def _reply(self, request: Request) -> Response:
        target, view = {
            "youtube": (request.path.removeprefix(_API), self._data_api),
            "feeds": ("feed", self._feed),
            "subscribe": ("hub", self._subscribe),
        }.get(request.path.split("/")[1], ("picture", self._picture))
        with self._lock:
            self.requests[target] += 1
            fault = self._faults[target].popleft() if self._faults[target] else 0.0
        if isinstance(fault, str):
            raise ApiError(fault)
        if isinstance(fault, Response):
            return fault
        time.sleep(self.latency + fault)
        return view(request)

    def _data_api(self, request: Request) -> Response:
        if self.api_down:
            raise ApiError("backendError")
        method, query = request.path.removeprefix(_API), request.args.to_dict()
        answer = self.api.answer(method, query, request.headers.get("x-goog-api-key"))
        self.on_answer(method, query, answer)
        return _json(answer)

    def _feed(self, request: Request) -> Response:
        channel = self.world.channels.get(request.args.get("channel_id", ""))
        if channel is None or self.feeds_down:
            return Response("<!DOCTYPE html><title>Not Found</title>", 404, mimetype="text/html")
        reply = Response(atom.feed(channel), mimetype="text/xml")
        if self.feeds_have_etags:
            reply.add_etag()
        return reply.make_conditional(request)

    def _subscribe(self, request: Request) -> Response:
        return Response(status=202 if self.hub.accept(request.form.to_dict()) else 400)

    def _picture(self, request: Request) -> Response:
        owner, _, name = request.path.rpartition("/")
        if width := PICTURE_WIDTHS.get(name.removesuffix(".png")):
            return Response(plain_png(owner, width), mimetype="image/png")
        return Response(status=404)


def _json(body: object, status: int = 200) -> Response:
    return Response(json.dumps(body), status, mimetype="application/json")
