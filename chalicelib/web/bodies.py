"""Reads a request's JSON body. Chalice's own reader refuses an empty one and accepts NaN."""

from typing import Any, TypeVar, get_origin

from chalice.app import MultiDict, Request
from pydantic import BaseModel
from pydantic_core import from_json

from chalicelib.core.errors import Refusal
from chalicelib.core.refusals import validated

MAX_BODY_BYTES = 256 * 1024

_M = TypeVar("_M", bound=BaseModel)


def too_large(limit: int) -> Refusal:
    return Refusal(413, "body_too_large", f"The body is larger than {limit // 1024} KB.")


def read_json(request: Request) -> Any:
    try:
        body = request.raw_body
        if len(body) > MAX_BODY_BYTES:
            raise too_large(MAX_BODY_BYTES)
        return from_json(body, allow_inf_nan=False) if body.strip() else {}
    except UnicodeError:
        raise Refusal(400, "malformed_json", "The body holds a lone surrogate.") from None
    except ValueError:
        message = f"The body is not valid JSON: {_why_malformed(body)}."
        raise Refusal(400, "malformed_json", message) from None


def _why_malformed(body: str | bytes) -> str:
    """The parser's reason, put plainly where its own words do not name the cause."""
    try:
        from_json(body, allow_inf_nan=True)
    except ValueError as error:
        reason = str(error).replace("recursion limit exceeded", "nested too deeply")
        return reason.replace("unexpected end of hex escape", "lone surrogate or short escape")
    return "NaN and Infinity are not numbers"


def query_values(request: Request, model: type[BaseModel] | None = None) -> dict[str, Any]:
    """An empty value counts as absent, as a form's empty field does. A model's lists may repeat."""
    sent, fields = request.query_params or MultiDict({}), model.model_fields if model else {}
    lists = {name for name, field in fields.items() if get_origin(field.annotation) is list}
    values = {
        name: " ".join(sent.getlist(name) if name in lists else [sent[name]]).strip()
        for name in sent
    }
    return {name: value for name, value in values.items() if value}


def sent_pairs(request: Request) -> list[tuple[str, str]]:
    """Every parameter of the address, as often as it was given."""
    sent = request.query_params or MultiDict({})
    return [(name, value) for name in sent for value in sent.getlist(name)]


def read_model(request: Request, model: type[_M]) -> _M:
    return validated(model, read_json(request))
