"""Deleting a revoked token, and the client that is left without any."""

from chalicelib.collectors.suspension import alert_key
from chalicelib.core.database import lock_until_commit
from chalicelib.core.errors import PostboxError
from chalicelib.core.runtime import Runtime
from chalicelib.work.alerts import clear_alert

_DELETE = """
    with deleted as (
        delete from personal_access_tokens where id = %s and revoked_at is not null
        returning token, collector_client_id
    ), remembered as (insert into deleted_tokens select token from deleted on conflict do nothing)
    select collector_client_id from deleted
"""

_DELETE_ORPHAN = """
    delete from collector_clients c where id = %s
      and not exists (select from personal_access_tokens where collector_client_id = c.id)
"""


def delete_token(rt: Runtime, token_id: int) -> bool:
    """Return whether its client went with it."""
    with rt.db.transaction():
        # No token is issued for the client meanwhile.
        lock_until_commit(rt.db, "clients")
        deleted = rt.db.execute(_DELETE, [token_id]).fetchone()
        if deleted is None:
            raise PostboxError("Only a revoked token can be deleted. Revoke it first.")
        orphaned = rt.db.execute(_DELETE_ORPHAN, deleted).rowcount == 1
        if orphaned:
            clear_alert(rt, alert_key(deleted[0]))
    return orphaned
