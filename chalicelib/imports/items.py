"""Hands an import's items to their platform, and reopens those that get another try."""

from itertools import groupby
from uuid import UUID

from psycopg.types.json import Jsonb

from chalicelib.collectors.jobs import lock_queueing
from chalicelib.core.database import lock_until_commit
from chalicelib.core.runtime import Runtime
from chalicelib.imports.rosters import Account, reference_arrays
from chalicelib.platforms.interface import ImportRun
from chalicelib.platforms.registry import PLATFORMS
from chalicelib.profiles.known import Known

# Each reference once, with the oldest run that waits for it.
_DEFERRED = """
    select run_id, coalesce(item.workspace_id, run.workspace_id), created_by, reference from (
        select distinct on (reference) run_id, position, workspace_id, reference from import_items
        where status = 'deferred' and platform = %s and reference = any(%s)
        order by reference, run_id
    ) item join import_runs run on run.id = run_id order by run_id, position
"""

_REOPEN = """
    with reopened as (
        update import_items item set status = 'waiting', error_code = null, error_message = null
        from items_ended_by(%s) ended
        where (item.run_id, item.position) = (ended.run_id, ended.place) and exists (
            select from collector_jobs
            where handle = item.reference and source = item.platform
              and finished_at is null and awaited)
        returning item.run_id, ended.had_failed
    )
    update import_runs set failed = failed - items, finished_at = null
    from (select run_id, count(*) as items from reopened where had_failed group by run_id) counted
    where id = run_id
"""

_WITHDRAW = """
    with withdrawn as (
        update import_items item
        set status = 'failed', error_code = 'taken_out', error_message = %(reason)s
        from open_import_items() open
        join unnest(%(workspaces)s::bigint[], %(platforms)s::platform[], %(references)s::text[])
            as leaving (workspace_id, platform, reference) using (workspace_id, platform, reference)
        where (item.run_id, item.position) = (open.run_id, open.position)
        returning item.run_id
    )
    select count_settled_items(run_id, 0, count(*), %(now)s) from withdrawn group by run_id
"""


def dispatch(
    rt: Runtime, platform: str, run: ImportRun, references: list[str], known: dict[str, Known]
) -> None:
    """Ask for the reads that the references need. Call `settle_known` before the commit."""
    # Queueing locks each handle's open job, so it cannot end before the items are visible.
    unknown = [reference for reference in references if reference not in known]
    PLATFORMS[platform].reads(rt).queue_import(run, unknown, known)


def settle_known(rt: Runtime, platform: str, known: dict[str, Known]) -> None:
    if known:
        profile_ids = Jsonb({reference: known[reference].profile_id for reference in known})
        settle = "select settle_import_items(%s, %s, null, null, %s)"
        rt.db.execute(settle, [platform, profile_ids, rt.now()])


def resume_deferred(
    rt: Runtime, platform: str, references: list[str], dry_run: bool = False
) -> int:
    """Dispatch the deferred items with these references again. Return how many references."""
    if not references:
        return 0
    with rt.db.transaction():
        lock_queueing(rt)
        rows = rt.db.execute(_DEFERRED, [platform, references]).fetchall()
        if not dry_run:
            deferred = [reference for *_, reference in rows]
            known = PLATFORMS[platform].reads(rt).known(deferred)
            for run, its_rows in groupby(rows, key=lambda row: ImportRun(*row[:3])):
                dispatch(rt, platform, run, [reference for *_, reference in its_rows], known)
            settle_known(rt, platform, known)
            mark = "select mark_import_items(%s, %s, 'waiting', null, null)"
            rt.db.execute(mark, [platform, deferred])
    return len(rows)


def reopen(rt: Runtime, ended_job_ids: list[UUID]) -> None:
    """The items that these jobs failed or deferred wait again, where they have a new job."""
    lock_settling(rt)
    rt.db.execute(_REOPEN, [ended_job_ids], prepare=False)


def withdraw(rt: Runtime, accounts: list[Account], reason: str) -> None:
    """End the open items of accounts that leave, which a late reading would bring back."""
    lock_settling(rt)
    values = reference_arrays(accounts) | {"reason": reason, "now": rt.now()}
    rt.db.execute(_WITHDRAW, values, prepare=False)


def lock_settling(rt: Runtime) -> None:
    """Take it after jobs and profiles, and before items, watchers and runs."""
    lock_until_commit(rt.db, "import settling")
