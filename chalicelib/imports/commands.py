"""The import commands: each reads a file, hands it to its importer and prints the outcome."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from typing import BinaryIO

from chalicelib.core.errors import PostboxError
from chalicelib.core.rows import write_query
from chalicelib.imports import backfill, runs, tokens
from chalicelib.imports.history import read_history
from chalicelib.imports.lists import read_list
from chalicelib.imports.sanctum import read_tokens
from chalicelib.imports.subscriptions import unpacked
from chalicelib.imports.tables import BadRow, text_lines
from chalicelib.platforms.youtube.api.keys import NO_KEY
from chalicelib.work.run import Run

_LINES_A_STEP = 1000
_NOTHING_USABLE = "The file has no usable row. Nothing was imported."


def import_watchers(
    run: Run, file: BinaryIO, workspace: str, platform: str | None, sync_videos: bool, dry_run: bool
) -> None:
    with unpacked(file) as content, _reading(run, content) as lines:
        profiles = read_list(lines, platform)
    with run.console.progress(f"Queueing {len(profiles.lines):,} profiles"):
        outcome = runs.import_profiles(
            run.rt, profiles, workspace, sync_videos=sync_videos, dry_run=dry_run
        )
    for row in outcome.bad_rows:
        _report(run, row)
    if not outcome.is_usable:
        raise PostboxError(_NOTHING_USABLE)
    run.counts.update(queued=outcome.queued, watched=outcome.watched, duplicates=outcome.duplicates)
    run.console.result(outcome.summary)
    if outcome.queued and not dry_run:
        run.console.note(f"The rest runs in the background: postbox imports:show {outcome.run_id}")
    if outcome.lacks_key:
        run.console.note(f"{NO_KEY} The channels wait until the workers have a key.")


def import_metrics(
    run: Run,
    file: BinaryIO,
    workspace: str,
    platform: str | None,
    date_order: str | None,
    replace: bool,
) -> None:
    with _reading(run, file) as lines:
        rows = read_history(lines, run.rt.today(), platform, date_order)
        outcome = backfill.import_history(run.rt, rows, workspace, partial(_report, run), replace)
    if not outcome.profiles:
        raise PostboxError(_NOTHING_USABLE)
    run.counts.update(vars(outcome))
    run.console.result(
        f"{outcome.stored} readings stored, {outcome.unchanged} already known,"
        f" {outcome.profiles} profiles watched, {run.counts['bad_rows']} bad rows."
    )
    if outcome.differing:
        fate = "They were replaced." if replace else "They were kept; --replace takes the file's."
        run.console.note(f"{outcome.differing} days were stored with other counts. {fate}")


def import_tokens(run: Run, file: BinaryIO, date_order: str | None) -> None:
    found = read_tokens(text_lines(file), date_order)
    outcome = tokens.import_tokens(run.rt, found.tokens)
    for row in sorted(found.bad_rows + outcome.bad_rows):
        _report(run, row)
    if not outcome.added and not outcome.present:
        raise PostboxError(_NOTHING_USABLE)
    for token in outcome.added:
        if token.foreign_owner:
            run.console.note(
                f"Token {token.id} belonged to {token.foreign_owner}. It is now a collector token."
            )
    for column in found.absent_limits:
        run.console.note(f"The file has no column {column}, so no token got one.")
    run.counts.update(added=len(outcome.added), present=outcome.present)
    run.console.result(
        f"{len(outcome.added)} tokens imported, {outcome.present} already here,"
        f" {run.counts['bad_rows']} bad rows."
    )


def list_imports(run: Run, format: str) -> None:
    write_query(run.console.out, format, runs.latest_runs(run.rt))


def show_import(run: Run, id: int, all: bool, format: str) -> None:
    (progress,) = runs.latest_runs(run.rt, id)
    _, workspace, state, total, done, failed, waiting, deferred, *_ = progress
    run.console.note(
        f"Import {id} into {workspace} is {state}: {done} of {total} done, {failed} failed,"
        f" {waiting} waiting, {deferred} deferred."
    )
    rows = runs.items_of(run.rt, id, ["failed", "deferred", *(("waiting", "done") if all else ())])
    write_query(run.console.out, format, rows)


@contextmanager
def _reading(run: Run, file: BinaryIO) -> Iterator[Iterator[str]]:
    """The file's lines, with a progress bar."""
    size = None
    if file.seekable():
        start = file.tell()
        size = file.seek(0, 2) - file.seek(start)
    with run.console.progress("Reading", size) as advance:

        def lines() -> Iterator[str]:
            characters = 0
            for number, line in enumerate(text_lines(file), 1):
                characters += len(line)
                if number % _LINES_A_STEP == 0:
                    advance(characters)
                    characters = 0
                yield line

        yield lines()


def _report(run: Run, row: BadRow) -> None:
    run.counts["bad_rows"] += 1
    run.console.note(f"Line {row.line}: {row.reason}: {row.text}")
