"""Getting data in and out"""

from chalicelib.commands.definitions import Command

COMMANDS: tuple[Command, ...] = ()

TASKS: dict[str, str] = {}
