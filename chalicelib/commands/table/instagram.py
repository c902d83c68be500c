"""Instagram"""

from chalicelib.commands.definitions import FILE_FORMAT, PERIOD, WHOSE, Command, Option

COMMANDS = (
    Command(
        "instagram:check",
        "commands.instagram:check",
        "Try the token for Meta's API, and name the step that is missing.",
        exclusive=False,
    ),
    Command(
        "instagram:read",
        "commands.instagram:read",
        "Read waiting profiles through Meta's API, within its hourly allowance.",
        (Option("--alert-only", "Exit 0 even if the reader is off or its token fails.", bool),),
        schedule="* * * * *",
        scheduled_options={"alert_only": True},
        heartbeat="instagram_api_reader",
    ),
    Command(
        "posts:export",
        "commands.instagram:export_posts",
        "Print each Instagram post with its newest counts.",
        (*WHOSE, *PERIOD, FILE_FORMAT),
        exclusive=False,
        requestable=False,
    ),
)

TASKS: dict[str, str] = {}
