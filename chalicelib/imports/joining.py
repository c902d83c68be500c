"""Puts a list's stored profiles into their workspace, and each account with its row's creator."""

from pydantic_core import to_json

from chalicelib.core.runtime import Runtime
from chalicelib.imports.matching import Cell, Roster

_REGROUP_WAITING = """
    with moved as (
        update import_items item set creator_id = (account ->> 3)::bigint
        from json_array_elements(%(accounts)s::json) account join open_import_items() open
            on open.reference = account ->> 1 and open.platform = (account ->> 0)::platform
        where open.workspace_id = %(workspace)s
          and (item.run_id, item.position) = (open.run_id, open.position)
        returning open.creator_id as former, item.creator_id as heir
    )
    select array_agg(former), array_agg(heir) from moved where former <> heir
"""

_JOIN = """
    select join_rosters(
        array_agg(%(workspace)s::bigint), array_agg((account ->> 2)::bigint),
        array_agg((account ->> 3)::bigint), array_agg(account ->> 1), %(now)s)
    from json_array_elements(%(accounts)s::json) account
"""


def join(rt: Runtime, roster: Roster) -> None:
    """Call it under the settling lock."""
    cells = [cell for row in roster.rows for cell in row.cells]
    values = {"workspace": roster.id, "now": rt.now()}
    # Earlier imports may still wait for an account, and must not give it back to its old creator.
    if moved := [
        c for c in cells if c.before and c.creator and c.before.creator_id != c.creator.id
    ]:
        regrouped = rt.db.execute(_REGROUP_WAITING, values | _accounts(moved), prepare=False)
        rt.db.execute("select hand_over_creators(%s::bigint[], %s::bigint[])", regrouped.fetchone())
    if stored := [cell for cell in cells if cell.profile_id]:
        rt.db.execute(_JOIN, values | _accounts(stored), prepare=False)


def _accounts(cells: list[Cell]) -> dict[str, str]:
    """Each one is an array of platform, reference, profile and creator."""
    rows = [(*cell.account, cell.profile_id, cell.creator and cell.creator.id) for cell in cells]
    return {"accounts": to_json(rows).decode()}
