"""Tokens in Sanctum's form: `id|secret`, of which only the secret's SHA-256 is stored."""

import hashlib
import ipaddress
import secrets
from collections.abc import Iterable
from datetime import UTC, date, datetime, time
from typing import Literal

from chalicelib.access import clients
from chalicelib.core.database import scalar
from chalicelib.core.errors import PostboxError, UsageError
from chalicelib.core.names import checked_name
from chalicelib.core.runtime import Runtime

Ability = Literal["collector", "read", "admin"]
Network = ipaddress.IPv4Network | ipaddress.IPv6Network

COMMAND_LINE_USER = 1


_ISSUE = """
    insert into personal_access_tokens (name, token, abilities, collector_client_id, user_id,
        workspace_id, allowed_ips, expires_at, created_at, created_by)
    values (%(name)s, %(hash)s, array[%(ability)s], %(client)s, %(user)s,
        %(workspace)s, %(networks)s::text[]::inet[], %(expires_at)s, %(now)s, %(created_by)s)
    returning id
"""

# The hash is remembered, so that an import cannot bring the token back.
_DELETE = """
    with deleted as (
        delete from personal_access_tokens where id = %s and revoked_at is not null
        returning token
    ), remembered as (insert into deleted_tokens select token from deleted on conflict do nothing)
    select from deleted
"""


def hash_secret(secret: str) -> str:
    return hashlib.sha256(secret.encode(errors="replace")).hexdigest()


def end_of(last_day: date | None) -> datetime | None:
    return datetime.combine(last_day, time(23, 59, 59), UTC) if last_day else None


def parse_allow_list(entries: Iterable[str]) -> list[Network] | None:
    """Addresses and CIDR ranges; None, for no entries, allows every address."""
    networks: list[Network] = []
    for entry in entries:
        try:
            network = ipaddress.ip_network(entry.strip(), strict=False)
        except ValueError:
            network = None
        if network is None or "%" in entry:
            raise UsageError(f"{entry!r} is not an IP address or a CIDR range.")
        # Callers' addresses are compared in their IPv4 form where they have one.
        if isinstance(network, ipaddress.IPv6Network) and network.network_address.ipv4_mapped:
            mapped = network.network_address.ipv4_mapped
            network = ipaddress.IPv4Network((mapped, network.prefixlen - 96))
        networks.append(network)
    return networks or None


def issue(
    rt: Runtime,
    name: str,
    ability: Ability,
    *,
    expires_at: datetime | None = None,
    allowed_ips: Iterable[str] = (),
    workspace_id: int | None = None,
    created_by: int = COMMAND_LINE_USER,
) -> str:
    """Create a token for the client or user `name` and return it. It cannot be shown again."""
    name = checked_name(name)
    networks = _as_text(allowed_ips)
    if expires_at is not None and expires_at <= rt.now():
        raise UsageError("The expiry date is in the past.")
    secret = secrets.token_hex(24)
    with rt.db.transaction():
        client = clients.named(rt, name) if ability == "collector" else None
        user = None if client else _user_named(rt, name)
        values = {
            "name": name,
            "hash": hash_secret(secret),
            "ability": ability,
            "client": client,
            "user": user,
            "workspace": workspace_id,
            "networks": networks,
            "expires_at": expires_at,
            "now": rt.now(),
            "created_by": created_by,
        }
        token_id = scalar(rt.db, _ISSUE, values)
    return f"{token_id}|{secret}"


def revoke(rt: Runtime, token_id: int, revoked_by: int = COMMAND_LINE_USER) -> bool:
    """Return whether the token exists. Revoking again keeps the first time and user."""
    changed = rt.db.execute(
        "update personal_access_tokens set revoked_at = coalesce(revoked_at, %s),"
        " revoked_by = case when revoked_at is null then %s else revoked_by end where id = %s",
        [rt.now(), revoked_by, token_id],
    )
    return changed.rowcount == 1


def delete(rt: Runtime, token_id: int) -> None:
    """Delete a revoked token. Its client stays, since jobs, failures and readings name it."""
    if not rt.db.execute(_DELETE, [token_id]).rowcount:
        raise PostboxError("Only a revoked token can be deleted. Revoke it first.")


def allows(allowed_ips: Iterable[str], address: str | None) -> bool:
    networks = parse_allow_list(allowed_ips)
    if networks is None:
        return True
    return address is not None and any(ipaddress.ip_address(address) in each for each in networks)


def set_allow_list(rt: Runtime, token_id: int, allowed_ips: Iterable[str]) -> None:
    rt.db.execute(
        "update personal_access_tokens set allowed_ips = %s::text[]::inet[] where id = %s",
        [_as_text(allowed_ips), token_id],
    )


def _as_text(allowed_ips: Iterable[str]) -> list[str] | None:
    return [str(network) for network in parse_allow_list(allowed_ips) or ()] or None


def _user_named(rt: Runtime, name: str) -> int:
    rt.db.execute("insert into users (name) values (%s) on conflict do nothing", [name])
    return int(scalar(rt.db, "select id from users where lower(name) = lower(%s)", [name]))
