"""Stores imported readings in batches. They fill gaps, and replace a count only when asked to."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from datetime import date
from itertools import groupby
from operator import itemgetter

from chalicelib.analytics.boards.refresh import outdate_boards
from chalicelib.collectors.jobs import lock_queueing
from chalicelib.core.names import checked_name
from chalicelib.core.runtime import Runtime
from chalicelib.imports.history import Reading
from chalicelib.imports.sorting import sorted_on_disk
from chalicelib.imports.tables import BadRow
from chalicelib.platforms.links import Link
from chalicelib.platforms.registry import PLATFORMS
from chalicelib.profiles import history
from chalicelib.profiles.history import Found
from chalicelib.profiles.known import REFUSALS
from chalicelib.profiles.watchers import add_watchers
from chalicelib.profiles.workspaces import ensure_workspace

BATCH_SIZE = 20_000

Counts = list[int | None]
Row = tuple[int, int, date, Counts]  # The number of its profile in the file, its line and its day.
Batch = dict[Link, list[Row]]
Report = Callable[[BadRow], None]


@dataclass
class Backfill:
    stored: int = 0  # Rows that added a day, or filled or replaced a count.
    unchanged: int = 0
    profiles: int = 0
    watched: int = 0  # Those of the profiles that the workspace was made to watch.
    differing: int = 0  # Days that were stored with other counts.
    held: int = 0  # Doubtful rows, and those that repeat a reading which is set aside.


def import_history(
    rt: Runtime,
    rows: Iterable[Reading | BadRow],
    workspace: str,
    report: Report,
    replace: bool = False,
    dry_run: bool = False,
    report_held: Report | None = None,
) -> Backfill:
    """Each batch commits, so an interrupted import is finished by running it again."""
    writer = _Writer(rt, checked_name(workspace), report, report_held or report, replace)
    for batch in _batches(rt, rows, report):
        writer.store(batch, dry_run)
    return writer.outcome


def _batches(rt: Runtime, rows: Iterable[Reading | BadRow], report: Report) -> Iterator[Batch]:
    """A batch has all of a profile's rows, so that each is judged beside its real neighbours."""
    renamed = {
        Link(platform, earlier): Link(platform, handle)
        for platform, earlier, handle in history.renames(rt)
    }
    numbers: dict[Link, int] = {}

    def numbered() -> Iterator[Row]:
        for row in rows:
            if isinstance(row, BadRow):
                report(row)
            else:
                line, link, day, counts = row
                yield numbers.setdefault(renamed.get(link, link), len(numbers)), line, day, counts

    links: list[Link] = []
    batch: Batch = {}
    size = 0
    for number, its_rows in groupby(sorted_on_disk(numbered(), BATCH_SIZE), itemgetter(0)):
        links = links or list(numbers)  # Sorting has read the whole file by now.
        batch[links[number]] = list(its_rows)
        size += len(batch[links[number]])
        if size >= BATCH_SIZE:
            yield batch
            batch, size = {}, 0
    if batch:
        yield batch


class _Writer:
    def __init__(
        self, rt: Runtime, workspace: str, report: Report, report_held: Report, replace: bool
    ) -> None:
        self._rt, self._workspace, self._replace = rt, workspace, replace
        self._report, self._report_held = report, report_held
        self.outcome = Backfill()

    def store(self, batch: Batch, dry_run: bool) -> None:
        with self._rt.db.transaction(force_rollback=dry_run):
            lock_queueing(self._rt)
            usable: dict[Link, Found] = {}
            for link, profile in self._profiles(batch).items():
                if profile.refusal:
                    for _, line, _, _ in batch[link]:
                        self._report(BadRow(line, link.reference, REFUSALS[profile.refusal]))
                else:
                    usable[link] = profile
            if usable:
                self._write(batch, usable)

    def _profiles(self, links: Iterable[Link]) -> dict[Link, Found]:
        profiles: dict[Link, Found] = {}
        for name, platform in PLATFORMS.items():
            keys = (link.reference for link in links if link.platform == name)
            found = history.ensure_profiles(self._rt, name, platform.key_column, keys)
            profiles |= {Link(name, key): profile for key, profile in found.items()}
        return {link: profiles[link] for link in links}

    def _write(self, batch: Batch, profiles: dict[Link, Found]) -> None:
        rt, outcome = self._rt, self.outcome
        days: dict[tuple[int, date], Counts] = {}
        for link, profile in profiles.items():
            for _, _, day, counts in batch[link]:
                key = (profile.profile_id, day)
                days[key] = self._merge(days[key], counts) if key in days else counts
        # A correction leaves a known profile's watchers and tracking as they are.
        watched = sorted({p.profile_id for p in profiles.values() if p.is_new or not self._replace})
        stored = history.store_history(rt, days, self._replace, watched)
        if watched:  # Watchers are locked after profiles, as they are when a job is completed.
            add_watchers(rt, ensure_workspace(rt, self._workspace), watched)
        outdate_boards(rt, stored.first_day, stored.last_day)
        held = self._report_held_rows(batch, profiles, stored.held) if stored.held else 0
        outcome.stored += stored.changed
        outcome.unchanged += sum(len(batch[link]) for link in profiles) - stored.changed - held
        outcome.profiles += len({profile.profile_id for profile in profiles.values()})
        outcome.watched += len(watched)
        outcome.differing += stored.differing
        outcome.held += held

    def _merge(self, earlier: Counts, later: Counts) -> Counts:
        """Two rows for one day combine as they would if they were in different files."""
        winner, loser = (later, earlier) if self._replace else (earlier, later)
        return [b if a is None else a for a, b in zip(winner, loser, strict=True)]

    def _report_held_rows(
        self, batch: Batch, profiles: dict[Link, Found], reasons: dict[tuple[int, date], str]
    ) -> int:
        held = [
            BadRow(line, f"{link.reference}, {day}", reasons[profile.profile_id, day])
            for link, profile in profiles.items()
            for _, line, day, _ in batch[link]
            if (profile.profile_id, day) in reasons
        ]
        for row in held:
            self._report_held(row)
        return len(held)
