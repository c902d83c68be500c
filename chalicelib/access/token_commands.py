from collections.abc import Sequence
from datetime import UTC, date, datetime, time

from chalicelib.access import tokens
from chalicelib.core.errors import PostboxError
from chalicelib.core.rows import write_query
from chalicelib.core.run import Run

_LIST = """
    select t.id, t.name, array_to_string(t.abilities, ' ') as abilities,
        case when t.revoked_at is not null then 'revoked'
             when t.expires_at <= %(now)s then 'expired' else 'active' end as state,
        t.expires_at, array_to_string(t.allowed_ips, ' ') as allowed_ips,
        (select coalesce(sum(request_count), 0)::bigint from api_token_usage_logs
         where token_id = t.id and hour > %(now)s - interval '24 hours') as requests_24h
    from personal_access_tokens t order by t.id
"""


def collector_token(run: Run, name: str, expires: date | None, allow_ip: Sequence[str]) -> None:
    _print_new(run, name, "collector", expires, allow_ip)


def admin_token(run: Run, name: str, expires: date | None, allow_ip: Sequence[str]) -> None:
    _print_new(run, name, "admin", expires, allow_ip)


def _print_new(
    run: Run, name: str, ability: tokens.Ability, last_day: date | None, allow_ip: Sequence[str]
) -> None:
    expires_at = datetime.combine(last_day, time(23, 59, 59), UTC) if last_day else None
    addresses = [address for entry in allow_ip for address in entry.split(",")]
    token = tokens.issue(run.rt, name, ability, expires_at=expires_at, allowed_ips=addresses)
    run.console.result(token)


def list_tokens(run: Run, format: str) -> None:
    write_query(run.console.out, format, run.rt.db.execute(_LIST, {"now": run.rt.now()}))


def revoke_token(run: Run, id: int) -> None:
    if not tokens.revoke(run.rt, id):
        raise PostboxError(f"There is no token {id}. See `postbox tokens:list`.")
    run.console.result(f"Token {id} is revoked.")
