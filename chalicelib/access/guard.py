"""Puts a request's work behind the guard chain, in one statement and so in one round trip."""

import ipaddress
import re
from functools import lru_cache
from typing import Any, NamedTuple

from psycopg import sql

from chalicelib.access.tokens import Ability, hash_secret
from chalicelib.core.errors import Refusal
from chalicelib.core.runtime import Runtime

# Like Sanctum, this also takes the secret without its id.
_BEARER = re.compile(r"\s*Bearer +(?:([0-9]{1,18})\|)?(\S{1,500})\s*", re.IGNORECASE)

_REFUSALS = {
    "unauthenticated": (401, "Unauthenticated."),
    "token_expired": (401, "This token has expired."),
    "token_revoked": (401, "This token has been revoked."),
    "ability_missing": (403, "This token does not have the ability to call this endpoint."),
    "address_not_allowed": (403, "This token may not be used from your IP address."),
    "rate_limit_exceeded": (429, "Too Many Attempts."),
}


_GUARDED = sql.SQL("""
    select refusal, remaining, retry_after, outcome, {then} from (
        select *, case when refusal is null then {work} end as outcome
        from admit_request(
            %(token_id)s, %(token_hash)s, %(ability)s, %(address)s, %(limit)s, %(now)s)
        offset 0
    ) admission""")


def guarded(work: sql.Composable, then: sql.Composable = sql.NULL) -> str:
    """A statement that evaluates the SQL expression `work` for an admitted caller only.

    Both expressions see `client_id`, `token_id` and `held_back`; `then` also sees the work's value
    as `outcome`.
    """
    return _GUARDED.format(work=work, then=then).as_string()


_NO_WORK = guarded(sql.NULL)


@lru_cache(maxsize=1024)
def _address(text: str | None) -> str | None:
    try:
        address = ipaddress.ip_address((text or "").partition("%")[0])
    except ValueError:
        return None
    return str(getattr(address, "ipv4_mapped", None) or address)


class Credential(NamedTuple):
    token_id: str | None
    token_hash: str


def _from_header(authorization: str | None) -> Credential:
    bearer = _BEARER.fullmatch(authorization or "")
    if bearer is None:
        raise Refusal(401, "unauthenticated", "Unauthenticated. Send a bearer token.")
    return Credential(bearer[1], hash_secret(bearer[2]))


class Caller:
    """Whoever sent one request, by its Authorization header or its session's token."""

    def __init__(
        self, rt: Runtime, token: Credential | str | None, source_ip: str | None, ability: Ability
    ) -> None:
        token_id, token_hash = token if isinstance(token, Credential) else _from_header(token)
        self.rt = rt
        self.address = _address(source_ip)
        self.checked = False
        self.remaining: int | None = None  # Of the rate limit, once the request is counted.
        self._credentials = {
            "token_id": token_id,
            "token_hash": token_hash,
            "ability": ability,
            "address": self.address,
            "limit": rt.settings.collector_rate_limit_per_minute,
        }

    def run(self, statement: str = _NO_WORK, **parameters: Any) -> tuple[Any, Any]:
        """Run a guarded() statement, which also gets `now`. Return its two values, or refuse."""
        self.checked = True
        values = self._credentials | parameters | {"now": self.rt.now()}
        refusal, self.remaining, retry_after, *results = self.rt.database.fetch(statement, values)
        if refusal is not None:
            status, message = _REFUSALS[refusal]
            raise Refusal(status, refusal, message, retry_after=retry_after)
        return results[0], results[1]
