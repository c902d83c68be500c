"""Stands where API Gateway does: turns HTTP requests into Lambda events for the same app."""

import base64
import uuid
from collections.abc import Iterable
from http import HTTPStatus
from pathlib import Path
from typing import Any
from urllib.parse import parse_qs
from wsgiref.types import StartResponse, WSGIEnvironment

from chalice.app import Chalice, CORSConfig
from chalice.local import MatchResult, RouteMatcher
from werkzeug.wsgi import wrap_file

from chalicelib.core.errors import Refusal
from chalicelib.web.bodies import too_large
from chalicelib.web.errors import error_reply

MAX_REQUEST_BYTES = 6 * 1024 * 1024  # What Lambda takes.


class Gateway:
    """A WSGI application."""

    def __init__(self, app: Chalice) -> None:
        self._app = app
        self._routes = RouteMatcher(list(app.routes))
        # It tries the routes in turn, and collectors make nearly all requests.
        self._routes.route_urls.sort(key=lambda route: not route.startswith("/api/collector"))

    def __call__(self, environ: WSGIEnvironment, start: StartResponse) -> Iterable[bytes]:
        try:
            reply = self._reply(environ)
        except Refusal as refusal:
            reply = error_reply(refusal).to_dict()
            reply["headers"]["Access-Control-Allow-Origin"] = "*"
        body = reply["body"]
        body = base64.b64decode(body) if reply.get("isBase64Encoded") else body.encode()
        content: Iterable[bytes] = [body]
        size = len(body)
        if stored := reply["headers"].pop("X-Sendfile", None):  # On AWS, S3 serves such a file.
            size = Path(stored).stat().st_size
            content = wrap_file(environ, Path(stored).open("rb"))  # noqa: SIM115
        headers = [*reply["headers"].items(), ("Content-Length", str(size))]
        for name, values in reply.get("multiValueHeaders", {}).items():
            headers += [(name, value) for value in values]
        status = HTTPStatus(reply["statusCode"])
        start(f"{status.value} {status.phrase}", headers)
        return [] if environ["REQUEST_METHOD"] == "HEAD" else content

    def _match(self, path: str) -> MatchResult | None:
        try:
            return self._routes.match_route("/" + path.lstrip("/"))
        except ValueError:
            return None

    def _reply(self, environ: WSGIEnvironment) -> dict[str, Any]:
        # The raw path: like API Gateway, this matches and passes on segments without decoding.
        path = environ["REQUEST_URI"].partition("?")[0]
        method, match = environ["REQUEST_METHOD"], self._match(path)
        is_served = match and method in self._app.routes[match.route]
        if not is_served and method == "GET" and path.startswith("/admin/"):
            path = "/admin/unknown"  # A person gets a page, where a program gets JSON.
            match = self._match(path)
        if match is None:
            raise Refusal(404, "not_found", "There is no such endpoint.")
        entries = self._app.routes[match.route]
        if method not in entries:
            return _other_method(method, entries)
        if int(environ.get("CONTENT_LENGTH") or 0) > MAX_REQUEST_BYTES:
            raise too_large(MAX_REQUEST_BYTES)
        headers = {
            name.removeprefix("HTTP_").replace("_", "-").lower(): value
            for name, value in environ.items()
            if name.startswith(("HTTP_", "CONTENT_"))
        }
        headers["x-forwarded-proto"] = environ["wsgi.url_scheme"]
        query = parse_qs(environ["QUERY_STRING"], keep_blank_values=True)
        event = {
            "path": path,
            "headers": headers,
            "pathParameters": match.captured,
            "multiValueQueryStringParameters": query or None,
            "stageVariables": None,
            "body": base64.b64encode(environ["wsgi.input"].read()).decode(),
            "isBase64Encoded": True,
            "requestContext": {
                "httpMethod": method,
                "resourcePath": match.route,
                "path": path,
                "requestId": str(uuid.uuid4()),
                "identity": {"sourceIp": environ["REMOTE_ADDR"]},
            },
        }
        return self._app(event, None)


def _other_method(method: str, entries: dict[str, Any]) -> dict[str, Any]:
    cors, allowed = next(iter(entries.values())).cors, ", ".join(entries)
    if method == "OPTIONS" and isinstance(cors, CORSConfig):
        headers = cors.get_access_control_headers() | {"Access-Control-Allow-Methods": allowed}
        return {"statusCode": 200, "headers": headers, "body": ""}
    reply = error_reply(Refusal(405, "method_not_allowed", f"This endpoint takes {allowed}."))
    reply.headers["Allow"] = allowed
    return reply.to_dict()
