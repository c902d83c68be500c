"""Conditions that need an admin. Raising or clearing one again is harmless."""

import logging
from typing import Literal

from chalicelib.core.runtime import Runtime

Level = Literal["warning", "critical"]

log = logging.getLogger(__name__)

# Only a start or a rise in level returns a row. A rise takes a new id, so browsers show it as new.
_RAISE = """
    insert into alerts (key, level, message, started_at)
    values (%(key)s, %(level)s, %(message)s, %(now)s)
    on conflict (key) where cleared_at is null
    do update set id = default, level = excluded.level, message = excluded.message
    where excluded.level > alerts.level
    returning id
"""

_REWORD = """
    update alerts set message = %(message)s
    where key = %(key)s and cleared_at is null and level = %(level)s and message <> %(message)s
"""


def raise_alert(rt: Runtime, key: str, level: Level, message: str) -> None:
    """Store that the condition `key` holds, as now worded. A critical one is announced once."""
    values = {"key": key, "level": level, "message": message, "now": rt.now()}
    with rt.db.transaction():
        if rt.db.execute(_RAISE, values).fetchone():
            log.warning("Alert: %s", message, extra={"fields": {"alert": key, "severity": level}})
            if level == "critical":
                _announce(rt, f"ALERT {key}", message)
        else:
            rt.db.execute(_REWORD, values)


def clear_alert(rt: Runtime, key: str) -> None:
    with rt.db.transaction():
        cleared = rt.db.execute(
            "update alerts set cleared_at = %s where key = %s and cleared_at is null"
            " returning level, message",
            [rt.now(), key],
        ).fetchone()
        if cleared and cleared[0] == "critical":
            _announce(rt, f"RECOVERED {key}", f"This has cleared: {cleared[1]}")


def sync_alerts(rt: Runtime, prefix: str, level: Level, messages: dict[str, str]) -> None:
    """Make the open alerts whose key starts with `prefix` exactly these, by the rest of the key."""
    query = "select key from alerts where cleared_at is null and key ^@ %s"
    for (key,) in rt.db.execute(query, [prefix]).fetchall():
        if key.removeprefix(prefix) not in messages:
            clear_alert(rt, key)
    for name, message in messages.items():
        raise_alert(rt, prefix + name, level, message)


def _announce(rt: Runtime, subject: str, body: str) -> None:
    # A row for each channel, so that one that is down does not make the other repeat itself.
    rt.db.execute(
        "insert into alert_notices (channel, subject, body, created_at)"
        " select unnest(array['mail', 'webhook']), %s, %s, %s",
        [subject, body, rt.now()],
    )
