"""Reads workspaces' accounts, watched or waiting."""

from typing import Any, NamedTuple

from chalicelib.core.runtime import Runtime
from chalicelib.profiles.columns import id_array

_ACCOUNTS = """
    select workspace_id, creator_id, profile_id, platform::text, array_to_string(known_as, ' '), url
    from roster_accounts()
    where workspace_id = any(%(workspaces)s::bigint[])
      and (profile_id = %(profile)s or %(profile)s::bigint is null)
"""


class Account(NamedTuple):
    workspace_id: int
    creator_id: int | None
    profile_id: int | None  # None while it waits for its first reading.
    platform: str
    references: str  # With spaces between them.
    url: str


def accounts_of(
    rt: Runtime, workspace_ids: list[int], profile_id: int | None = None
) -> list[Account]:
    values = {"workspaces": id_array(workspace_ids), "profile": profile_id}
    return list(map(Account._make, rt.db.execute(_ACCOUNTS, values, prepare=False).fetchall()))


def reference_arrays(accounts: list[Account]) -> dict[str, Any]:
    """The columns of a table with a row for each reference of each account."""
    rows = [(each, reference) for each in accounts for reference in each.references.split()]
    return {
        "workspaces": id_array(account.workspace_id for account, _ in rows),
        "platforms": [account.platform for account, _ in rows],
        "references": [reference for _, reference in rows],
    }
