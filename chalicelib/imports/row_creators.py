"""Makes a creator of each row of a list, and fields of its other columns."""

from dataclasses import dataclass, field
from typing import NamedTuple

from chalicelib.core.errors import UsageError
from chalicelib.core.runtime import Runtime
from chalicelib.imports.entries import Entry, ProfileList
from chalicelib.imports.matching import Roster, Row
from chalicelib.profiles import creators, fields
from chalicelib.profiles.creators import Creator


class Column(NamedTuple):
    place: int  # Among an entry's values.
    name: str
    kind: fields.Kind
    stored: fields.Field | None
    is_grouped: bool  # Its numbers are written like 1,200.

    def value(self, entry: Entry) -> str | None:
        cell = entry.values[self.place]
        return (fields.ungrouped(cell) if self.is_grouped else cell) or None


@dataclass
class Changes:
    """What a list does to one workspace's creators. It is worked out before anything is written."""

    roster: Roster
    columns: list[Column]
    notes: list[str]
    new: list[Creator] = field(default_factory=list)
    updated: list[Creator] = field(default_factory=list)
    cleared: int = 0  # Stored values whose cell is empty.


def work_out(
    rt: Runtime, profiles: ProfileList, roster: Roster, is_only_one: bool, dry_run: bool
) -> Changes:
    """Give each of the roster's cells its creator. A real run stores the fields themselves."""
    changes = Changes(roster, *_columns(rt, profiles, roster, is_only_one))
    by_key = {_key(rt, roster, column, dry_run): column for column in changes.columns}
    before = (cell.before for row in roster.rows for cell in row.cells)
    stored = creators.stored(rt, {each.creator_id for each in before if each and each.creator_id})
    taken: dict[int, tuple[Entry, Creator]] = {}
    for row in roster.rows:
        entry = row.entry
        id = _creator_of(row, taken)
        if id in taken:
            creator = taken[id][1]
        elif id or entry.creator or len(row.cells) > 1 or any(entry.values):
            values = {key: column.value(entry) for key, column in by_key.items()}
            creator = Creator(id, roster.id, entry.creator or None, values)
            if id:
                taken[id] = entry, creator
                _compare(changes, creator, *stored.get(id, (None, {})), profiles.names_creators)
            else:
                changes.new.append(creator)
        else:
            continue  # A bare account needs no creator.
        for cell in row.cells:
            cell.creator = creator
    return changes


def _creator_of(row: Row, taken: dict[int, tuple[Entry, Creator]]) -> int:
    """The stored creator of the row's first account that has one, or 0.

    Two rows stay one creator only if they say the same about them.
    """
    for cell in row.cells:
        if cell.before and (id := cell.before.creator_id):
            earlier = taken[id][0] if id in taken else row.entry
            if (earlier.creator, earlier.values) == (row.entry.creator, row.entry.values):
                return id
    return 0


def _compare(
    changes: Changes, creator: Creator, name: str | None, values: creators.Values, renames: bool
) -> None:
    if not renames:
        creator.name = name
    differing = [value for key, value in creator.fields.items() if value != values.get(key)]
    changes.cleared += differing.count(None)
    if differing or creator.name != name:
        changes.updated.append(creator)


def _columns(
    rt: Runtime, profiles: ProfileList, roster: Roster, is_only_one: bool
) -> tuple[list[Column], list[str]]:
    entries = [row.entry for row in roster.rows]
    _require_storable("the creator's name", [entry.creator for entry in entries], entries)
    stored = fields.fields_of(rt, roster.id)
    columns: dict[str, Column] = {}
    notes = []
    for place, heading in enumerate(profiles.fields):
        try:
            name = fields.field_name(heading)
        except UsageError as error:
            raise UsageError(f"The heading {heading[:50]!r} cannot be a field. {error}") from None
        if name.lower() in columns:
            raise UsageError(f"Two columns are called {name!r}. Rename or ignore one of them.")
        cells = [entry.values[place] for entry in entries]
        _require_storable(name, cells, entries)
        filled, old = set(cells) - {""}, stored.get(name.lower())
        if not (filled or old or is_only_one):
            continue  # The column is another workspace's.
        whole_sheet = (cell for entry in profiles.entries for cell in entry.values)
        may_be_number = old is None or old.kind == "number"
        if is_grouped := may_be_number and fields.are_grouped_numbers(filled, whole_sheet):
            example = next(cell for cell in cells if "," in cell)
            notes.append(f"In {name}, {example} is read as {fields.ungrouped(example)}.")
            filled = set(map(fields.ungrouped, filled))
        kind = old.kind if old else fields.kind_of(filled)
        if old and (misfits := {value for value in filled if not fields.fits(kind, value)}):
            line = next(e.line for e in entries if e.values[place] in misfits)
            notes.append(
                f"In {roster.name}, {name} becomes a text field:"
                f" row {line} does not hold {fields.EXPECTED[kind]}."
            )
            kind = "text"
        columns[name.lower()] = Column(place, name, kind, old, is_grouped)
    fields.require_room(len(columns.keys() | stored.keys()))
    return list(columns.values()), notes


def _require_storable(what: str, cells: list[str], entries: list[Entry]) -> None:
    for value in dict.fromkeys(cells):
        if problem := fields.why_unstorable(value):
            line = entries[cells.index(value)].line
            raise UsageError(f"In row {line}, {what} {problem}. Nothing was imported.")


def _key(rt: Runtime, roster: Roster, column: Column, dry_run: bool) -> str:
    """The key of the column's values in `creators.fields`."""
    _, name, kind, stored, _ = column
    if stored is None:
        return f"new {name}" if dry_run else str(fields.create(rt, roster.id, name, kind))
    if kind != stored.kind and not dry_run:
        fields.set_kind(rt, roster.id, stored.id, kind)
    return str(stored.id)
