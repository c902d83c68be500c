"""What a reply of Meta's API means. Its messages are translated, so this goes by the codes."""

import json
import re
from collections.abc import Mapping
from typing import Any, Literal, NamedTuple

from pydantic import ValidationError

from chalicelib.core.fields import Model
from chalicelib.core.http import Reply

Verdict = Literal[
    "ok",
    "unseen",  # Personal, private, age-gated or absent. Meta does not say which.
    "throttled",
    "bad_token",
    "no_permission",
    "bad_request",  # A refused field, or an id that is no Instagram account.
    "too_much",
    "passing",
    "unknown",
]

_VERDICTS: dict[int, Verdict] = {
    1: "too_much",
    2: "passing",
    100: "bad_request",
    110: "unseen",
    **dict.fromkeys((4, 17, 32, 341, 368, 613, 80002), "throttled"),
    **dict.fromkeys((102, 190), "bad_token"),
    **dict.fromkeys((3, 10, *range(200, 300)), "no_permission"),
}
_USER_NOT_SHOWN = 2207013


class _Error(Model):
    code: int
    error_subcode: int | None = None
    message: str = ""


class _Body(Model, extra="allow"):
    error: _Error | None = None


class _Usage(Model):
    call_count: float = 0
    total_cputime: float = 0
    total_time: float = 0


class Answer(NamedTuple):
    verdict: Verdict
    summary: str  # For messages. It quotes nothing, since Meta's own text can hold the token.
    data: Mapping[str, Any] = {}
    named_fields: frozenset[str] = frozenset()  # The names in brackets in an error's message.


def interpret(reply: Reply) -> Answer:
    try:
        # pydantic's own parser would refuse the whole reply for half an emoji in one caption.
        body = _Body.model_validate(json.loads(reply.body))
    except (ValueError, RecursionError):
        body = None
    if body is not None and body.error is not None:
        return _from_error(body.error, reply.status)
    if body is not None and reply.status == 200:
        return Answer("ok", reply.summary, body.model_extra or {})
    if reply.status == 200:
        return Answer("unknown", "a reply that is no JSON object")
    return Answer(_from_status(reply.status), reply.summary)


def _from_error(error: _Error, status: int) -> Answer:
    verdict = _VERDICTS.get(error.code) or _from_status(status)
    if error.error_subcode == _USER_NOT_SHOWN:
        verdict = "unseen"
    subcode = f", subcode {error.error_subcode}" if error.error_subcode else ""
    names = frozenset(re.findall(r"\((\w+)\)", error.message))
    return Answer(verdict, f"error {error.code}{subcode}", named_fields=names)


def _from_status(status: int) -> Verdict:
    if status == 429:
        return "throttled"
    return "passing" if status == 0 or status >= 500 else "unknown"


def usage_percent(reply: Reply) -> float:
    """The fullest of the app's three limits, or 0 if Meta does not say."""
    try:
        usage = _Usage.model_validate_json(reply.headers.get("X-App-Usage", "{}"))
    except ValidationError:
        return 0
    return max(usage.call_count, usage.total_cputime, usage.total_time)
