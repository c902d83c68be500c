"""Getting data in and out"""

from typing import BinaryIO

from chalicelib.commands.definitions import DRY_RUN, FORMAT, Command, Option

_WORKSPACE = Option("--workspace", "Who watches the profiles; created if new.", default="default")
_PLATFORM = Option("--platform", "The platform of bare handles.", ("instagram", "youtube"))

COMMANDS = (
    Command(
        "watchers:import",
        "imports.commands:import_watchers",
        "Start tracking the profiles in a list.",
        (
            Option("FILE", "A pasted list, CSV or TSV; `-` is standard input.", BinaryIO),
            _WORKSPACE,
            _PLATFORM,
            Option("--sync-videos", "Ask for video tracking. Instagram has none.", bool),
            DRY_RUN,
        ),
        exclusive=False,  # Its one transaction takes the lock that all imports share.
    ),
    Command(
        "imports:list",
        "imports.commands:list_imports",
        "Show the progress of the latest hundred imports.",
        (FORMAT,),
        exclusive=False,
    ),
    Command(
        "imports:show",
        "imports.commands:show_import",
        "Show an import's progress, and its failed and deferred items with their reasons.",
        (
            Option("ID", "The import's number.", int),
            Option("--all", "Also list the waiting and done items.", bool),
            FORMAT,
        ),
        exclusive=False,
    ),
)

TASKS: dict[str, str] = {}
