"""Reads an export of Sanctum's personal_access_tokens table."""

import re
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from uuid import NAMESPACE_OID, UUID, uuid5

from chalicelib.access.tokens import parse_allow_list
from chalicelib.core.errors import UsageError
from chalicelib.core.names import checked_name
from chalicelib.imports.named_columns import Columns, read_columns
from chalicelib.imports.tables import BadRow, Table, column_name
from chalicelib.imports.values import BadValue, Dates, is_null, parse_count

_REQUIRED = ("id", "token", "abilities")
_TIMES = ("expires_at", "revoked_at", "created_at", "last_used_at")
_LIMITS = ("expires_at", "revoked_at", "allowed_ips")
_COLUMNS = (*_REQUIRED, *_TIMES, "allowed_ips", "name", "tokenable_type", "tokenable_id")
_MAX_ID = 10**15  # Leaves the sequence room to go on.


@dataclass
class SanctumToken:
    line: int
    id: int
    token: str
    name: str
    client_id: UUID
    foreign_owner: str | None  # What it belonged to, unless that was a collector client.
    allowed_ips: list[str] | None
    expires_at: datetime | None
    revoked_at: datetime | None
    created_at: datetime | None
    last_used_at: datetime | None


@dataclass
class TokenFile:
    tokens: list[SanctumToken]
    bad_rows: list[BadRow]
    absent_limits: list[str]


def read_tokens(table: Table, date_order: str | None = None) -> TokenFile:
    """A row with a limit that cannot be read is left out, never imported without the limit."""
    columns = read_columns(table, dict.fromkeys(_COLUMNS, ()), _REQUIRED)
    rows = [(line, cells, _named(columns, cells)) for line, cells in columns.rows]
    dates = Dates(date_order)
    for text in {row[column] for _, _, row in rows for column in _TIMES}:
        with suppress(BadValue):
            dates.parse(text)
    dates.conclude()
    found = TokenFile([], [], [column for column in _LIMITS if column not in columns.places])
    for line, cells, row in rows:
        try:
            if reason := columns.overflow(cells):
                raise BadValue(reason)
            if any(columns.places.get(column, 0) >= len(cells) for column in _LIMITS):
                raise BadValue("the row ends before its expiry, revocation or allow-list")
            found.tokens.append(_token(line, row, dates))
        except (BadValue, UsageError) as problem:
            # Never the cells: one of them may be a secret in plain text.
            label = f"token {row['id']}" if row["id"].isdigit() else "no id"
            found.bad_rows.append(BadRow.of(line, label, str(problem).rstrip(".")))
    return found


def _named(columns: Columns, cells: list[str]) -> dict[str, str]:
    """Cells by column, with "" for each spelling of null."""
    given = {name: cells[place] for name, place in columns.places.items() if place < len(cells)}
    return dict.fromkeys(_COLUMNS, "") | {k: v for k, v in given.items() if not is_null(v)}


def _token(line: int, row: dict[str, str], dates: Dates) -> SanctumToken:
    token_id = None
    with suppress(BadValue):
        token_id = parse_count(row["id"])
    if not token_id or token_id > _MAX_ID:
        raise BadValue(f"id is not a number from 1 to {_MAX_ID:,}")
    if not re.fullmatch("[0-9a-fA-F]{64}", row["token"]):
        raise BadValue("token is not a SHA-256 hash of 64 hex digits")
    if not {"*", "collector"} & {ability.lower() for ability in _array(row["abilities"])}:
        raise BadValue("abilities has neither * nor collector")
    times: dict[str, datetime | None] = {}
    for column in _TIMES:
        try:
            times[column] = dates.parse(row[column]) if row[column] else None
        except BadValue as problem:
            if column in _LIMITS:
                raise BadValue(f"{column} {problem}") from None
            times[column] = None
    networks = parse_allow_list(_array(row["allowed_ips"]))
    owner = row["tokenable_type"]
    return SanctumToken(
        line,
        token_id,
        row["token"].lower(),
        checked_name(" ".join(row["name"].split()) or f"token {token_id}"),
        _client_id(owner, row["tokenable_id"] or f"token {token_id}"),
        foreign_owner=owner if owner and "collector" not in owner.lower() else None,
        allowed_ips=[str(network) for network in networks] if networks else None,
        **times,
    )


def _client_id(owner_type: str, owner_id: str) -> UUID:
    """The owner's UUID, or one that is the same for all its tokens and in every import."""
    try:
        return UUID(owner_id)
    except ValueError:
        return uuid5(NAMESPACE_OID, f"{column_name(owner_type)} {owner_id}")


def _array(text: str) -> list[str]:
    """The words of a JSON array, a Postgres array or a plain list. PHP writes "/" as "\\/"."""
    return re.findall(r"""[^\s,;\[\]{}"']+""", text.replace("\\", ""))
