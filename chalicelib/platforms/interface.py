"""What a platform's folder gives the rest of Postbox.

It stores what it has read by calling the functions of the `profiles` package.
"""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from datetime import datetime
from typing import TYPE_CHECKING, Any, Literal, NamedTuple

if TYPE_CHECKING:
    from psycopg.sql import Composable

    from chalicelib.core.runtime import Runtime
    from chalicelib.core.settings import Settings
    from chalicelib.profiles.known import Known
    from chalicelib.work.waits import About, Wait


class NoProfile(ValueError):
    """A link or handle names no profile. The message tells the user why."""


class NoSpareCapacity(Exception):
    """Bonus work must end early. The message tells the operator why."""


class WebAddress(NamedTuple):
    subdomain: str  # In lower case and with its dot, or empty.
    site: str
    segments: list[str]  # Of the decoded path.
    query: str


class Platform(NamedTuple):
    """The part that is cheap to import. A "reference" is text without spaces for one profile."""

    name: str
    label: str
    key_column: Literal["handle", "external_id"]  # What identifies a row of social_profiles.
    rotation_days: Callable[[Settings], int]
    sites: tuple[str, ...]
    # These two return a reference, or raise NoProfile.
    parse_link: Callable[[WebAddress], str]
    parse_handle: Callable[[str], str]
    is_id: Callable[[str], bool]  # Whether bare text is a reference that only this platform has.
    reads: Callable[[Runtime], Reads]


class Duty(NamedTuple):
    """Planning's query, which a platform's own selects from so that one pass does both.

    It has a row for each plannable profile, with its id, handle and last_scraped_at, and:
      is_due        whether it is to be read today, and has not been read yet
      has_priority  whether it is read every day, and first
      is_overdue    whether it was missed on its last turn
    """

    query: Composable
    values: dict[str, Any]


class ImportRun(NamedTuple):
    run_id: int
    workspace_id: int
    created_by: int


class Detour(NamedTuple):
    """Other reads that come before today's duty, and the pace of reads of every kind."""

    ahead: int
    read_lately: int
    first_read: datetime


class Reads(ABC):
    """How reads are asked for. Every `queue_` method is called inside a transaction."""

    # The name of an SQL function of the day's start, with a row for each readable profile:
    #   profile     its row of social_profiles
    #   read_daily  whether the platform wants it read every day
    #   tried       whether any read has been asked for today
    #   planned     whether one was asked for as duty
    #   ended       whether all of them, bonus work aside, are over
    #   cancelled   whether all of those were cancelled
    standing: str
    unit: str  # What its reads are called, in the plural.
    duty_summary: str  # Formatted with the counts of `queue_duty`.

    def __init__(self, rt: Runtime) -> None:
        self.rt = rt

    def why_off(self) -> str | None:
        """Why nothing can be read, such as a missing key."""
        return None

    def obstacle(self) -> Wait | None:
        """What a read that is asked for now would wait for."""
        return None

    def why_unread(self) -> str | None:
        """The obstacle in words, unless it is routine."""
        wait = self.obstacle()
        return wait.reason if wait and wait.level != "ok" else None

    def waits(self, about: About) -> list[Wait]:
        """The reads that are waiting. Tasks that were put off speak for themselves."""
        return []

    def detour(self, since: datetime) -> Detour | None:
        """None if nothing is ahead of duty. `since` starts the time that the pace is taken from."""
        return None

    @abstractmethod
    def queue_duty(self, duty: Duty, dry_run: bool) -> dict[str, int]:
        """Ask for what has not been asked for yet. Return counts, among them `queued`."""

    @abstractmethod
    def queue_first(self, profile_ids: list[int]) -> None:
        """Have these read before all other work."""

    @abstractmethod
    def backlog(self) -> tuple[int, int]:
        """How many profiles wait with priority, and how many without."""

    @abstractmethod
    def bonus_batches(self, candidates: list[int]) -> Iterator[list[int]]:
        """The leading candidates that spare capacity can read. It may raise NoSpareCapacity."""

    @abstractmethod
    def queue_bonus(self, profile_ids: list[int]) -> None:
        """Have these read when there is nothing else to do."""

    @abstractmethod
    def known(self, references: list[str]) -> dict[str, Known]:
        """The profiles that an import need not read: fresh ones, and those that it must refuse."""

    @abstractmethod
    def queue_import(self, run: ImportRun, unknown: list[str], known: dict[str, Known]) -> None:
        """Ask for the unknown references. Their outcome must reach `settle_import_items`."""

    def imports_to_resume(self) -> list[str]:
        """The references of the deferred import items that planning should queue again."""
        return []

    def lock_files(self, profile_id: int) -> list[str]:
        """The keys of the files that the platform keeps for a profile, with their rows locked."""
        return []
