"""The Graph API's `fields` parameter, such as `a,b.limit(2){c,d}`."""

import re
from typing import NamedTuple

_HEAD = re.compile(r"(\w+)((?:\.\w+\([^()]*\))*)")
_MODIFIER = re.compile(r"\.(\w+)\(([^()]*)\)")


class Field(NamedTuple):
    modifiers: dict[str, str]
    inner: dict[str, "Field"]


def parse(text: str) -> dict[str, Field]:
    """Raises ValueError for bad syntax."""
    fields, rest = _list(text)
    if rest:
        raise ValueError(rest)
    return fields


def _list(text: str) -> tuple[dict[str, Field], str]:
    fields: dict[str, Field] = {}
    while head := _HEAD.match(text):
        inner: dict[str, Field] = {}
        text = text[head.end() :]
        if text.startswith("{"):
            inner, text = _list(text[1:])
            if not text.startswith("}"):
                break
            text = text[1:]
        fields[head[1]] = Field(dict(_MODIFIER.findall(head[2])), inner)
        if not text.startswith(","):
            return fields, text
        text = text[1:]
    raise ValueError(text)
