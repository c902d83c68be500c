"""Stores imported readings in batches. They fill gaps, and replace a count only when asked to."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from datetime import date

from chalicelib.collectors.jobs import lock_queueing
from chalicelib.core.database import scalar
from chalicelib.core.names import checked_name
from chalicelib.core.runtime import Runtime
from chalicelib.imports.history import Reading
from chalicelib.imports.known import REFUSALS, Known
from chalicelib.imports.tables import BadRow
from chalicelib.profiles.columns import COUNTS, PROFILE_URL
from chalicelib.profiles.links import Link
from chalicelib.profiles.workspaces import ensure_workspace

BATCH_SIZE = 20_000

_KEY_COLUMNS = {"instagram": "handle", "youtube": "external_id"}
_COUNTS = ", ".join(COUNTS)

# Existing profiles are left out, since even a conflicting insert would draw an id.
_CREATE = f"""
    insert into social_profiles (platform, {{key}}, canonical_url, created_at)
    select platform, {{key}}, {PROFILE_URL}, %(now)s from (
        select '{{platform}}'::platform as platform, reference as handle, reference as external_id
        from string_to_table(%(references)s, ' ') reference
        where not exists (
            select from social_profiles where platform = '{{platform}}' and {{key}} = reference)
    ) absent on conflict do nothing
"""

_FIND = """
    select {key}, id, import_refusal(profile) from social_profiles profile
    where platform = '{platform}' and {key} = any(string_to_array(%(references)s, ' '))
"""

_STAGE = f"""
    create temporary table staged (id bigint, date date, {" bigint, ".join(COUNTS)} bigint)
    on commit drop
"""

# Profiles, then readings, then watchers: the order in which a completed job locks them.
_TOUCH = """
    update social_profiles profile
    set last_scraped_at = greatest(last_scraped_at, newest), tracking_enabled = true
    from (select id, max(date)::timestamp at time zone 'UTC' as newest from staged group by id) s
    where profile.id = s.id and (last_scraped_at >= newest and tracking_enabled) is not true
"""

_DIFFERING = f"""
    select count(*) from staged new where (
        select {" or ".join(f"old.{c} <> new.{c}" for c in COUNTS)}
        from social_profile_daily_metrics old
        where social_profile_id = new.id and old.date = new.date)
"""
_MERGED = ", ".join(f"coalesce({{winner}}.{c}, {{loser}}.{c})" for c in COUNTS)
_STORE = f"""
    insert into social_profile_daily_metrics as old (social_profile_id, date, taken_at, {_COUNTS})
    select id, date, date::timestamp at time zone 'UTC', {_COUNTS} from staged order by id, date
    on conflict (social_profile_id, date) do update set ({_COUNTS}) = ({_MERGED})
    where ({", ".join(f"old.{c}" for c in COUNTS)}) is distinct from ({_MERGED})
"""
_FILL = _STORE.format(winner="old", loser="excluded")
_REPLACE = _STORE.format(winner="excluded", loser="old")
_WATCH = """
    insert into watchers (workspace_id, social_profile_id, created_at)
    select %(workspace)s, id, %(now)s from (select distinct id from staged) s
    where not exists (
        select from watchers where workspace_id = %(workspace)s and social_profile_id = s.id)
    on conflict do nothing
"""


@dataclass
class Backfill:
    stored: int = 0  # Rows that added a day, or filled or replaced a count.
    unchanged: int = 0
    profiles: int = 0
    differing: int = 0  # Days that were stored with other counts.


def import_history(
    rt: Runtime,
    rows: Iterable[Reading | BadRow],
    workspace: str,
    report: Callable[[BadRow], None],
    replace: bool = False,
) -> Backfill:
    """Each batch commits, so an interrupted import is finished by running it again."""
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
                elif (first := days.setdefault((profile_id, day), counts)) is not counts:
                    # As if the two rows were in different batches.
                    winner, loser = (counts, first) if self._replace else (first, counts)
                    first[:] = [b if a is None else a for a, b in zip(winner, loser, strict=True)]
            stored = self._write(days) if days else 0
        self._profile_ids.update(profile_id for profile_id, _ in days)
        self.outcome.stored += stored
        self.outcome.unchanged += usable - stored
        self.outcome.profiles = len(self._profile_ids)

    def _profiles(self, links: Iterable[Link]) -> dict[Link, Known]:
        db = self._rt.db
        profiles: dict[Link, Known] = {}
        for platform, key in _KEY_COLUMNS.items():
            references = " ".join(link.reference for link in links if link.platform == platform)
            values = {"references": references, "now": self._rt.now()}
            db.execute(_CREATE.format(platform=platform, key=key), values, prepare=False)
            rows = db.execute(_FIND.format(platform=platform, key=key), values, prepare=False)
            profiles |= {Link(platform, name): Known(*known) for name, *known in rows}
        return profiles

    def _write(self, days: dict[tuple[int, date], list[int | None]]) -> int:
        rt = self._rt
        values = {"workspace": ensure_workspace(rt, self._workspace), "now": rt.now()}
        rt.db.execute(_STAGE)
        with rt.db.cursor().copy("copy staged from stdin (format binary)") as copy:
            copy.set_types(["int8", "date", *["int8"] * len(COUNTS)])
            for key, counts in days.items():
                copy.write_row((*key, *counts))
        rt.db.execute(_TOUCH)
        self.outcome.differing += scalar(rt.db, _DIFFERING)
        stored = rt.db.execute(_REPLACE if self._replace else _FILL).rowcount
        rt.db.execute(_WATCH, values)
        return stored
