"""Listing, renaming and deleting workspaces."""

import psycopg

from chalicelib.collectors import steering
from chalicelib.collectors.jobs import lock_queueing
from chalicelib.core.database import lock_until_commit
from chalicelib.core.errors import PostboxError
from chalicelib.core.names import checked_name
from chalicelib.core.rows import write_query
from chalicelib.platforms.youtube.batches import batches
from chalicelib.profiles.workspaces import existing_workspace
from chalicelib.work.run import Run

_LIST = """
    select name, (select count(*) from watchers where workspace_id = w.id) as profiles, created_at
    from workspaces w order by lower(name)
"""
_WATCHED_ALONE = """
    select social_profile_id from watchers own where workspace_id = %(workspace)s and not exists (
        select from watchers
        where social_profile_id = own.social_profile_id and workspace_id <> %(workspace)s)
"""
_AT_STAKE = f"""
    select (select count(*) from watchers where workspace_id = %(workspace)s),
        (select count(*) from ({_WATCHED_ALONE}) alone),
        (select count(*) from personal_access_tokens where workspace_id = %(workspace)s)
"""
# An import's job would otherwise create a profile that nobody watches, and have it read for ever.
_JOBS_WANTED_ALONE = """
    select id from collector_jobs join (
        select handle, workspace_id from watchers join social_profiles p on p.id = social_profile_id
        where platform = 'instagram'
        union all
        select reference, workspace_id from import_items join import_runs run on run.id = run_id
        where status < 'done' and platform = 'instagram'
    ) wanted using (handle)
    where finished_at is null and source = 'instagram'
    group by id having bool_and(workspace_id = %(workspace)s)
"""
# Locked first, so that the update sees the watcher of an import that was just being completed.
_LOCK = f"select from social_profiles where id in ({_WATCHED_ALONE}) order by id for no key update"
_UNTRACK = f"update social_profiles set tracking_enabled = false where id in ({_WATCHED_ALONE})"


def list_workspaces(run: Run, format: str) -> None:
    write_query(run.console.out, format, run.rt.db.execute(_LIST))


def rename_workspace(run: Run, name: str, new_name: str) -> None:
    values = [checked_name(new_name), existing_workspace(run.rt, name)]
    try:
        run.rt.db.execute("update workspaces set name = %s where id = %s", values)
    except psycopg.errors.UniqueViolation:
        raise PostboxError(f"There is already a workspace {new_name!r}.") from None
    run.console.result(f"{name} is now {values[0]}.")


def delete_workspace(run: Run, name: str, dry_run: bool, yes: bool) -> None:
    rt = run.rt
    values = {"workspace": existing_workspace(rt, name)}
    ((watched, alone, tokens),) = rt.db.execute(_AT_STAKE, values)
    run.console.result(
        f"{name} watches {watched:,} profiles. The {alone:,} that no other workspace watches stop"
        f" being tracked and keep their history. Its boards, imports and {tokens:,} read tokens go."
    )
    if dry_run:
        return
    run.console.confirm(f"Delete {name} for good?", yes)
    with rt.db.transaction():
        lock_queueing(rt)
        jobs = [job for (job,) in rt.db.execute(_JOBS_WANTED_ALONE, values)]
        for ids in batches(jobs, steering.BATCH_SIZE):
            steering.cancel(rt, "id = any(%(ids)s)", {"ids": ids}, "Its workspace was deleted.")
        rt.db.execute(_LOCK, values)
        run.counts["untracked"] = rt.db.execute(_UNTRACK, values).rowcount
        lock_until_commit(rt.db, "import settling")
        rt.db.execute("delete from workspaces where id = %(workspace)s", values)
    run.console.result(f"Deleted {name}.")
