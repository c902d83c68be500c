"""Getting data in and out"""

from typing import BinaryIO

from chalicelib.commands.definitions import (
    DRY_RUN,
    FILE_FORMAT,
    FORMAT,
    PERIOD,
    WHOSE,
    YES,
    Command,
    Option,
)
from chalicelib.profiles.columns import PLATFORMS

_WORKSPACE = Option("--workspace", "Who watches the profiles; created if new.", default="default")
_PLATFORM = Option("--platform", "The platform of bare handles.", PLATFORMS)
_SHEET = Option("--sheet", "Which sheet of a workbook; by default the first that holds something.")
_ENCODING = Option("--encoding", "The text's encoding, such as cp1251; by default it is detected.")
_DATE_ORDER = Option(
    "--date-order", "How to read 01/02/2024, if the file's other dates do not show.", ("dmy", "mdy")
)

COMMANDS = (
    Command(
        "watchers:import",
        "commands.importing:import_watchers",
        "Start tracking the profiles in a list.",
        (
            Option(
                "FILE",
                "A list, CSV, .xlsx or an app's export of subscriptions; `-` is standard input.",
                BinaryIO,
            ),
            _WORKSPACE,
            _PLATFORM,
            Option(
                "--column",
                "HEADING=ROLE or LETTER=ROLE. The roles are instagram, youtube, account, platform,"
                " creator, workspace, field and ignore.",
                multiple=True,
            ),
            Option("--heading-row", "The row of the headings, or 0 for none.", int, minimum=0),
            _SHEET,
            _ENCODING,
            Option("--sync", "Also take out whoever the list lacks, after showing who.", bool),
            YES,
            Option("--sync-videos", "Also track the YouTube channels' videos.", bool),
            DRY_RUN,
        ),
        exclusive=False,  # Its one transaction takes the lock that all imports share.
    ),
    Command(
        "imports:list",
        "commands.importing:list_imports",
        "Show the progress of the latest hundred imports.",
        (FORMAT,),
        exclusive=False,
    ),
    Command(
        "imports:show",
        "commands.importing:show_import",
        "Show an import's progress, and its failed and deferred items with their reasons.",
        (
            Option("ID", "The import's number.", int),
            Option("--all", "Also list the other items, and how the list was read.", bool),
            FORMAT,
        ),
        exclusive=False,
    ),
    Command(
        "workspaces:list",
        "commands.workspaces:list_workspaces",
        "List the workspaces, and how many profiles each watches.",
        (FORMAT,),
        exclusive=False,
    ),
    Command(
        "workspaces:rename",
        "commands.workspaces:rename_workspace",
        "Give a workspace another name.",
        (Option("NAME", "Its name so far."), Option("NEW_NAME", "Its new name.")),
        exclusive=False,
    ),
    Command(
        "workspaces:delete",
        "commands.workspaces:delete_workspace",
        "Delete a workspace, and stop tracking the profiles that only it watches.",
        (Option("NAME", "The workspace's name."), DRY_RUN, YES),
    ),
    Command(
        "metrics:import",
        "commands.importing:import_metrics",
        "Load history, creating and watching its profiles. By default it only fills gaps.",
        (
            Option("FILE", "CSV or .xlsx with a profile, a date and counts in each row.", BinaryIO),
            _WORKSPACE,
            _PLATFORM,
            Option(
                "--column",
                "HEADING=ROLE or LETTER=ROLE. The roles are url, platform, date, ignore, and the"
                " counts, such as followers_count.",
                multiple=True,
            ),
            _SHEET,
            _ENCODING,
            _DATE_ORDER,
            Option(
                "--replace", "Also correct the stored counts that differ from the file's.", bool
            ),
            DRY_RUN,
        ),
        exclusive=False,
    ),
    Command(
        "tokens:import",
        "commands.importing:import_tokens",
        "Load Sanctum's tokens, so that installed extensions keep working.",
        (
            Option("FILE", "CSV of the table personal_access_tokens.", BinaryIO),
            _ENCODING,
            _DATE_ORDER,
        ),
        exclusive=False,
    ),
    Command(
        "profiles:export",
        "commands.exporting:export_profiles",
        "Print each profile with its newest counts, growth and fields.",
        (*WHOSE, FILE_FORMAT),
        exclusive=False,
        requestable=False,
    ),
    Command(
        "metrics:export",
        "commands.exporting:export_readings",
        "Print every reading. `metrics:import` reads the CSV back.",
        (*WHOSE, *PERIOD, FILE_FORMAT),
        exclusive=False,
        requestable=False,
    ),
)

TASKS = {"import_channels": "platforms.youtube.importing:import_channels"}
