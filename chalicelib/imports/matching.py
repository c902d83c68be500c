"""Matches a list with what is stored: each cell's outcome, each row's creator, and who is gone."""

from collections import defaultdict
from dataclasses import dataclass, field
from typing import NamedTuple

from chalicelib.core.errors import UsageError
from chalicelib.core.names import checked_name
from chalicelib.core.runtime import Runtime
from chalicelib.imports.entries import Entry, ProfileList
from chalicelib.imports.rosters import Account, accounts_of
from chalicelib.platforms.links import Link, Unusable
from chalicelib.platforms.registry import PLATFORMS
from chalicelib.profiles.creators import Creator
from chalicelib.profiles.known import REFUSALS, Known
from chalicelib.profiles.workspaces import find_workspace

_STORED = """
    select reference, p.id from string_to_table(%(references)s, ' ') reference,
        profile_by_key(%(platform)s::platform, reference) p
"""


@dataclass(slots=True)
class Cell:
    """An account that the list names."""

    line: int
    account: Link | Unusable
    roster: "Roster | None" = None
    repeats: int | None = None  # The line that named it first.
    profile_id: int | None = None
    refusal: str | None = None
    before: Account | None = None  # As the workspace has it already.
    creator: Creator | None = None


class Row(NamedTuple):
    entry: Entry
    cells: list[Cell]  # Those that join the workspace.


@dataclass(eq=False)
class Roster:
    """The part of a list that goes into one workspace."""

    name: str
    id: int  # 0 while the workspace does not exist.
    accounts: list[Account]  # Before the import.
    rows: list[Row] = field(default_factory=list)
    # The first line of each account, by its profile's id or else its link.
    lines: dict[int | Link, int] = field(default_factory=dict)

    def __post_init__(self) -> None:
        self.by_profile = {each.profile_id: each for each in self.accounts if each.profile_id}
        # A watcher comes after a waiting account of the same name, and so replaces it.
        self.by_link = {
            (each.platform, reference): each
            for each in sorted(self.accounts, key=lambda each: each.profile_id or 0)
            for reference in each.references.split()
        }

    def unlisted(self) -> list[Account]:
        """The accounts that the workspace has and the list has not."""
        named = {cell.account for row in self.rows for cell in row.cells}
        return [
            each
            for each in self.accounts
            if each.profile_id not in self.lines
            and (each.profile_id or (each.platform, each.references) not in named)
        ]


class Matches:
    def __init__(self, rt: Runtime, profiles: ProfileList, workspace: str) -> None:
        self.rt = rt
        self.cells: list[Cell] = []
        self._rosters: dict[int | str, Roster] = {}
        self._by_spelling: dict[str, Roster] = {}
        self._look_up(profiles)
        for entry in profiles.entries:
            self._add(entry, entry.workspace or workspace)
        self.rosters = [roster for roster in self._rosters.values() if roster.rows]

    def _look_up(self, profiles: ProfileList) -> None:
        references: dict[str, list[str]] = defaultdict(list)
        for account in {account for entry in profiles.entries for account in entry.accounts}:
            if isinstance(account, Link):
                references[account.platform].append(account.reference)
        # By platform and reference: the profiles that need no reading, and all that are stored.
        self.known: dict[str, dict[str, Known]] = {}
        self._stored: dict[str, dict[str, int]] = {}
        for platform, names in references.items():
            known = self.known[platform] = PLATFORMS[platform].reads(self.rt).known(names)
            values = {"platform": platform, "references": " ".join(names)}
            rows = self.rt.db.execute(_STORED, values, prepare=False)
            stored: dict[str, int] = dict(rows.fetchall())
            self._stored[platform] = stored | {name: known[name].profile_id for name in known}

    def _roster(self, spelling: str) -> Roster:
        if spelling not in self._by_spelling:
            name = checked_name(spelling)
            id = find_workspace(self.rt, name) or 0
            key = id or name.lower()
            if key not in self._rosters:
                self._rosters[key] = Roster(name, id, accounts_of(self.rt, [id]) if id else [])
            self._by_spelling[spelling] = self._rosters[key]
        return self._by_spelling[spelling]

    def _add(self, entry: Entry, workspace: str) -> None:
        try:
            roster = self._roster(workspace)
        except UsageError as error:
            problem = f"its workspace cannot be used. {error}".rstrip(".")
            for account in entry.accounts:
                text = account.reference if isinstance(account, Link) else account.text
                self.cells.append(Cell(entry.line, Unusable(text, problem)))
            return
        joining = []
        for account in entry.accounts:
            cell = Cell(entry.line, account, roster)
            self.cells.append(cell)
            if isinstance(account, Link) and self._joins(cell, account, roster):
                joining.append(cell)
        if joining:
            roster.rows.append(Row(entry, joining))

    def _joins(self, cell: Cell, link: Link, roster: Roster) -> bool:
        platform, reference = link
        if profile_id := self._stored[platform].get(reference):
            cell.before = roster.by_profile.get(profile_id)
        elif before := roster.by_link.get(link):
            cell.before, profile_id = before, before.profile_id
        cell.profile_id = profile_id
        cell.repeats = roster.lines.get(profile_id or link)
        if cell.repeats is not None:
            return False
        roster.lines[profile_id or link] = cell.line
        if (known := self.known[platform].get(reference)) and known.refusal:
            cell.refusal = REFUSALS[known.refusal]
        return not cell.refusal
