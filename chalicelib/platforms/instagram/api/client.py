"""Calls Meta's API. Every call, a repeated one too, is entered in the ledger before it is made."""

import hashlib
import re

from chalicelib.core import http
from chalicelib.core.runtime import Runtime
from chalicelib.platforms.instagram.api import allowance, replies
from chalicelib.platforms.instagram.api.replies import Answer

_TOKEN = re.compile(r"[!-~]+")
_NEARLY_FULL_PERCENT = 90
_ROUNDING_PERCENT = 2


def why_off(rt: Runtime) -> str | None:
    """None if this process has the reader's settings."""
    values = {
        "INSTAGRAM_ACCESS_TOKEN": rt.secrets.instagram_access_token,
        "INSTAGRAM_USER_ID": rt.settings.instagram_user_id,
    }
    missing = " and ".join(name for name, value in values.items() if not value)
    return f"Meta's API is off. Set {missing} to turn it on." if missing else None


class Api:
    def __init__(self, rt: Runtime) -> None:
        self.rt = rt
        self._token = (rt.secrets.instagram_access_token or "").strip()
        self._url = f"{rt.settings.instagram_api_url.rstrip('/')}/{rt.settings.instagram_user_id}"
        self.calls = 0
        # Meta's figure, once it says that the app is nearly at its limit.
        self.high_usage: float | None = None

    @property
    def credentials(self) -> str:
        """A digest that changes with the token, the account or the address."""
        return hashlib.sha256(f"{self._url} {self._token}".encode()).hexdigest()[:16]

    def get(self, fields: str) -> Answer:
        """Read fields of the operator's own account, through which all others are discovered."""
        if not _TOKEN.fullmatch(self._token):  # requests would quote it in its error.
            return Answer("bad_token", "it holds a space or a character that no token has")
        own = allowance.spend(self.rt)
        self.calls += 1
        headers = {"Authorization": f"Bearer {self._token}"}
        request = http.prepare("GET", self._url, headers, params={"fields": fields})
        reply = http.send(request, self.rt.settings.instagram_timeout_seconds)
        self._note_usage(replies.usage_percent(reply), 100 * own.used / own.limit)
        return replies.interpret(reply)

    def _note_usage(self, percent: float, own_percent: float) -> None:
        # While Meta's count agrees with the ledger, the ledger stops the reader in time.
        ahead_of_ledger = percent > own_percent + _ROUNDING_PERCENT
        if percent >= 100 or (percent >= _NEARLY_FULL_PERCENT and ahead_of_ledger):
            self.high_usage = percent
