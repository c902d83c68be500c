"""Instagram's commands."""

from typing import Any

from chalicelib.actions import instagram
from chalicelib.commands.exporting import chosen_rows, export
from chalicelib.core.errors import PostboxError
from chalicelib.core.runtime import Runtime
from chalicelib.platforms.instagram.api import reader, status
from chalicelib.platforms.instagram.api.allowance import AllowanceSpent
from chalicelib.platforms.instagram.api.checkup import check_up
from chalicelib.platforms.instagram.api.client import Api, why_off
from chalicelib.platforms.instagram.api.state import Trouble
from chalicelib.work.run import Run


def check(run: Run) -> None:
    rt = run.rt
    _require_settings(rt)
    before = status.api_status(rt)
    # A call that is made while throttled would prolong the wait.
    if before.is_throttled:
        raise PostboxError(f"The token was not tried. {before.message}")
    try:
        finding = check_up(Api(rt))
    except AllowanceSpent:
        raise PostboxError(f"The token was not tried. {status.api_status(rt).message}") from None
    if isinstance(finding, Trouble):
        raise PostboxError(finding.reason)
    run.console.result(f"The token works: Postbox reads Instagram as @{finding}.")


def read(run: Run, alert_only: bool) -> None:
    if not alert_only:
        _require_settings(run.rt)
    counts = run.counts
    reader.read_waiting_jobs(run.rt, counts, lambda: run.out_of_time)
    run.console.result(
        f"Read {counts['read']} profiles with {counts['calls']} calls."
        f" {counts['left_to_browsers']} need a browser, and {counts['failed']} failed."
    )
    after = status.api_status(run.rt)
    # On schedule, the reader's own alert tells of a bad token.
    if after.state == "broken" and not alert_only:
        raise PostboxError(after.message)
    run.console.note(after.message)


def _require_settings(rt: Runtime) -> None:
    if reason := why_off(rt):
        raise PostboxError(reason)


def export_posts(run: Run, format: str, **options: Any) -> None:
    posts = chosen_rows(run, instagram.list_posts, instagram.PostFilter, **options)
    export(run, format, posts, posts.fields, sized_like="instagram_posts")
