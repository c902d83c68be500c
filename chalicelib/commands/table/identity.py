"""Which account a profile is"""

from chalicelib.commands.definitions import DRY_RUN, YES, Command, Option

COMMANDS = (
    Command(
        "profiles:merge",
        "commands.identity:merge_profiles",
        "Make two profiles of one account one, with their history, watchers and posts.",
        (
            Option("--from", "The id of the profile that goes.", int, required=True),
            Option("--into", "The id of the profile that stays.", int, required=True),
            DRY_RUN,
            YES,
        ),
        exclusive=False,
    ),
)

TASKS = {"erase_renamed_profile": "actions.identity:erase_renamed_profile"}
