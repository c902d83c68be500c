"""What follows when a collector loses its last valid token."""

from uuid import UUID

from chalicelib.access import clients
from chalicelib.collectors import suspension
from chalicelib.core.runtime import Runtime
from chalicelib.work.alerts import clear_alert


def retire_if_locked_out(rt: Runtime, client: UUID) -> int:
    """Call it in the transaction that revokes a token. Return how many jobs went back in line."""
    clients.lock(rt, client)
    if clients.is_active(rt, client):  # With its other token it can still answer them.
        return 0
    requeued = suspension.requeue_held_jobs(rt, client)
    clear_alert(rt, suspension.alert_key(client))
    return requeued
