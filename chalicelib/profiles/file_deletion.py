"""Deletes stored files reliably: what storage refuses is remembered and tried again."""

import logging
from collections.abc import Sequence

from chalicelib.core.database import scalar
from chalicelib.core.runtime import Runtime
from chalicelib.work.alerts import clear_alert, raise_alert
from chalicelib.work.run import Run

log = logging.getLogger(__name__)

_ALERT = "undeleted-files"
_KEYS_AT_ONCE = 1000

# A video or profile that came back may have stored a new picture under its old key.
_FORGET_KEYS_IN_USE = """
    delete from undeleted_files using (
        select thumbnail_path from social_profiles
        union all
        select * from platform_files()) in_use (path)
    where key = path
"""


def delete_files(rt: Runtime, keys: Sequence[str]) -> list[str]:
    """Return the keys that are left for `storage:retry-deletions`.

    Call it in the transaction that removes the rows which name the files, as its last step.
    """
    if not keys:
        return []
    try:
        failed = rt.storage.delete(keys)
    except Exception:
        log.exception("Storage refused a whole deletion")
        failed = list(keys)
    if failed:
        rt.db.execute(
            "insert into undeleted_files select unnest(%s::text[]), %s on conflict do nothing",
            [failed, rt.now()],
        )
    return failed


def retry_deletions(run: Run) -> None:
    rt = run.rt
    left = retry_remembered(run)
    run.console.result(f"Deleted {run.counts['files_retried']:,} files; {left:,} are left.")
    if left:
        raise_alert(rt, _ALERT, "warning", f"Storage still refuses to delete {left:,} files.")


def retry_remembered(run: Run) -> int:
    """Try each remembered file once, and return how many are left."""
    rt, after = run.rt, ""
    if scalar(rt.db, "select exists (select from undeleted_files)"):
        rt.db.execute(_FORGET_KEYS_IN_USE)
    query = "select array(select key from undeleted_files where key > %s order by key limit %s)"
    while keys := scalar(rt.db, query, [after, _KEYS_AT_ONCE]):
        deleted = list(set(keys) - set(delete_files(rt, keys)))
        rt.db.execute("delete from undeleted_files where key = any(%s)", [deleted])
        run.counts["files_retried"] += len(deleted)
        after = keys[-1]
        # Not paused: while storage is down, that would start over without end.
        if run.out_of_time:
            break
    left: int = scalar(rt.db, "select count(*) from undeleted_files")
    if not left:
        clear_alert(rt, _ALERT)
    return left
