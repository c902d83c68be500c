"""Hands Instagram items to the collectors, or settles them where no scrape is needed."""

from collections.abc import Iterable
from datetime import timedelta
from typing import Any

from psycopg.types.json import Jsonb

from chalicelib.collectors.jobs import INPUT_URL, Priority, lock_queueing, queue_jobs
from chalicelib.core.runtime import Runtime
from chalicelib.imports.known import Known

_NEEDS_NO_SCRAPE = """
    select handle, id, import_refusal(profile) from social_profiles profile
    where platform = 'instagram' and handle = any(string_to_array(%s, ' '))
        and (last_scraped_at > %s or import_refusal(profile) is not null)
"""

_JOBS = f"""
    select handle, 'watcher_import' as job_type, {Priority.IMPORT:d} as priority, true as awaited,
        jsonb_build_object(
            'job_type', 'watcher_import', 'run_id', run.id, 'workspace_id', run.workspace_id,
            'created_by', run.created_by, 'input_url', {INPUT_URL},
            'dedupe_key', 'handle:' || handle) as payload
    from (
        select * from ({{items}}) item (run_id, position, handle)
        where not %(known)s ? handle order by run_id, position
    ) item, lateral (select * from import_runs where id = run_id offset 0) run
"""

_OF_RUN = """
    select run_id, position, reference from import_items
    where run_id = %(run)s and platform = 'instagram' and status = 'waiting'
"""

_IS_DEFERRED = "status = 'deferred' and platform = 'instagram'"
_CHOSEN = f"{_IS_DEFERRED} and reference = any(%(handles)s)"
_OLDEST_CHOSEN = f"""
    select distinct on (reference) run_id, position, reference from import_items
    where {_CHOSEN} order by reference, run_id
"""


def needing_no_scrape(rt: Runtime, handles: Iterable[str]) -> dict[str, Known]:
    fresh_since = rt.now() - timedelta(days=rt.settings.instagram_rotation_days)
    rows = rt.db.execute(_NEEDS_NO_SCRAPE, [" ".join(handles), fresh_since], prepare=False)
    return {handle: Known(profile_id, refusal) for handle, profile_id, refusal in rows}


def dispatch_run(rt: Runtime, run_id: int, known: dict[str, Known]) -> None:
    """Call last in the transaction that stored the run's items."""
    _dispatch(rt, _OF_RUN, {"run": run_id}, known)


def requeue_deferred(
    rt: Runtime, eligible_handles: str, parameters: dict[str, Any], dry_run: bool = False
) -> int:
    """Dispatch the deferred items whose handle the query yields; return the number of handles."""
    deferred = (
        f"select distinct reference from import_items where {_IS_DEFERRED}"
        f" and reference in ({eligible_handles})"
    )
    with rt.db.transaction():
        lock_queueing(rt)
        handles = [handle for (handle,) in rt.db.execute(deferred, parameters)]
        if handles and not dry_run:
            chosen = {"handles": handles}
            _dispatch(rt, _OLDEST_CHOSEN, chosen, needing_no_scrape(rt, handles))
            rt.db.execute(
                "update import_items set status = 'waiting', error_code = null,"
                f" error_message = null where {_CHOSEN}",
                chosen,
            )
    return len(handles)


def _dispatch(rt: Runtime, items: str, parameters: dict[str, Any], known: dict[str, Known]) -> None:
    # Queueing locks each handle's open job, so it cannot end before these items are visible.
    profile_ids = Jsonb({handle: profile.profile_id for handle, profile in known.items()})
    queue_jobs(rt, _JOBS.format(items=items), parameters | {"known": profile_ids})
    if known:
        settle = "select settle_import_items('instagram', %s, null, null, %s)"
        rt.db.execute(settle, [profile_ids, rt.now()])
