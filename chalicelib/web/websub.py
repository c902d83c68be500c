"""The callback that YouTube's hub calls. Its address and its signature stand in for a token."""

from chalice.app import Response

from chalicelib.platforms.youtube.feeds import pushes
from chalicelib.web.bodies import MAX_BODY_BYTES, too_large
from chalicelib.web.routes import Call, Route

_PLAIN_TEXT = {"Content-Type": "text/plain; charset=utf-8", "X-Content-Type-Options": "nosniff"}


def verify_websub(call: Call, callback: str) -> Response:
    challenge = pushes.verify(call.rt, callback, call.request.query_params or {})
    return Response(challenge, dict(_PLAIN_TEXT))


def receive_push(call: Call, callback: str) -> Response:
    raw = call.request.raw_body
    body = raw.encode() if isinstance(raw, str) else raw
    if len(body) > MAX_BODY_BYTES:
        raise too_large(MAX_BODY_BYTES)
    if pushes.receive(call.rt, callback, call.request.headers.get("x-hub-signature", ""), body):
        from chalicelib.commands.dispatch import send_new

        send_new(call.rt)
    # The same for a forged push, which so learns nothing.
    return Response("", dict(_PLAIN_TEXT), 202)


ROUTES = (
    Route("GET", pushes.CALLBACK_PATH, verify_websub, None, "WebSub's verification of intent"),
    Route("POST", pushes.CALLBACK_PATH, receive_push, None, "A signed WebSub push"),
)
