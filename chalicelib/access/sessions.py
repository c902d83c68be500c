"""Signed-in browsers. A session stands for its token, and passes the same guard chain."""

import secrets
from datetime import timedelta

from chalicelib.access.guard import Caller, Credential
from chalicelib.access.tokens import Ability, hash_secret
from chalicelib.access.viewers import Viewer, admit
from chalicelib.core.database import scalar
from chalicelib.core.errors import Refusal
from chalicelib.core.runtime import Runtime

_TOKEN = """
    select t.id::text, t.token from admin_sessions s
    join personal_access_tokens t on t.id = token_id
    where secret_hash = %s and s.expires_at > %s
"""

_TAKE_NOTICE = """
    update admin_sessions s set notice = null from admin_sessions old
    where s.secret_hash = %s and old.secret_hash = s.secret_hash and s.notice is not null
    returning old.notice
"""

_TAKE_ALERTS = """
    with new as (
        select id, level, message from alerts where cleared_at is null
          and id > (select seen_alert_id from admin_sessions where secret_hash = %(hash)s)
    ), seen as (
        update admin_sessions set seen_alert_id = (select max(id) from new)
        where secret_hash = %(hash)s and exists (select from new)
    )
    select level, message, count(*) over () from new order by level desc, id desc limit 3
"""


def start(viewer: Viewer) -> str:
    """Return the new session's secret, for the cookie."""
    rt, secret = viewer.rt, secrets.token_urlsafe(32)
    expires_at = rt.now() + timedelta(hours=rt.settings.admin_session_hours)
    rt.db.execute(
        "insert into admin_sessions (secret_hash, token_id, expires_at, seen_alert_id)"
        " select %s, %s, %s, coalesce(max(id), 0) from alerts",
        [hash_secret(secret), viewer.token_id, expires_at],
    )
    return secret


class Session:
    def __init__(self, rt: Runtime, secret: str) -> None:
        self._rt = rt
        self._hash = hash_secret(secret)
        # Only who knows the cookie can work this out, and it does not give the cookie away.
        self.csrf_token = hash_secret(f"csrf {secret}")

    def admit(self, source_ip: str | None, ability: Ability) -> Viewer:
        token = self._rt.db.execute(_TOKEN, [self._hash, self._rt.now()]).fetchone()
        if token is None:
            raise Refusal(401, "unauthenticated", "Sign in first.")
        return admit(Caller(self._rt, Credential(*token), source_ip, ability))

    def end(self) -> None:
        self._rt.db.execute("delete from admin_sessions where secret_hash = %s", [self._hash])

    def leave_notice(self, notice: str) -> None:
        query = "update admin_sessions set notice = %s where secret_hash = %s"
        self._rt.db.execute(query, [notice, self._hash])

    def take_notice(self) -> str | None:
        notice: str | None = scalar(self._rt.db, _TAKE_NOTICE, [self._hash])
        return notice

    def take_new_alerts(self) -> list[tuple[str, str]]:
        """The level and message of the gravest open alerts that this session has not seen."""
        rows = self._rt.db.execute(_TAKE_ALERTS, {"hash": self._hash}).fetchall()
        toasts = [(level, message) for level, message, _ in rows]
        if rows and (more := rows[0][2] - len(rows)):
            toasts.append(("warning", f"The Alerts page has {more:,} more."))
        return toasts
