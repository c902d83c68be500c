"""Calls an operation with a request's values, and audits it if it is a change."""

import io
from collections.abc import Callable
from contextlib import nullcontext
from functools import cache, partial
from typing import Annotated, Any, get_args, get_origin, get_type_hints

from pydantic import BaseModel, Field, TypeAdapter, ValidationError

from chalicelib.access import audit
from chalicelib.access.viewers import Viewer
from chalicelib.commands.dispatch import send_new
from chalicelib.core.console import Console
from chalicelib.core.errors import Refusal
from chalicelib.core.fields import Model
from chalicelib.web.admin_routes import load
from chalicelib.web.bodies import validated
from chalicelib.web.operations.listing import Listing
from chalicelib.work.run import Run

Id = Annotated[int, Field(ge=1, lt=2**63)]


class Done(Model):
    message: str = Field(description="What happened, as the audit log keeps it.")


class Operation:
    def __init__(self, name: str) -> None:
        self.name = name
        self.function = load(name)
        hints = get_type_hints(self.function, include_extras=True)
        self.id: TypeAdapter[Any] | None = TypeAdapter(hints["id"]) if "id" in hints else None
        self.given: type[BaseModel] | None = hints.get("given")
        self.reply: Any = hints["return"]
        lists = issubclass(get_origin(self.reply) or self.reply, Listing)
        self.row: type[BaseModel] | None = get_args(self.reply)[0] if lists else None

    def arguments(self, id: str | None, values: Any) -> dict[str, Any]:
        arguments: dict[str, Any] = {}
        if self.id:
            try:
                arguments["id"] = self.id.validate_python(id)
            except ValidationError:
                raise Refusal(404, "not_found", "There is nothing with this id.") from None
        if self.given:
            arguments["given"] = validated(self.given, values)
        return arguments

    def read(self, viewer: Viewer, id: str | None, values: Any) -> Any:
        return self.function(viewer, **self.arguments(id, values))

    def change(self, viewer: Viewer, id: str | None, values: Any, in_steps: bool) -> Done:
        """The change commits with its audit entry; one that commits `in_steps` comes after it."""
        arguments = self.arguments(id, values)
        given = arguments.get("given")
        make: Callable[[], Done] = partial(self.function, viewer, **arguments)
        if getattr(given, "dry_run", False):
            return make()
        details = given.model_dump(mode="json", exclude_unset=True) if given else {}
        target = str(arguments["id"]) if self.id else None
        with nullcontext() if in_steps else viewer.rt.db.transaction():
            entry = audit.begin(viewer, self.function.__name__, target, details)
            done = make()
            audit.conclude(viewer, entry, done.message)
        send_new(viewer.rt)
        return done


operation = cache(Operation)


def as_command(viewer: Viewer, function: Callable[..., None], **options: Any) -> Done:
    """Call a quick command's function, and answer with what it prints."""
    out = io.StringIO()
    function(Run(viewer.rt, Console(out, out)), **options)
    return Done(message=" ".join(out.getvalue().splitlines()))
