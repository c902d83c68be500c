from collections.abc import Sequence
from datetime import date

from chalicelib.access import tokens
from chalicelib.core.errors import PostboxError
from chalicelib.core.rows import write_query
from chalicelib.work.run import Run

_LIST = f"""
    select id, name, array_to_string(abilities, ' ') as abilities, {tokens.STATE} as state,
        expires_at, array_to_string(allowed_ips, ' ') as allowed_ips,
        {tokens.REQUESTS_24H} as requests_24h,
        (select name from workspaces where id = workspace_id) as workspace
    from personal_access_tokens r order by id
"""


def collector_token(run: Run, name: str, expires: date | None, allow_ip: Sequence[str]) -> None:
    print_new(run, name, "collector", expires, allow_ip)


def admin_token(run: Run, name: str, expires: date | None, allow_ip: Sequence[str]) -> None:
    print_new(run, name, "admin", expires, allow_ip)


def print_new(
    run: Run,
    name: str,
    ability: tokens.Ability,
    last_day: date | None,
    allow_ip: Sequence[str],
    workspace_id: int | None = None,
) -> None:
    token = tokens.issue(
        run.rt,
        name,
        ability,
        expires_at=tokens.end_of(last_day),
        allowed_ips=[address for entry in allow_ip for address in entry.split(",")],
        workspace_id=workspace_id,
    )
    run.console.result(token)


def list_tokens(run: Run, format: str) -> None:
    write_query(run.console.out, format, run.rt.db.execute(_LIST, {"now": run.rt.now()}))


def revoke_token(run: Run, id: int) -> None:
    if not tokens.revoke(run.rt, id):
        raise PostboxError(f"There is no token {id}. See `postbox tokens:list`.")
    run.console.result(f"Token {id} is revoked.")
