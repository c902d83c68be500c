"""Deleting a revoked token, and the client that is left without any."""

from chalicelib.access import tokens
from chalicelib.collectors.suspension import alert_key
from chalicelib.core.runtime import Runtime
from chalicelib.work.alerts import clear_alert


def delete_token(rt: Runtime, token_id: int) -> bool:
    """Return whether its client went with it."""
    with rt.db.transaction():
        if client := tokens.delete(rt, token_id):
            clear_alert(rt, alert_key(client))
    return client is not None
