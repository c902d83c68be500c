"""The Data API's error replies, by name."""

from typing import Any

# The status, the reason, the message and the ErrorInfo detail.
ERRORS: dict[str, tuple[int, str, str, dict[str, Any] | None]] = {
    "quotaExceeded": (403, "quotaExceeded", "The quota is used up.", None),
    "dailyLimitExceeded": (403, "dailyLimitExceeded", "The daily limit is reached.", None),
    "perDayMessage": (429, "rateLimitExceeded", "Over the limit 'Queries per day'.", None),
    "perDayUnit": (
        429,
        "rateLimitExceeded",
        "Over a limit.",
        {"reason": "RATE_LIMIT_EXCEEDED", "metadata": {"quota_unit": "1/d/{project}"}},
    ),
    "rateLimitExceeded": (429, "rateLimitExceeded", "Over the limit 'Queries per minute'.", None),
    "backendError": (503, "backendError", "The service is not available.", None),
    "API_KEY_INVALID": (400, "badRequest", "The key is not valid.", {"reason": "API_KEY_INVALID"}),
    "keyInvalid": (400, "keyInvalid", "The key is not valid.", None),
    "accessNotConfigured": (403, "accessNotConfigured", "The API is not enabled.", None),
    "forbidden": (403, "forbidden", "The request is not allowed.", None),
    "badRequest": (400, "badRequest", "The parameters are not valid.", None),
    "playlistNotFound": (404, "playlistNotFound", "There is no such playlist.", None),
    "channelNotFound": (404, "channelNotFound", "There is no such channel.", None),
    "notFound": (404, "notFound", "There is no such method.", None),
}


class ApiError(Exception):
    def __init__(self, name: str) -> None:
        self.status, reason, message, detail = ERRORS[name]
        error = {"code": self.status, "message": message, "errors": [{"reason": reason}]}
        if detail:
            error["details"] = [{"@type": "type.googleapis.com/google.rpc.ErrorInfo"} | detail]
        self.body = {"error": error}
