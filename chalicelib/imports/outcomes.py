"""What became of a list, or would."""

import hashlib
from dataclasses import dataclass, field
from typing import NamedTuple

from chalicelib.imports.tables import BadRow


class Leaver(NamedTuple):
    workspace: str
    url: str


@dataclass
class Outcome:
    """A dry run, or a list with nothing usable, has no run.

    Each of the list's accounts is queued, watched, a duplicate or a bad row.
    """

    run_id: int | None = None
    queued: int = 0
    watched: int = 0  # At once, without a scrape.
    duplicates: int = 0
    bad_rows: list[BadRow] = field(default_factory=list)
    repeated: list[BadRow] = field(default_factory=list)  # The duplicates, with their first rows.
    notes: list[str] = field(default_factory=list)  # Sentences on workspaces, fields and creators.
    leaving: list[Leaver] = field(default_factory=list)  # Whom a sync takes out.

    @property
    def is_usable(self) -> bool:
        return self.queued + self.watched > 0

    @property
    def leaving_digest(self) -> str:
        return hashlib.sha256(repr(self.leaving).encode()).hexdigest()[:32]

    @property
    def summary(self) -> str:
        subject = f"Import {self.run_id}" if self.run_id else "Dry run"
        return (
            f"{subject}: {self.queued} queued,"
            f" {self.watched} watched without a scrape, {self.duplicates} duplicates,"
            f" {len(self.bad_rows)} bad rows."
        )
