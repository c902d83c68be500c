"""Who is behind an admin or read token."""

from dataclasses import dataclass

from psycopg import sql

from chalicelib.access.guard import Caller, guarded
from chalicelib.core.runtime import Runtime

_TOKEN_ID = guarded(sql.Identifier("token_id"))

_VIEWER = """
    select t.id, u.id, u.name, 'admin' = any(abilities), w.id, w.name
    from personal_access_tokens t join users u on u.id = user_id
    left join workspaces w on w.id = workspace_id where t.id = %s
"""


@dataclass(frozen=True)
class Viewer:
    rt: Runtime
    address: str | None
    token_id: int
    user_id: int
    name: str
    is_admin: bool
    workspace_id: int | None  # The only workspace in sight; None for all.
    workspace: str | None


def admit(caller: Caller) -> Viewer:
    """Pass the guard chain, or refuse."""
    return viewer_of(caller.rt, caller.run(_TOKEN_ID)[0], caller.address)


def viewer_of(rt: Runtime, token_id: int, address: str | None = None) -> Viewer:
    (row,) = rt.db.execute(_VIEWER, [token_id])
    return Viewer(rt, address, *row)
