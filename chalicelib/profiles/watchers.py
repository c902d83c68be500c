"""Which workspaces watch a profile."""

from collections.abc import Iterable
from datetime import date

from chalicelib.core.runtime import Runtime
from chalicelib.profiles.columns import id_array

Watcher = tuple[int, int]  # The ids of a workspace and a profile.

_WATCHED_ALONE = """
    select array(
        select id from unnest(%(workspaces)s::bigint[], %(profiles)s::bigint[]) own (workspace, id)
        group by id
        having array_agg(workspace)
            @> array(select workspace_id from watchers where social_profile_id = own.id))
"""

_REMOVE = """
    delete from watchers using unnest(%(workspaces)s::bigint[], %(profiles)s::bigint[]) own (w, p)
    where workspace_id = w and social_profile_id = p
"""

_SET_DAILY = """
    update watchers set daily = %s, daily_until = %s
    where workspace_id = %s and social_profile_id = any(%s::bigint[])
"""

_LOCK = "select from social_profiles where id = any(%s::bigint[]) order by id for no key update"
_UNTRACK = "update social_profiles set tracking_enabled = false where id = any(%s::bigint[])"


def add_watchers(rt: Runtime, workspace_id: int, profile_ids: Iterable[int]) -> None:
    values = [workspace_id, id_array(profile_ids), rt.now()]
    rt.db.execute("select add_watchers(%s, %s::bigint[], %s)", values)


def resume_tracking(rt: Runtime, profile_ids: Iterable[int]) -> None:
    rt.db.execute("select resume_tracking(%s::bigint[])", [id_array(profile_ids)])


def remove_watcher(rt: Runtime, workspace_id: int, profile_id: int) -> None:
    remove_watchers(rt, [(workspace_id, profile_id)])


def remove_watchers(rt: Runtime, watchers: list[Watcher]) -> None:
    rt.db.execute(_REMOVE, _arrays(watchers), prepare=False)


def set_daily(
    rt: Runtime, workspace_id: int, profile_ids: Iterable[int], daily: bool, until: date | None
) -> int:
    """Return how many of the profiles the workspace watches."""
    return rt.db.execute(_SET_DAILY, [daily, until, workspace_id, id_array(profile_ids)]).rowcount


def watched_alone(rt: Runtime, watchers: list[Watcher]) -> list[int]:
    """The profiles that have no other watchers than these."""
    ((profile_ids,),) = rt.db.execute(_WATCHED_ALONE, _arrays(watchers), prepare=False)
    return list(profile_ids)


def untrack_watched_alone(rt: Runtime, watchers: list[Watcher]) -> int:
    # The second look sees the watcher of an import that was being completed during the first.
    rt.db.execute(_LOCK, [id_array(watched_alone(rt, watchers))])
    return rt.db.execute(_UNTRACK, [id_array(watched_alone(rt, watchers))]).rowcount


def _arrays(watchers: list[Watcher]) -> dict[str, str]:
    return {
        "workspaces": id_array(workspace_id for workspace_id, _ in watchers),
        "profiles": id_array(profile_id for _, profile_id in watchers),
    }
