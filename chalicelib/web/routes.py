from collections.abc import Callable
from typing import NamedTuple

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

    @property
    def address(self) -> str | None:
        address: str | None = self.request.context.get("identity", {}).get("sourceIp")
        return address


class Route(NamedTuple):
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
    # The path of the action or page that the view serves, so that a collector never loads it.
    # An action brings its own summary and models.
    function: str = ""
    name: str = ""  # An action's operationId, and what the audit log calls it.
    csv_name: str = ""  # Of a list's file. Stored exports find their list by it.
    by_cookie: bool = False  # A session stands in for the bearer token, and the view checks it.
    in_steps: bool = False  # The change commits more than once.


def json_reply(body: str, status: int = 200) -> Response:
    """A reply whose body is already JSON."""
    return Response(body, {"Content-Type": "application/json"}, status)
