"""What Instagram's readings wait for."""

from chalicelib.core.database import scalar
from chalicelib.core.plurals import counted
from chalicelib.core.runtime import Runtime
from chalicelib.platforms.instagram.readers import Readers
from chalicelib.work.waits import About, Wait

_MOST_COUNTED = 10_000  # Anyone can ask for the status, so it must not scan a long queue.

_OF_PROFILE = "and handle = (select handle from social_profiles where id = %(profile_id)s)"
_OF_IMPORT = """and handle in (
    select reference from import_items
    where run_id = %(run_id)s and platform = 'instagram' and status < 'done')"""

_QUEUED = """
    select count(*), min(created_at) from (
        select created_at from collector_jobs
        where source = 'instagram' and status = 'queued' {only}
        order by priority desc, position limit %(most)s + 1) line
"""
_NEEDING_BROWSER = """
    select count(*), min(created_at), min(error_message) from collector_jobs
    where source = 'instagram' and needs_browser_until is not null and finished_at is null {only}
"""
_RETRIED = """
    select count(*), min(created_at), min(retry_at) from collector_jobs
    where source = 'instagram' and status = 'queued' and retry_at > %(now)s {only}
"""
_RATE_LIMITED = """
    select count(*), min(created_at) from (
        select reference as handle, created_at from import_items join import_runs on id = run_id
        where status = 'deferred' and platform = 'instagram') item
    where true {only}
"""
_LAST_READER_LEFT = """
    select max(coalesce(paused_at, suspended_at, last_seen_at)) from collector_clients
"""


def obstacle(rt: Runtime, readers: Readers) -> Wait | None:
    what, api = "Instagram readings", readers.api
    if not readers.can_read:
        return Wait(
            what=what,
            why=readers.why_none,
            since=scalar(rt.db, _LAST_READER_LEFT),
            until=api.resumes_at if readers.api_runs else None,
            level="failing",
            code="no_reader",
            detail=None if api.can_read else api.message,
        )
    if not readers.browsers and api.resumes_at:
        why = "Meta's API allows no more calls for now."
        return Wait(what=what, why=why, until=api.resumes_at, level="ok", code="allowance")
    return None


def waits(rt: Runtime, readers: Readers, about: About) -> list[Wait]:
    only = _OF_PROFILE if about.profile_id else _OF_IMPORT if about.run_id else ""
    values = about._asdict() | {"most": _MOST_COUNTED, "now": rt.now()}
    found = []
    if readers.has_waiting_jobs and (wait := obstacle(rt, readers)):
        jobs, since = rt.database.fetch(_QUEUED.format(only=only), values)
        if jobs:
            over = "Over " * (jobs > _MOST_COUNTED)
            wait.what = over + counted(min(jobs, _MOST_COUNTED), "Instagram reading")
            wait.since = max(since, wait.since or since)
            found.append(wait)
    if readers.needing_browser:
        jobs, since, why = rt.database.fetch(_NEEDING_BROWSER.format(only=only), values)
        if jobs:
            what = f"{counted(jobs, 'profile')} {'needs' if jobs == 1 else 'need'} a browser"
            wait = Wait(what=what, why=why or "", since=since, level="ok", code="needs_browser")
            if not readers.browsers:
                wait.level, wait.detail = "warning", "No browser is connected."
            found.append(wait)
    items, since = rt.database.fetch(_RATE_LIMITED.format(only=only), values)
    if items:
        why = "Instagram asked for a pause. The hourly planning queues them again."
        what = counted(items, "imported account")
        found.append(Wait(what=what, why=why, since=since, code="rate_limited"))
    # No index finds these in the whole queue. When they are many, an alert tells.
    if only:
        jobs, since, until = rt.database.fetch(_RETRIED.format(only=only), values)
        if jobs:
            what, why = counted(jobs, "Instagram reading"), "The last try failed."
            found.append(Wait(what=what, why=why, since=since, until=until, code="retry"))
    return found
