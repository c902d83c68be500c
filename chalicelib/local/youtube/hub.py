"""A WebSub hub that verifies each request with its callback and signs what it pushes."""

import hmac
import secrets
import threading
from collections.abc import Mapping
from datetime import datetime, timedelta
from typing import Any, NamedTuple

from chalicelib.core.clock import Clock
from chalicelib.core.http import Reply, prepare, send
from chalicelib.local.youtube import atom
from chalicelib.local.youtube.world import Video

_TOPIC = "https://www.youtube.com/xml/feeds/videos.xml?channel_id="
_DEFAULT_LEASE = 5 * 86_400
_WAIT_SECONDS = 10


class Lease(NamedTuple):
    secret: str
    expires_at: datetime


class Hub:
    def __init__(self, clock: Clock) -> None:
        self.leases: dict[str, dict[str, Lease]] = {}  # By channel id, then by callback.
        self.max_lease_seconds = 10 * 86_400
        self.denies = False
        self._clock = clock
        self._verifications: list[threading.Thread] = []

    def accept(self, form: Mapping[str, str]) -> bool:
        """Verification follows in the background, as it does at Google."""
        valid = (
            form.get("hub.mode") in ("subscribe", "unsubscribe")
            and form.get("hub.topic", "").startswith(_TOPIC)
            and form.get("hub.callback", "").startswith(("http://", "https://"))
            and form.get("hub.lease_seconds", "0").isdecimal()
        )
        if valid:
            verification = threading.Thread(target=self._verify, args=[form], daemon=True)
            verification.start()
            self._verifications.append(verification)
        return valid

    def finish_verifications(self) -> None:
        while self._verifications:
            self._verifications.pop().join()

    def _verify(self, form: Mapping[str, str]) -> None:
        mode, topic, callback = form["hub.mode"], form["hub.topic"], form["hub.callback"]
        if self.denies:
            _call("GET", callback, params={"hub.mode": "denied", "hub.topic": topic})
            return
        seconds = min(int(form.get("hub.lease_seconds", _DEFAULT_LEASE)), self.max_lease_seconds)
        challenge = secrets.token_hex(8)
        query = {"hub.mode": mode, "hub.topic": topic, "hub.challenge": challenge}
        reply = _call("GET", callback, params=query | {"hub.lease_seconds": seconds})
        if reply.status // 100 != 2 or reply.body != challenge.encode():
            return
        leases = self.leases.setdefault(topic.removeprefix(_TOPIC), {})
        if mode == "subscribe":
            expires_at = self._clock() + timedelta(seconds=seconds)
            leases[callback] = Lease(form.get("hub.secret", ""), expires_at)
        else:
            leases.pop(callback, None)

    def announce(self, video: Video, deleted: bool = False) -> None:
        self.push(video.channel_id, atom.push(video, deleted))

    def push(self, channel_id: str, body: bytes) -> list[int]:
        """Send a body to the channel's subscribers and return their statuses."""
        statuses = []
        for callback, lease in list(self.leases.get(channel_id, {}).items()):
            if lease.expires_at > self._clock():
                signature = hmac.new(lease.secret.encode(), body, "sha1").hexdigest()
                headers = {"X-Hub-Signature": f"sha1={signature}"}
                headers["Content-Type"] = "application/atom+xml"
                statuses.append(_call("POST", callback, headers, data=body).status)
        return statuses


def _call(method: str, url: str, headers: Mapping[str, str] = {}, **parts: Any) -> Reply:
    return send(prepare(method, url, headers, **parts), _WAIT_SECONDS)
