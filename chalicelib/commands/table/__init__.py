"""The one table of commands and tasks, a section to a file.

The command line, the Lambda functions, the templates, the local scheduler and the command
reference all derive from it.
"""

from chalicelib.commands.table import (
    collecting,
    daily,
    identity,
    importing,
    instagram,
    operating,
    readings,
    repairs,
    roster,
    videos,
    youtube,
)

SECTIONS = (
    collecting,
    importing,
    roster,
    instagram,
    youtube,
    readings,
    identity,
    daily,
    videos,
    operating,
    repairs,
)

COMMANDS = {command.name: command for section in SECTIONS for command in section.COMMANDS}

# A task's kind, and its handler.
TASKS: dict[str, str] = {
    kind: handler for section in SECTIONS for kind, handler in section.TASKS.items()
}
