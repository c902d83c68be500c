"""Which workspaces watch a profile. Where `profile_id` is None, all of a workspace's are meant."""

from collections.abc import Iterable

from chalicelib.core.database import scalar
from chalicelib.core.runtime import Runtime
from chalicelib.profiles.columns import id_array

_WATCHED_ALONE = """
    select array(
        select social_profile_id from watchers own
        where workspace_id = %(workspace)s
          and (social_profile_id = %(profile)s or %(profile)s::bigint is null)
          and not exists (
            select from watchers
            where social_profile_id = own.social_profile_id and workspace_id <> %(workspace)s))
"""

_LOCK = "select from social_profiles where id = any(%s::bigint[]) order by id for no key update"
_UNTRACK = "update social_profiles set tracking_enabled = false where id = any(%s::bigint[])"


def add_watchers(rt: Runtime, workspace_id: int, profile_ids: Iterable[int]) -> None:
    values = [workspace_id, id_array(profile_ids), rt.now()]
    rt.db.execute("select add_watchers(%s, %s::bigint[], %s)", values)


def remove_watcher(rt: Runtime, workspace_id: int, profile_id: int) -> None:
    query = "delete from watchers where workspace_id = %s and social_profile_id = %s"
    rt.db.execute(query, [workspace_id, profile_id])


def watched_alone(rt: Runtime, workspace_id: int, profile_id: int | None = None) -> list[int]:
    """The workspace's profiles that no other workspace watches."""
    return list(scalar(rt.db, _WATCHED_ALONE, {"workspace": workspace_id, "profile": profile_id}))


def untrack_watched_alone(rt: Runtime, workspace_id: int, profile_id: int | None) -> int:
    # The second look sees the watcher of an import that was being completed during the first.
    rt.db.execute(_LOCK, [id_array(watched_alone(rt, workspace_id, profile_id))])
    return rt.db.execute(_UNTRACK, [id_array(watched_alone(rt, workspace_id, profile_id))]).rowcount
