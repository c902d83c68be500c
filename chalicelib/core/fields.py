"""Field types for JSON from outside, limited to what Postgres can store."""

import math
import re
from typing import Annotated, Any

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    ValidationError,
    ValidatorFunctionWrapHandler,
    WrapValidator,
)
from pydantic_core import PydanticCustomError

MAX_DEPTH = 32


class Model(BaseModel):
    # Built on first use: a cold start pays only for the models of its request.
    model_config = ConfigDict(defer_build=True)


def _storable_text(text: str) -> str:
    if "\0" in text:
        raise PydanticCustomError("nul", "Input must not contain the NUL character")
    return text


def _storable_json(value: Any, depth: int = 0) -> Any:
    if isinstance(value, str):
        _storable_text(value)
    elif isinstance(value, float) and not math.isfinite(value):
        raise PydanticCustomError("huge_number", "Input holds a number that is too large")
    elif isinstance(value, dict | list):
        if depth == MAX_DEPTH:
            raise PydanticCustomError("deep", f"Input is nested deeper than {MAX_DEPTH} levels")
        for part in (*value, *value.values()) if isinstance(value, dict) else value:
            _storable_json(part, depth + 1)
    return value


def _unmistakable(value: Any) -> Any:
    """Left alone, pydantic takes true for 1, and the German "15.000" for 15."""
    is_other_text = isinstance(value, str) and not value.strip().lstrip("+-").isdecimal()
    if is_other_text or isinstance(value, bool):
        raise PydanticCustomError("int_type", "Input should be a valid integer")
    return value


def _none_if_malformed(value: Any, validate: ValidatorFunctionWrapHandler) -> Any:
    try:
        return validate(value)
    except ValidationError:
        return None


def split_words(value: Any) -> Any:
    """A list may be typed as text, with spaces, commas or lines between its entries."""
    return re.findall(r"[^\s,;]+", value) if isinstance(value, str) else value


OrNone = WrapValidator(_none_if_malformed)
StorableText = AfterValidator(_storable_text)
Text = Annotated[str, StorableText]
ShortText = Annotated[str, Field(min_length=1, max_length=1000), StorableText]
Count = Annotated[int, Field(ge=0, le=2**63 - 1), BeforeValidator(_unmistakable)]
FreeJson = Annotated[Any, AfterValidator(lambda value: _storable_json(value))]
