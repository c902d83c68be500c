"""The roster"""

from datetime import date

from chalicelib.commands.definitions import FILE_FORMAT, FORMAT, Command, Option

_ONLY = Option("--workspace", "Only this workspace.")
_IN = Option("--workspace", "The workspace's name.", default="default")

COMMANDS = (
    Command(
        "roster:export",
        "commands.rosters:export_roster",
        "Print each creator with their accounts and fields. `watchers:import` reads the CSV back.",
        (_ONLY, FILE_FORMAT),
        exclusive=False,
        requestable=False,
    ),
    Command(
        "roster:waiting",
        "commands.rosters:list_waiting",
        "List the imported accounts that wait for their first reading.",
        (_ONLY, FORMAT),
        exclusive=False,
        requestable=False,
    ),
    Command(
        "fields:list",
        "commands.rosters:list_fields",
        "List the workspaces' fields.",
        (_ONLY, FORMAT),
        exclusive=False,
    ),
    Command(
        "fields:share",
        "commands.rosters:share_field",
        "Let read tokens see a field.",
        (Option("NAME", "The field's name."), _IN, Option("--undo", "Make it private.", bool)),
        exclusive=False,
    ),
    Command(
        "watchers:daily",
        "commands.rosters:set_daily",
        "Have a watched profile read every day.",
        (
            Option("--profile-id", "The profile's id in `profiles:export`.", int, required=True),
            _IN,
            Option("--until", "The last such day. Without it there is no end.", date),
            Option("--undo", "Return it to the rotation.", bool),
        ),
        exclusive=False,
    ),
)

TASKS: dict[str, str] = {}
