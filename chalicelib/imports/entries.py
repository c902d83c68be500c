"""What reading a list gives, and what storing it is asked."""

from dataclasses import dataclass, field
from typing import NamedTuple

from chalicelib.platforms.links import Link, Unusable


class Entry(NamedTuple):
    """One row of a list. Its accounts are one creator."""

    line: int  # The row's number in the sheet, or the entry's place in an export.
    # One for each account that the row names, from left to right, with duplicates. A row that
    # names none has one Unusable, so the list is never empty.
    accounts: list[Link | Unusable]
    creator: str = ""  # The creator's name, or "" if the row gives none.
    workspace: str = ""  # "" stands for the import's own workspace.
    values: tuple[str, ...] = ()  # One for each of the list's `fields`. An empty cell is "".


@dataclass
class ProfileList:
    """Every row of a list, in its order. Entries share a line if it is prose with many links."""

    entries: list[Entry] = field(default_factory=list)
    fields: list[str] = field(default_factory=list)  # Headings: distinct, and never empty.
    # Whether a column names the creators. Without one, an import leaves their names alone.
    names_creators: bool = False
