"""Which account a profile is"""

from chalicelib.commands.definitions import Command

COMMANDS: tuple[Command, ...] = ()

TASKS: dict[str, str] = {}
