from collections.abc import Callable
from dataclasses import dataclass

from chalice.app import Request, Response
from pydantic import BaseModel

from chalicelib.access.guard import Caller
from chalicelib.access.tokens import Ability
from chalicelib.core.runtime import Runtime


class Call:
    """One request, as a view sees it."""

    caller: Caller  # Set where the route needs an ability.

    def __init__(self, rt: Runtime, request: Request) -> None:
        self.rt = rt
        self.request = request


@dataclass(frozen=True)
class Route:
    """An endpoint. The Chalice app and the OpenAPI document are both made from these."""

    method: str
    path: str
    view: Callable[..., Response]  # view(call, **path_variables)
    ability: Ability | None
    summary: str
    request: type[BaseModel] | None = None
    reply: type[BaseModel] | None = None  # None leaves the route out of the OpenAPI document.
    refusals: tuple[int, ...] = ()  # Statuses beyond those that any guarded route can give.
    cors: bool = False
    # The view does all its work through call.caller.run(), which saves the guard's own round trip.
    guard_in_view: bool = False


def json_reply(body: str, status: int = 200) -> Response:
    """A reply whose body is already JSON."""
    return Response(body, {"Content-Type": "application/json"}, status)
