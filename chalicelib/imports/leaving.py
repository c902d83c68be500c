"""What happens when accounts leave their workspaces, one at a time or in thousands.

Call `stop_reads` and then `take_out`, in one transaction that holds the queueing lock. The first
locks jobs and profiles, and the second what comes after them in the order of locks.
"""

from chalicelib.analytics.boards.refresh import request_refresh
from chalicelib.collectors.steering import cancel_jobs
from chalicelib.core.runtime import Runtime
from chalicelib.imports import items
from chalicelib.imports.rosters import Account, reference_arrays
from chalicelib.profiles import creators, watchers

# The jobs of waiting accounts go too. They would otherwise create profiles that nobody watches,
# and have them read for ever.
_JOBS_NOBODY_ELSE_NEEDS = """
    with leaving (workspace_id, platform, reference) as (
        select * from unnest(
            %(workspaces)s::bigint[], %(platforms)s::platform[], %(references)s::text[])
    ), jobs as (
        select distinct job.id, platform, job.handle as reference from leaving
        join collector_jobs job on (job.handle, job.source) = (reference, platform)
        where job.finished_at is null
    ), needs as (
        select jobs.*, workspace_id
        from jobs, profile_by_key(jobs.platform, reference) p
        join watchers on social_profile_id = p.id
        union all
        select jobs.*, workspace_id from jobs join open_import_items() using (platform, reference))
    select id from jobs
    except
    select id from needs where not exists (
        select from leaving where (workspace_id, platform, reference)
            = (needs.workspace_id, needs.platform, needs.reference))
"""

_ARRIVED = """
    select watchers.workspace_id, p.id
    from unnest(%(workspaces)s::bigint[], %(platforms)s::platform[], %(references)s::text[])
            as waiting (workspace_id, platform, reference),
        profile_by_key(waiting.platform, reference) p, watchers
    where (watchers.workspace_id, social_profile_id) = (waiting.workspace_id, p.id)
      and reference = any(listed_as)
"""


def stop_reads(rt: Runtime, accounts: list[Account], reason: str) -> int:
    """Stop what no other workspace needs. Return how many profiles are no longer tracked.

    A job that another workspace's import waits on goes ahead, and its result resumes the tracking.
    """
    jobs = rt.db.execute(_JOBS_NOBODY_ELSE_NEEDS, reference_arrays(accounts), prepare=False)
    cancel_jobs(rt, [job for (job,) in jobs], reason)
    return watchers.untrack_watched_alone(rt, _watchers_by_now(rt, accounts))


def take_out(rt: Runtime, accounts: list[Account], reason: str) -> None:
    items.withdraw(rt, accounts, reason)
    watchers.remove_watchers(rt, _watchers_by_now(rt, accounts))
    creators.delete_emptied(rt, {each.creator_id for each in accounts if each.creator_id})
    request_refresh(rt, "unwatched")


def watchers_of(accounts: list[Account]) -> list[watchers.Watcher]:
    return [(each.workspace_id, each.profile_id) for each in accounts if each.profile_id]


def _watchers_by_now(rt: Runtime, accounts: list[Account]) -> list[watchers.Watcher]:
    """A collector may have delivered a waiting account since the accounts were read."""
    waiting = reference_arrays([each for each in accounts if not each.profile_id])
    return watchers_of(accounts) + rt.db.execute(_ARRIVED, waiting, prepare=False).fetchall()
