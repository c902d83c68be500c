"""Business Discovery as a WSGI application, with the switches that make it misbehave."""

import json
import threading
from collections import deque
from collections.abc import Iterable
from datetime import datetime, timedelta
from typing import Any, Self
from wsgiref.types import StartResponse, WSGIEnvironment

from werkzeug import Request, Response

from chalicelib.core.clock import Clock, system_clock
from chalicelib.local.http_server import listen, serve_in_background, url_of
from chalicelib.local.instagram import accounts, fields
from chalicelib.local.instagram.fields import Field

TOKEN = "stand-in-token"
USER_ID = "17841400000000001"
USERNAME = "own_account.synthetic"

_VERSION = "v25.0"
_DEFAULT_POSTS = 25
# Handles that begin like this are no professional accounts.
_UNSEEN = ("private", "personal", "gone")
_USER_FIELDS = {
    "id", "ig_id", "username", "name", "biography", "website", "profile_picture_url",
    "followers_count", "follows_count", "media_count", "media",
}  # fmt: skip
_MEDIA_FIELDS = {
    "id", "timestamp", "permalink", "media_type", "media_product_type", "caption",
    "like_count", "comments_count", "view_count",
}  # fmt: skip


class GraphError(Exception):
    def __init__(
        self, code: int, message: str = "", subcode: int | None = None, status: int = 400
    ) -> None:
        error = {"message": message, "type": "OAuthException", "code": code, "fbtrace_id": "A0"}
        self.body = {"error": error | ({"error_subcode": subcode} if subcode else {})}
        self.status = status


class StandIn:
    def __init__(self, url: str, clock: Clock = system_clock) -> None:
        self.url = url
        self.token = TOKEN
        self.has_permissions = True
        self.hourly_limit = 200
        self.sends_usage = True
        self.refused_fields: set[str] = set()
        self.accounts: dict[str, dict[str, Any] | None] = {}  # These overrule the made-up ones.
        self.faults: deque[GraphError | Response] = deque()  # Answers to the next calls.
        self.calls: list[tuple[datetime, str]] = []  # With their `fields`.
        self._clock = clock
        self._lock = threading.Lock()

    @classmethod
    def start(cls, clock: Clock = system_clock, port: int = 0) -> Self:
        """Serve on loopback until the process ends."""
        listener = listen("127.0.0.1", port)
        stand_in = cls(url_of(listener), clock)
        serve_in_background(stand_in, listener, threads=4)
        return stand_in

    @property
    def environment(self) -> dict[str, str]:
        """The variables that point Postbox here."""
        return {
            "INSTAGRAM_API_URL": f"{self.url}/{_VERSION}",
            "INSTAGRAM_ACCESS_TOKEN": TOKEN,
            "INSTAGRAM_USER_ID": USER_ID,
        }

    def __call__(self, environ: WSGIEnvironment, start: StartResponse) -> Iterable[bytes]:
        request, now = Request(environ), self._clock()
        with self._lock:
            # A call counts even if it is refused, which is how calls prolong a throttle.
            self.calls.append((now, request.args.get("fields", "")))
            recent = sum(time > now - timedelta(hours=1) for time, _ in self.calls)
            fault = self.faults.popleft() if self.faults else None
        if isinstance(fault, Response):
            return fault(environ, start)
        try:
            if fault:
                raise fault
            if recent > self.hourly_limit:
                raise GraphError(4, "(#4) Application request limit reached", status=403)
            reply = _json(self._answer(request), 200)
        except GraphError as error:
            reply = _json(error.body, error.status)
        if self.sends_usage:
            percent = 100 * recent // self.hourly_limit
            usage = {"call_count": percent, "total_cputime": 0, "total_time": percent // 4}
            reply.headers["X-App-Usage"] = json.dumps(usage)
        return reply(environ, start)

    def _answer(self, request: Request) -> dict[str, Any]:
        if request.headers.get("Authorization") != f"Bearer {self.token}":
            raise GraphError(190, "Error validating access token: Session has expired", 463)
        if request.path != f"/{_VERSION}/{USER_ID}":
            raise GraphError(100, "Unsupported get request.", 33)
        try:
            wanted = fields.parse(request.args.get("fields", "id"))
        except ValueError:
            raise GraphError(2500, "Syntax error in the field list") from None
        discovery = wanted.pop("business_discovery", None)
        own = self._user(accounts.invent(USERNAME, self._clock()) | {"id": USER_ID}, wanted)
        return own | {"business_discovery": self._discover(discovery)} if discovery else own

    def _discover(self, discovery: Field) -> dict[str, Any]:
        if not self.has_permissions:
            raise GraphError(10, "(#10) Application does not have permission for this action")
        handle = discovery.modifiers.get("username", "").lower()
        if not handle:
            raise GraphError(100, "(#100) The parameter username is required.")
        invented = None if handle.startswith(_UNSEEN) else accounts.invent(handle, self._clock())
        account = self.accounts.get(handle, invented)
        if account is None:
            raise GraphError(110, "Invalid user id", 2207013)
        return self._user(account, discovery.inner)

    def _user(self, account: dict[str, Any], wanted: dict[str, Field]) -> dict[str, Any]:
        self._require_known(wanted, _USER_FIELDS)
        user = _pick(account, wanted.keys() - {"media"})
        if media := wanted.get("media"):
            self._require_known(media.inner, _MEDIA_FIELDS)
            limit = int(media.modifiers.get("limit", _DEFAULT_POSTS))
            if posts := [_pick(post, media.inner) for post in account.get("media", [])[:limit]]:
                user["media"] = {"data": posts, "paging": {"cursors": {"after": "QVFI"}}}
        return user

    def _require_known(self, wanted: Iterable[str], known: set[str]) -> None:
        for name in wanted:
            if name not in known or name in self.refused_fields:
                raise GraphError(100, f"(#100) Tried accessing nonexisting field ({name})")


def _pick(node: dict[str, Any], names: Iterable[str]) -> dict[str, Any]:
    """The id always comes along, and a field without a value is left out."""
    return {name: node[name] for name in (*names, "id") if node.get(name) is not None}


def _json(body: object, status: int) -> Response:
    return Response(json.dumps(body), status, mimetype="application/json")
