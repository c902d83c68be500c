"""`youtube:quota`."""

from typing import get_args

from chalicelib.core.rows import write_rows
from chalicelib.platforms.youtube.api.keys import configured_keys, youtube_is_off
from chalicelib.platforms.youtube.api.quota import Bucket, next_reset, project_quota
from chalicelib.platforms.youtube.api.reserve import duty_reserve
from chalicelib.work.run import Run


def show_quota(run: Run, format: str) -> None:
    rt = run.rt
    if youtube_is_off(run):
        return
    keys, resets_at = configured_keys(rt), next_reset(rt.now())
    rows = [
        (project, bucket, *project_quota(rt, project, bucket), resets_at)
        for project in dict.fromkeys(key.project for key in keys)
        for bucket in get_args(Bucket)
    ]
    write_rows(run.console.out, format, ("project", "bucket", "limit", "left", "resets_at"), rows)
    run.console.note(f"Duty work keeps a reserve of {duty_reserve(rt)} shared units.")
    query = "select fingerprint, reason from youtube_disabled_keys"
    refusals: dict[str, str] = dict(rt.db.execute(query).fetchall())
    for place, key in enumerate(keys, 1):
        if reason := refusals.get(key.fingerprint):
            run.console.note(f"Key {place} ({key.fingerprint}) is disabled: {reason}.")
