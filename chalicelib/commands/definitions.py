"""The kinds of entry in the table."""

import pkgutil
from collections.abc import Callable
from dataclasses import dataclass, field
from datetime import date, datetime, timedelta
from typing import Any, BinaryIO

LAMBDA_SECONDS = 900


def load(path: str) -> Callable[..., None]:
    """Import `package.module:function`. Entries name their code so that reading them is cheap."""
    function: Callable[..., None] = pkgutil.resolve_name(f"chalicelib.{path}")
    return function


@dataclass(frozen=True)
class Option:
    """`--dry-run` is an option and `FILE` an argument; either becomes a keyword of the function."""

    name: str
    help: str
    # str, int, bool, datetime.date, a tuple of choices, or BinaryIO for a file's content.
    type: Any = str
    default: Any = None
    required: bool = False
    multiple: bool = False
    minimum: int = 1  # Of an int.

    @property
    def is_argument(self) -> bool:
        return not self.name.startswith("--")

    @property
    def is_file(self) -> bool:
        return self.type is BinaryIO

    @property
    def keyword(self) -> str:
        keyword = self.name.removeprefix("--").replace("-", "_").lower()
        return "from_" if keyword == "from" else keyword

    @property
    def unset(self) -> Any:
        """The value that the function gets when the option is not given."""
        if self.multiple:
            return ()
        return False if self.type is bool else self.default


DRY_RUN = Option("--dry-run", "Report what would happen and write nothing.", bool)
YES = Option("--yes", "Do not ask for confirmation.", bool)
FORMAT = Option("--format", "How to print the rows.", ("table", "csv", "json"), "table")
FILE_FORMAT = Option("--format", "The form of the output.", ("csv", "json"), "csv")
WHOSE = (
    Option("--workspace", "Only this workspace."),
    Option(
        "--filter", "The parameters of a list's address, such as 'min_followers=50000&country=DE'."
    ),
)
PERIOD = (
    Option("--from", "The first day (UTC) of reading or publishing.", date),
    Option("--to", "The last day.", date),
)


@dataclass(frozen=True)
class Command:
    name: str
    function: str  # function(run: Run, **options) -> None
    help: str
    options: tuple[Option, ...] = ()
    schedule: str | None = None  # Five-field cron, in UTC.
    scheduled_options: dict[str, Any] = field(default_factory=dict)
    heartbeat: str | None = None
    seconds: int = LAMBDA_SECONDS  # The time limit on Lambda.
    exclusive: bool = True  # False lets runs overlap: for reading, or changing single rows.
    # False keeps it from the pages and the admin API, which store the output. That suits neither
    # a token nor an export.
    requestable: bool = True
    needs_current_schema: bool = True
    aws_access: tuple[str, ...] = ()  # Beyond the database and queues: "storage", "alert_topic".

    def with_defaults(self, options: dict[str, Any]) -> dict[str, Any]:
        return {option.keyword: option.unset for option in self.options} | options

    def latest_slot(self, now: datetime) -> datetime:
        """The schedule's last tick at or before `now`."""
        from cronsim import CronSim

        assert self.schedule is not None
        return next(CronSim(self.schedule, now + timedelta(seconds=1), reverse=True))
