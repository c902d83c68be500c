"""Reads the parameters of an address strictly.

A filter that went unnoticed would put one client's rows into another's file.
"""

from collections.abc import Collection, Iterable
from difflib import get_close_matches
from typing import Any, TypeVar, get_origin
from urllib.parse import parse_qsl

from pydantic import BaseModel

from chalicelib.core.refusals import Invalid, validated

_M = TypeVar("_M", bound=BaseModel)


def strict_values(
    sent: Iterable[tuple[str, str]], model: type[BaseModel] | None, others: Collection[str] = ()
) -> dict[str, Any]:
    """The values by name. `others` are known besides the model's fields, and may be empty."""
    fields = model.model_fields if model else {}
    lists = {name for name, field in fields.items() if get_origin(field.annotation) is list}
    values: dict[str, str] = {}
    problems = {}
    for name, value in sent:
        if name not in (*fields, *others) and not name.startswith(getattr(model, "prefixes", ())):
            meant = get_close_matches(name[:100].lower(), [*fields, *others], n=1, cutoff=0.7)
            hint = f"but there is {meant[0]}" if meant else f"only {', '.join([*fields, *others])}"
            problems[name] = "There is no such parameter" + (
                f", {hint}" if fields or others else ""
            )
        elif name not in others and not value.strip():
            problems[name] = "This filter is empty. Leave it out to get all rows"
        elif name in values and name not in lists:
            problems[name] = "This parameter is given more than once"
        values[name] = f"{values.get(name, '')} {value}".strip()
    refuse_any(problems)
    return {name: value for name, value in values.items() if value}


def from_query(model: type[_M], query: str | None, **more: str | None) -> _M:
    """From what follows the "?" of an address, and from further parameters."""
    sent = parse_qsl((query or "").removeprefix("?"), keep_blank_values=True)
    sent += [(name, value) for name, value in more.items() if value is not None]
    return validated(model, strict_values(sent, model))


def refuse_any(problems: dict[str, str]) -> None:
    errors = {name: [f"{name[:120]}: {reason}."] for name, reason in problems.items()}
    for (message,) in errors.values():
        raise Invalid(message, errors)
