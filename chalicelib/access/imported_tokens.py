"""Stores collector tokens that another installation issued, with their ids and hashes."""

from collections.abc import Iterable, Mapping
from typing import Any, Literal

from chalicelib.core.runtime import Runtime

# "taken" means that another token has its id or its hash.
Fate = Literal["added", "present", "deleted", "taken"]

_SAME = "select id, token from personal_access_tokens where id = %(id)s or token = %(token)s"

_DELETED = "select from deleted_tokens where token = %(token)s"

_CLIENT = """
    insert into collector_clients (id, name, created_at, last_seen_at)
    values (%(client_id)s, %(name)s, coalesce(%(created_at)s, %(now)s), %(last_used_at)s)
    on conflict do nothing
"""

_INSERT = """
    insert into personal_access_tokens (id, name, token, abilities, collector_client_id,
        allowed_ips, expires_at, created_at, created_by, revoked_at, revoked_by)
    values (%(id)s, %(name)s, %(token)s, '{collector}', %(client_id)s,
        %(allowed_ips)s::text[]::inet[], %(expires_at)s, coalesce(%(created_at)s, %(now)s),
        %(user)s, %(revoked_at)s, %(revoked_by)s)
"""

# A later export can only narrow what a token may do.
_NARROW = """
    update personal_access_tokens set expires_at = least(expires_at, %(expires_at)s),
        allowed_ips = coalesce(allowed_ips, %(allowed_ips)s::text[]::inet[]),
        revoked_at = coalesce(revoked_at, %(revoked_at)s),
        revoked_by = coalesce(revoked_by, %(revoked_by)s)
    where id = %(id)s
"""

_ADVANCE_IDS = """
    select setval(ids, greatest(nextval(ids), (select max(id) from personal_access_tokens)))
    from pg_get_serial_sequence('personal_access_tokens', 'id') ids
"""


def store_tokens(rt: Runtime, tokens: Iterable[Mapping[str, Any]], user: int) -> list[Fate]:
    """A token maps the columns of Sanctum's table to values, and has its `client_id`."""
    with rt.db.transaction():
        # No token is issued meanwhile. Requests, which only read this table, go on.
        rt.db.execute("lock table personal_access_tokens in share row exclusive mode")
        fates = [_store(rt, token, user) for token in tokens]
        rt.db.execute(_ADVANCE_IDS)
    return fates


def _store(rt: Runtime, token: Mapping[str, Any], user: int) -> Fate:
    revoked_by = user if token["revoked_at"] else None
    values = {**token, "now": rt.now(), "user": user, "revoked_by": revoked_by}
    if rt.db.execute(_DELETED, values).rowcount:
        return "deleted"
    same = rt.db.execute(_SAME, values).fetchall()
    if not same:
        rt.db.execute(_CLIENT, values)
        rt.db.execute(_INSERT, values)
        return "added"
    if same == [(token["id"], token["token"])]:
        rt.db.execute(_NARROW, values)
        return "present"
    return "taken"
