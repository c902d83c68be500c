"""`make docs`: writes the pages that derive from the code."""

import json
from pathlib import Path

from pydantic import BaseModel
from pydantic_settings import BaseSettings

from chalicelib.commands.table import SECTIONS
from chalicelib.core.settings import Settings
from chalicelib.core.settings.secrets import Secrets
from chalicelib.web import application, openapi
from chalicelib.work.queues import QUEUES
from tests.schema_page import page_of_a_new_database
from tests.support.markdown import GENERATED, table

DOCS = Path(__file__).parent.parent / "docs"


def _option(option):
    if option.is_argument or option.type is bool:
        usage = option.name
    elif isinstance(option.type, tuple):
        usage = f"{option.name} {'|'.join(option.type)}"
    else:
        value = {"int": "N", "date": "YYYY-MM-DD", "BinaryIO": "FILE"}.get(option.type.__name__)
        usage = f"{option.name} {value or 'TEXT'}"
    notes = [
        option.help,
        "Required." if option.required else "",
        "Can be repeated." if option.multiple else "",
        "" if option.default is None else f"Default: `{option.default}`.",
    ]
    return f"- `{usage}`: {' '.join(filter(None, notes))}"


def commands_page():
    parts = [
        "# Commands",
        GENERATED,
        "Run a command as `postbox NAME`, whether or not `serve` is running, or in a deployed "
        "stack as `postbox --stage S NAME`. Results go to standard output, progress and notes to "
        "standard error. Exit 0 is success, 1 failure and 2 wrong usage. Schedules are cron in "
        "UTC. `serve`, `db:backup` and `db:restore` are described in [Running on one machine]"
        "(running.md), `demo` in [The demo](demo.md), and the `aws:` commands in "
        "[Deploying to AWS](aws.md).",
    ]
    for section in SECTIONS:
        parts.append(f"## {section.__doc__}")
        for command in section.COMMANDS:
            parts += [f"### {command.name}", command.help]
            if command.options:
                parts.append("\n".join(map(_option, command.options)))
            if command.schedule:
                parts.append(
                    f"Schedule `{command.schedule}`, heartbeat `{command.heartbeat}`, "
                    f"{command.seconds} s on Lambda."
                )
    queues = [(f"`{q.name}`", f"{q.seconds} s", q.tries, q.concurrency) for q in QUEUES.values()]
    parts += ["## Queues", table(("Queue", "Time limit", "Tries", "Workers"), *queues)]
    return "\n\n".join(parts) + "\n"


def _default(value):
    if isinstance(value, tuple):
        value = ",".join(value)
    if isinstance(value, bool):
        value = str(value).lower()
    return "" if value in (None, "") else f"`{value}`"


def settings_page():
    parts = ["# Settings", GENERATED, "Every setting is an environment variable."]
    groups = [base for base in Settings.__bases__ if base not in (BaseSettings, BaseModel)]
    for group in (*reversed(groups), Secrets):
        rows = [
            (f"`{name.upper()}`", _default(field.default), field.description)
            for name, field in group.model_fields.items()
        ]
        parts += [f"## {group.__doc__}", table(("Variable", "Default", "Meaning"), *rows)]
    return "\n\n".join(parts) + "\n"


def pages():
    return {
        "commands.md": commands_page(),
        "settings.md": settings_page(),
        "openapi.json": json.dumps(openapi.document(application.ROUTES), indent=1) + "\n",
    }


if __name__ == "__main__":
    for name, text in (pages() | {"schema.md": page_of_a_new_database()}).items():
        (DOCS / name).write_text(text, "utf-8")
