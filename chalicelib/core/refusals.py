"""Errors that have both a status for the web and an exit code for the command line."""

from typing import Any, TypeVar

from pydantic import BaseModel, ValidationError

from chalicelib.core.errors import PostboxError, Refusal, UsageError

_M = TypeVar("_M", bound=BaseModel)


class NotFound(Refusal, PostboxError):
    def __init__(self, what: str) -> None:
        super().__init__(404, "not_found", f"There is no such {what}.")


class Invalid(Refusal, UsageError):
    def __init__(self, message: str, errors: dict[str, list[str]]) -> None:
        super().__init__(422, "validation_failed", message, errors=errors)


def validated(model: type[_M], values: Any) -> _M:
    try:
        return model.model_validate(values)
    except ValidationError as invalid:
        errors: dict[str, list[str]] = {}
        for error in invalid.errors():
            field = ".".join(map(str, error["loc"])) or "body"
            reason = "Input should be an object" if error["type"] == "model_type" else error["msg"]
            errors.setdefault(field, []).append(f"{field}: {reason}.")
        first, *others = (message for messages in errors.values() for message in messages)
        summary = f"{first} (and {len(others)} more)" if others else first
        raise Invalid(summary, errors) from None
