"""Stores imported readings in batches. They fill gaps, and replace a count only when asked to."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from datetime import date

from chalicelib.analytics.boards.refresh import outdate_rollups
from chalicelib.collectors.jobs import lock_queueing
from chalicelib.core.names import checked_name
from chalicelib.core.runtime import Runtime
from chalicelib.imports.history import Reading
from chalicelib.imports.tables import BadRow
from chalicelib.platforms.links import Link
from chalicelib.platforms.registry import PLATFORMS
from chalicelib.profiles.history import ensure_profiles, store_history
from chalicelib.profiles.known import REFUSALS, Known
from chalicelib.profiles.watchers import add_watchers
from chalicelib.profiles.workspaces import ensure_workspace

BATCH_SIZE = 20_000


@dataclass
class Backfill:
    stored: int = 0  # Rows that added a day, or filled or replaced a count.
    unchanged: int = 0
    profiles: int = 0
    differing: int = 0  # Days that were stored with other counts.
    held: int = 0  # Lone spikes and zeros, which wait in `readings:held`. Each is reported.


def import_history(
    rt: Runtime,
    rows: Iterable[Reading | BadRow],
    workspace: str,
    report: Callable[[BadRow], None],
    replace: bool = False,
    dry_run: bool = False,
) -> Backfill:
    """Each batch commits, so an interrupted import is finished by running it again."""
    if dry_run:
        with rt.db.transaction(force_rollback=True):
            return import_history(rt, rows, workspace, report, replace)
    writer = _Writer(rt, checked_name(workspace), report, replace)
    batch: list[Reading] = []
    for row in rows:
        if isinstance(row, BadRow):
            report(row)
            continue
        batch.append(row)
        if len(batch) == BATCH_SIZE:
            writer.store(batch)
            batch = []
    if batch:
        writer.store(batch)
    return writer.outcome


class _Writer:
    def __init__(
        self, rt: Runtime, workspace: str, report: Callable[[BadRow], None], replace: bool
    ) -> None:
        self._rt, self._workspace, self._report, self._replace = rt, workspace, report, replace
        self._profile_ids: set[int] = set()
        self.outcome = Backfill()

    def store(self, batch: list[Reading]) -> None:
        rt = self._rt
        with rt.db.transaction():
            lock_queueing(rt)
            profiles = self._profiles(dict.fromkeys(reading.link for reading in batch))
            days: dict[tuple[int, date], list[int | None]] = {}
            usable = len(batch)
            for line, link, day, counts in batch:
                profile_id, refusal = profiles[link]
                if refusal:
                    self._report(BadRow(line, link.reference, REFUSALS[refusal]))
                    usable -= 1
                elif (profile_id, day) in days:
                    days[profile_id, day] = self._merge(days[profile_id, day], counts)
                else:
                    days[profile_id, day] = counts
            stored = self._write(days) if days else 0
        self._profile_ids.update(profile_id for profile_id, _ in days)
        self.outcome.stored += stored
        self.outcome.unchanged += usable - stored
        self.outcome.profiles = len(self._profile_ids)

    def _merge(self, earlier: list[int | None], later: list[int | None]) -> list[int | None]:
        """Two rows for one day combine as they would if they were in different batches."""
        winner, loser = (later, earlier) if self._replace else (earlier, later)
        return [b if a is None else a for a, b in zip(winner, loser, strict=True)]

    def _profiles(self, links: Iterable[Link]) -> dict[Link, Known]:
        profiles: dict[Link, Known] = {}
        for name, platform in PLATFORMS.items():
            keys = (link.reference for link in links if link.platform == name)
            found = ensure_profiles(self._rt, name, platform.key_column, keys)
            profiles |= {Link(name, key): known for key, known in found.items()}
        return profiles

    def _write(self, days: dict[tuple[int, date], list[int | None]]) -> int:
        workspace_id = ensure_workspace(self._rt, self._workspace)
        changed, differing = store_history(self._rt, days, self._replace)
        self.outcome.differing += differing
        # Watchers are locked last, as they are when a job is completed.
        add_watchers(self._rt, workspace_id, sorted({profile_id for profile_id, _ in days}))
        outdate_rollups(self._rt)
        return changed
