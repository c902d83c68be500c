"""API keys, each with its Google project and the pools that it serves."""

import hashlib
import re
from dataclasses import dataclass, field
from datetime import timedelta
from typing import Literal, get_args

from chalicelib.core.errors import UsageError
from chalicelib.core.runtime import Runtime
from chalicelib.work.alerts import clear_alert, raise_alert
from chalicelib.work.run import Run

Pool = Literal["default", "research"]

NO_KEY = "YouTube is off: YOUTUBE_API_KEYS is not set."

# A project's name is printed, so it must not be a second key; these start with AIza. And
# KEY:research would open a second ledger for a project that has one quota.
_ENTRY = re.compile(
    r"([\w.~-]+)(?::(?!AIza|research$)([\w.-]+)(?::(default|research))?)?", re.ASCII
)


@dataclass(frozen=True)
class Key:
    secret: str = field(repr=False)
    project: str
    pools: tuple[str, ...]

    @property
    def fingerprint(self) -> str:
        return hashlib.sha256(self.secret.encode()).hexdigest()[:8]


def configured_keys(rt: Runtime) -> list[Key]:
    """Keys that name no project count as one, so that they cannot overspend it together."""
    keys = []
    for place, entry in enumerate(rt.secrets.youtube_api_keys, 1):
        if not (parts := _ENTRY.fullmatch(entry)):
            raise UsageError(
                f"Entry {place} of YOUTUBE_API_KEYS is not KEY, KEY:PROJECT or KEY:PROJECT:POOL,"
                " where POOL is default or research. Separate keys with commas."
            )
        secret, project, pool = parts.groups()
        keys.append(Key(secret, project or "default", (pool,) if pool else get_args(Pool)))
    return keys


def youtube_is_off(run: Run) -> bool:
    """Say so if there is no key. A command then ends without failing."""
    if configured_keys(run.rt):
        return False
    run.console.result(NO_KEY)
    return True


def usable_keys(rt: Runtime, keys: list[Key], pool: Pool) -> list[Key]:
    """A disabled key is tried again after a while: its owner may have enabled the API since."""
    since = rt.now() - timedelta(minutes=rt.settings.youtube_key_retry_minutes)
    query = "select fingerprint from youtube_disabled_keys where disabled_at > %s"
    disabled = {fingerprint for (fingerprint,) in rt.db.execute(query, [since])}
    return [key for key in keys if pool in key.pools and key.fingerprint not in disabled]


def disable_key(rt: Runtime, key: Key, reason: str) -> None:
    with rt.db.transaction():
        rt.db.execute(
            "insert into youtube_disabled_keys values (%s, %s, %s) on conflict (fingerprint)"
            " do update set reason = excluded.reason, disabled_at = excluded.disabled_at",
            [key.fingerprint, reason, rt.now()],
        )
        message = (
            f"Google refuses the YouTube key {key.fingerprint} of project {key.project} ({reason})."
            " `postbox youtube:quota` shows which key that is."
        )
        raise_alert(rt, f"youtube-key:{key.fingerprint}", "critical", message)


def note_working(rt: Runtime, key: Key, keys: list[Key]) -> None:
    """End the alerts about this key and about keys that have since been replaced."""
    others = [other.fingerprint for other in keys if other.secret != key.secret]
    with rt.db.transaction():
        query = (
            "delete from youtube_disabled_keys where fingerprint <> all(%s) returning fingerprint"
        )
        for (fingerprint,) in rt.db.execute(query, [others]).fetchall():
            clear_alert(rt, f"youtube-key:{fingerprint}")
