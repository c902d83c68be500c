"""Calls an action with a request's values, and audits it if it is a change."""

from collections.abc import Callable
from contextlib import nullcontext
from functools import cache, partial
from typing import Any, get_args, get_origin, get_type_hints

from pydantic import BaseModel, TypeAdapter, ValidationError

from chalicelib.access import audit
from chalicelib.access.viewers import Viewer
from chalicelib.actions.listing import Listing
from chalicelib.actions.models import Done
from chalicelib.commands.dispatch import send_new
from chalicelib.core.errors import Refusal
from chalicelib.core.refusals import validated
from chalicelib.web.admin_routes import load
from chalicelib.web.routes import Route


class Action:
    """What a function's annotations say about the requests that it answers."""

    def __init__(self, path: str) -> None:
        self.function = load(path)
        hints = get_type_hints(self.function, include_extras=True)
        self.reply: Any = hints.pop("return")
        self.id: TypeAdapter[Any] | None = TypeAdapter(hints.pop("id")) if "id" in hints else None
        # The query or the body goes to the parameter whose type is a model.
        self.model: type[BaseModel] | None = None
        self.model_keyword = ""
        for keyword, hint in hints.items():
            if issubclass(hint, BaseModel):
                self.model, self.model_keyword = hint, keyword
        lists = issubclass(get_origin(self.reply) or self.reply, Listing)
        self.row: type[BaseModel] | None = get_args(self.reply)[0] if lists else None

    def arguments(self, id: str | None, values: Any) -> dict[str, Any]:
        arguments: dict[str, Any] = {}
        if self.id:
            try:
                arguments["id"] = self.id.validate_python(id)
            except ValidationError:
                raise Refusal(404, "not_found", "There is nothing with this id.") from None
        if self.model:
            arguments[self.model_keyword] = validated(self.model, values)
        return arguments

    def read(self, viewer: Viewer, id: str | None, values: Any) -> Any:
        return self.function(viewer, **self.arguments(id, values))


action_at = cache(Action)


def make_change(viewer: Viewer, route: Route, id: str | None, values: Any) -> Done:
    """The change commits with its audit entry; one that commits in steps comes after it."""
    action = action_at(route.function)
    arguments = action.arguments(id, values)
    body = arguments.get(action.model_keyword)
    make: Callable[[], Done] = partial(action.function, viewer, **arguments)
    if getattr(body, "dry_run", False):
        return make()
    details = body.model_dump(mode="json", exclude_unset=True) if body else {}
    target = str(arguments["id"]) if action.id else None
    with nullcontext() if route.in_steps else viewer.rt.db.transaction():
        entry = audit.begin(viewer, route.name, target, details)
        done = make()
        audit.conclude(viewer, entry, done.message)
    send_new(viewer.rt)
    return done
