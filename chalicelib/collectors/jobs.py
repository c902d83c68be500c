"""Putting jobs into the queue. Each function keeps the given order, and counts the jobs changed."""

from collections.abc import Iterable
from enum import IntEnum
from typing import Any
from uuid import UUID

from psycopg import sql
from psycopg.types.json import Jsonb

from chalicelib.core.database import lock_until_commit
from chalicelib.core.runtime import Runtime
from chalicelib.profiles.columns import id_array


class Priority(IntEnum):
    IMPORT = 30
    URGENT = 20  # Leaders, candidates and overdue profiles.
    ROTATION = 10
    RETRY = 0


# A handle's open job is reused: its priority rises, and bonus work turns into duty.
_QUEUE = sql.SQL("""
    insert into collector_jobs as job
        (created_at, job_type, priority, awaited, source, handle, payload)
    select %(now)s, %(job_type)s::text::job_type, %(priority)s, %(awaited)s,
        source, handle, payload
    from ({new_jobs}) new_jobs (source, handle, payload)
    on conflict (handle, source) where finished_at is null do update set
        priority = greatest(job.priority, excluded.priority),
        awaited = job.awaited or excluded.awaited,
        job_type = case job.job_type when 'bonus_scrape' then excluded.job_type
            else job.job_type end,
        payload = case job.job_type when 'bonus_scrape' then excluded.payload else job.payload end
    where job.priority < excluded.priority or excluded.awaited and not job.awaited
        or job.job_type = 'bonus_scrape' and excluded.job_type <> 'bonus_scrape'
""")

# `offset 0` has each profile fetched by its key. A join would read them all, and then sort.
_FOR_PROFILES = sql.SQL("""
    select platform, handle, case when %(job_type)s::text = 'bonus_scrape'
        then payload || '{"low_priority": true}' else payload end
    from unnest(%(ids)s::bigint[]) with ordinality chosen (id, place), lateral (
        select platform, handle, jsonb_build_object(
            'job_type', %(job_type)s::text, 'social_profile_id', id, 'input_url', profile_url(p)
        ) as payload
        from social_profiles p
        where id = chosen.id and is_plannable(p) and handle is not null offset 0) profile
    order by place
""")

_FOR_HANDLES = sql.SQL("""
    select %(platform)s::platform, handle, %(payload)s || jsonb_build_object(
        'input_url', url_by_key(%(platform)s::platform, handle), 'dedupe_key', 'handle:' || handle)
    from string_to_table(%(handles)s, ' ') with ordinality chosen (handle, place) order by place
""")

_COPIES = sql.SQL("""
    select source, handle, payload from collector_jobs where id = any(%(ids)s) order by handle
""")


def queue_profiles(
    rt: Runtime, profile_ids: Iterable[int], priority: int, job_type: str = "daily_scrape"
) -> int:
    """Profiles that may not be planned are left out."""
    values = {"ids": id_array(profile_ids)}
    return _queue(rt, _FOR_PROFILES, values, job_type, priority, awaited=False)


def queue_imported(rt: Runtime, platform: str, handles: list[str], run: dict[str, int]) -> int:
    """Queue jobs that import items wait on. `run` goes into their payloads."""
    payload = Jsonb({"job_type": "watcher_import", **run})
    values = {"platform": platform, "handles": " ".join(handles), "payload": payload}
    return _queue(rt, _FOR_HANDLES, values, "watcher_import", Priority.IMPORT, awaited=True)


def queue_imported_again(rt: Runtime, job_ids: list[UUID]) -> int:
    """Queue a copy of each ended job, for import items to wait on. Their handles must differ."""
    return _queue(rt, _COPIES, {"ids": job_ids}, "watcher_import", Priority.IMPORT, awaited=True)


def lock_queueing(rt: Runtime) -> None:
    """One transaction writes many jobs at a time: two would lock rows in differing orders."""
    lock_until_commit(rt.db, "queueing")


def _queue(
    rt: Runtime,
    new_jobs: sql.SQL,
    values: dict[str, Any],
    job_type: str,
    priority: int,
    awaited: bool,
) -> int:
    common = {"now": rt.now(), "job_type": job_type, "priority": int(priority), "awaited": awaited}
    with rt.db.transaction():
        lock_queueing(rt)
        query = _QUEUE.format(new_jobs=new_jobs)
        return rt.db.execute(query, values | common, prepare=False).rowcount
