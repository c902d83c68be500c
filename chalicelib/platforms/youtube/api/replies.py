"""What a reply of the Data API means."""

import json
import re
from typing import Any, Literal, NamedTuple

from chalicelib.core.http import Reply

Verdict = Literal["ok", "exhausted", "bad_key", "retry", "rejected"]

_EMPTY_BUCKET = {"quotaExceeded", "dailyLimitExceeded"}
_RATE_LIMITS = {"rateLimitExceeded", "userRateLimitExceeded"}
_BAD_KEY = re.compile(
    "API_KEY_.*|keyInvalid|keyExpired|accessNotConfigured|ipRefererBlocked"
    "|SERVICE_DISABLED|CONSUMER_SUSPENDED"
)


class Answer(NamedTuple):
    verdict: Verdict
    status: int
    reason: str  # Google's codes only: its messages can quote the key.
    body: dict[str, Any]

    @property
    def items(self) -> list[dict[str, Any]]:
        return _objects(self.body.get("items"))


def _objects(value: Any) -> list[dict[str, Any]]:
    return [part for part in value if isinstance(part, dict)] if isinstance(value, list) else []


def interpret(reply: Reply) -> Answer:
    try:
        body = json.loads(reply.body)
    except (ValueError, RecursionError):
        body = None
    if reply.status == 200:
        if isinstance(body, dict) and isinstance(body.get("items", []), list):
            return Answer("ok", 200, "", body)
        return Answer("retry", 200, "a reply that is not the API's JSON", {})
    error = body.get("error") if isinstance(body, dict) else None
    if not isinstance(error, dict):
        # This came from a proxy or a wrong address, so it must not count against a channel.
        return Answer("retry", reply.status, reply.summary, {})
    causes = _objects(error.get("errors")) + _objects(error.get("details"))
    codes = [str(cause.get("reason")) for cause in causes if "reason" in cause]
    reasons = {code for code in codes if re.fullmatch("[A-Za-z_]{1,38}", code)}
    verdict = _verdict(reply.status, reasons, json.dumps(error))
    return Answer(verdict, reply.status, " ".join([reply.summary, *sorted(reasons)]), {})


def _verdict(status: int, reasons: set[str], error: str) -> Verdict:
    if reasons & _EMPTY_BUCKET:
        return "exhausted"
    if any(map(_BAD_KEY.fullmatch, reasons)):
        return "bad_key"
    if status == 429 or reasons & _RATE_LIMITS:
        return "exhausted" if "per day" in error.lower() or '"1/d/' in error else "retry"
    return "retry" if status >= 500 else "rejected"
