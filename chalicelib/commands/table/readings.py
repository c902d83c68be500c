"""Doubtful and mistaken readings"""

from datetime import date

from chalicelib.commands.definitions import DRY_RUN, FORMAT, YES, Command, Option

_SELECTION = (
    Option("--profile-id", "This profile's readings.", int),
    Option("--collector", "This collector's readings, by its name or id."),
    Option("--from", "The first day (UTC); by default the earliest.", date),
    Option("--to", "The last day; by default the latest.", date),
)
_CHANGE = (*_SELECTION, DRY_RUN, YES)
_STATES = ("held", "accepted", "rejected", "voided")

COMMANDS = (
    Command(
        "readings:list",
        "commands.readings:list_readings",
        "List a profile's or a collector's stored readings, each with its source.",
        (*_SELECTION, FORMAT),
        exclusive=False,
    ),
    Command(
        "readings:held",
        "commands.readings:list_held",
        "List the readings that are held as doubtful, each with its reason.",
        (*_SELECTION, Option("--state", "Which ones to list.", _STATES, "held"), FORMAT),
        exclusive=False,
    ),
    Command(
        "readings:accept",
        "commands.readings:accept",
        "Store held readings under their own dates.",
        (Option("--id", "One held or rejected reading, from `readings:held`.", int), *_CHANGE),
        exclusive=False,
    ),
    Command(
        "readings:reject",
        "commands.readings:reject",
        "Keep held readings out of the history.",
        (Option("--id", "One held reading, from `readings:held`.", int), *_CHANGE),
        exclusive=False,
    ),
    Command(
        "readings:void",
        "commands.readings:void",
        "Take readings out of the history and the boards. They can be restored.",
        (*_CHANGE, Option("--reason", "Why; kept with the readings.")),
        exclusive=False,
    ),
    Command(
        "readings:restore",
        "commands.readings:restore",
        "Put voided readings back, on the days that have no other reading.",
        (Option("--id", "One reading, from `readings:held --state voided`.", int), *_CHANGE),
        exclusive=False,
    ),
    Command(
        "profiles:lift-bar",
        "commands.readings:lift_bar",
        "Let an erased profile be imported again. Its data stays gone.",
        (Option("PROFILE", "Its link, or its Instagram handle or channel id.", required=True), YES),
        exclusive=False,
    ),
)

TASKS: dict[str, str] = {}
