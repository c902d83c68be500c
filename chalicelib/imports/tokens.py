"""Stores Sanctum's tokens as collector tokens."""

from dataclasses import dataclass, field

from chalicelib.access.tokens import COMMAND_LINE_USER
from chalicelib.core.runtime import Runtime
from chalicelib.imports.sanctum import SanctumToken
from chalicelib.imports.tables import BadRow

_SAME = "select id, token from personal_access_tokens where id = %(id)s or token = %(token)s"

_DELETED = "select from deleted_tokens where token = %(token)s"

_CLIENT = """
    insert into collector_clients (id, name, created_at, last_seen_at)
    values (%(client_id)s, %(name)s, coalesce(%(created_at)s, %(now)s), %(last_used_at)s)
    on conflict do nothing
"""

_REVOKED_BY = "case when %(revoked_at)s::timestamptz is not null then %(user)s end"

_INSERT = f"""
    insert into personal_access_tokens (id, name, token, abilities, collector_client_id,
        allowed_ips, expires_at, created_at, created_by, revoked_at, revoked_by)
    values (%(id)s, %(name)s, %(token)s, '{{collector}}', %(client_id)s,
        %(allowed_ips)s::text[]::inet[], %(expires_at)s, coalesce(%(created_at)s, %(now)s),
        %(user)s, %(revoked_at)s, {_REVOKED_BY})
"""

# A later export can only narrow what a token may do.
_NARROW = f"""
    update personal_access_tokens set expires_at = least(expires_at, %(expires_at)s),
        allowed_ips = coalesce(allowed_ips, %(allowed_ips)s::text[]::inet[]),
        revoked_at = coalesce(revoked_at, %(revoked_at)s),
        revoked_by = coalesce(revoked_by, {_REVOKED_BY})
    where id = %(id)s
"""

_ADVANCE_IDS = """
    select setval(ids, greatest(nextval(ids), (select max(id) from personal_access_tokens)))
    from pg_get_serial_sequence('personal_access_tokens', 'id') ids
"""


@dataclass
class TokenOutcome:
    added: list[SanctumToken] = field(default_factory=list)
    present: int = 0
    bad_rows: list[BadRow] = field(default_factory=list)


def import_tokens(
    rt: Runtime, tokens: list[SanctumToken], created_by: int = COMMAND_LINE_USER
) -> TokenOutcome:
    outcome = TokenOutcome()
    with rt.db.transaction():
        # No token is issued meanwhile. Requests, which only read this table, go on.
        rt.db.execute("lock table personal_access_tokens in share row exclusive mode")
        for token in tokens:
            values = vars(token) | {"now": rt.now(), "user": created_by}
            same = rt.db.execute(_SAME, values).fetchall()
            if rt.db.execute(_DELETED, values).rowcount:
                reason = "this token was revoked and deleted here"
                outcome.bad_rows.append(BadRow(token.line, f"token {token.id}", reason))
            elif not same:
                rt.db.execute(_CLIENT, values)
                rt.db.execute(_INSERT, values)
                outcome.added.append(token)
            elif same == [(token.id, token.token)]:
                rt.db.execute(_NARROW, values)
                outcome.present += 1
            else:
                reason = "another token already has this id or this hash"
                outcome.bad_rows.append(BadRow(token.line, f"token {token.id}", reason))
        rt.db.execute(_ADVANCE_IDS)
    return outcome
