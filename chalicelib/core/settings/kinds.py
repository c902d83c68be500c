from typing import Annotated

from pydantic import BeforeValidator

ADDRESS = r"^https?://[^\s/]+"


def _split(value: object) -> object:
    if isinstance(value, str):
        return [part.strip() for part in value.split(",") if part.strip()]
    return value


CommaSeparated = Annotated[tuple[str, ...], BeforeValidator(_split)]
