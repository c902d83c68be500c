"""The import commands: each reads a file, hands it to its importer and prints the outcome."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import BinaryIO

from chalicelib.core.errors import PostboxError
from chalicelib.core.rows import write_rows
from chalicelib.core.run import Run
from chalicelib.imports import runs
from chalicelib.imports.lists import read_list
from chalicelib.imports.tables import BadRow, text_lines

_LINES_A_STEP = 1000
_NOTHING_USABLE = "The file has no usable row. Nothing was imported."


def import_watchers(
    run: Run, file: BinaryIO, workspace: str, platform: str | None, sync_videos: bool, dry_run: bool
) -> None:
    with _reading(run, file) as lines:
        profiles = read_list(lines, platform)
    with run.console.progress("Queueing", len(profiles.lines)):
        outcome = runs.import_profiles(
            run.rt, profiles, workspace, sync_videos=sync_videos, dry_run=dry_run
        )
    for row in outcome.bad_rows:
        _report(run, row)
    if not outcome.queued + outcome.watched:
        raise PostboxError(_NOTHING_USABLE)
    run.counts.update(queued=outcome.queued, watched=outcome.watched, duplicates=outcome.duplicates)
    run.console.result(
        f"{'Dry run' if dry_run else f'Import {outcome.run_id}'}: {outcome.queued} queued,"
        f" {outcome.watched} watched without a scrape, {outcome.duplicates} duplicates,"
        f" {len(outcome.bad_rows)} bad rows."
    )
    if outcome.queued and not dry_run:
        run.console.note(f"Collectors do the rest. See: postbox imports:show {outcome.run_id}")


def list_imports(run: Run, format: str) -> None:
    rows = runs.latest_runs(run.rt)
    write_rows(run.console.out, format, [column.name for column in rows.description or ()], rows)


def show_import(run: Run, id: int, all: bool, format: str) -> None:
    for _, workspace, state, total, done, failed, waiting, deferred, *_ in runs.latest_runs(
        run.rt, id
    ):
        run.console.note(
            f"Import {id} into {workspace} is {state}: {done} of {total} done, {failed} failed,"
            f" {waiting} waiting, {deferred} deferred."
        )
    rows = runs.items_of(run.rt, id, ["failed", "deferred", *(("waiting", "done") if all else ())])
    write_rows(run.console.out, format, [column.name for column in rows.description or ()], rows)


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
