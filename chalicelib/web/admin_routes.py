"""The routes of the pages, the admin API and the read API.

Functions are named, not imported, so that a collector's cold start loads none of them. Path
variables are all called `id`, because API Gateway wants siblings to agree.
"""

import pkgutil
from collections.abc import Callable, Iterable, Iterator
from typing import Any, NamedTuple

from chalice.app import Response

from chalicelib.access.tokens import Ability
from chalicelib.web.routes import Call, Route

_JSON = "json_api:answer"


class _Read(NamedTuple):
    name: str  # The operationId.
    path: str
    action: str
    csv_name: str = ""  # Every list has one, and is also a file under /admin/csv.


class _Change(NamedTuple):
    name: str  # The operationId, and what the audit log calls it.
    path: str
    action: str
    in_steps: bool = False  # It commits more than once.


# GET under /api/v1.
_FOR_READERS = (
    _Read("list_workspaces", "/workspaces", "actions.workspaces:list_workspaces", "workspaces"),
    _Read("list_profiles", "/profiles", "actions.profiles:list_profiles", "profiles"),
    _Read("show_profile", "/profiles/{id}", "actions.profiles:show_profile"),
    _Read(
        "list_publishing",
        "/profiles/{id}/publishing",
        "actions.youtube_videos:list_publishing",
        "publishing",
    ),
    _Read(
        "list_related", "/profiles/{id}/related", "actions.youtube_videos:list_related", "related"
    ),
    _Read("list_readings", "/readings", "actions.profiles:list_readings", "readings"),
    _Read("list_videos", "/videos", "actions.youtube_videos:list_videos", "videos"),
    _Read("list_leaderboard", "/leaderboard", "actions.daily:list_leaderboard", "leaderboard"),
    _Read("list_progress", "/progress", "actions.daily:list_progress", "progress"),
    _Read("list_coverage", "/coverage", "actions.youtube_videos:list_coverage", "coverage"),
    _Read("show_export", "/exports/{id}", "actions.exports:show_export"),
    _Read("download_export", "/exports/{id}/file", "web.csv_files:download_export"),
)

# GET under /api/admin.
_FOR_ADMINS = (
    _Read("list_tokens", "/tokens", "actions.tokens:list_tokens", "tokens"),
    _Read("show_token", "/tokens/{id}", "actions.tokens:show_token"),
    _Read("list_usage", "/usage", "actions.tokens:list_usage", "usage"),
    _Read("list_collectors", "/collectors", "actions.collectors:list_collectors", "collectors"),
    _Read("list_jobs", "/jobs", "actions.jobs:list_jobs", "jobs"),
    _Read("show_job", "/jobs/{id}", "actions.jobs:show_job"),
    _Read("list_dead_tasks", "/dead-tasks", "actions.dead_tasks:list_dead_tasks", "dead_tasks"),
    _Read("list_imports", "/imports", "actions.imports:list_imports", "imports"),
    _Read("show_import", "/imports/{id}", "actions.imports:show_import"),
    _Read(
        "list_import_items",
        "/imports/{id}/items",
        "actions.imports:list_import_items",
        "import_items",
    ),
    _Read("list_commands", "/commands", "commands.catalogue:list_commands", "commands"),
    _Read("list_runs", "/runs", "actions.runs:list_runs", "runs"),
    _Read("list_requests", "/command-requests", "commands.catalogue:list_requests", "requests"),
    _Read("show_request", "/command-requests/{id}", "commands.catalogue:show_request"),
    _Read("list_quota", "/quota", "actions.youtube_status:list_quota", "quota"),
    _Read("list_alerts", "/alerts", "actions.alerts:list_alerts", "alerts"),
    _Read("list_audit", "/audit", "actions.alerts:list_audit", "audit"),
)

# POST under /api/admin, and as forms under /admin/do.
_CHANGES = (
    _Change("create_token", "/tokens", "actions.tokens:create_token"),
    _Change("revoke_token", "/tokens/{id}/revoke", "actions.tokens:revoke_token"),
    _Change("delete_token", "/tokens/{id}/delete", "actions.tokens:delete_token"),
    _Change("set_allow_list", "/tokens/{id}/allow-list", "actions.tokens:set_allow_list"),
    _Change("pause_collector", "/collectors/{id}/pause", "actions.collectors:pause_collector"),
    _Change(
        "reinstate_collector",
        "/collectors/{id}/reinstate",
        "actions.collectors:reinstate_collector",
    ),
    _Change("boost_job", "/jobs/{id}/boost", "actions.jobs:boost_job"),
    _Change("cancel_job", "/jobs/{id}/cancel", "actions.jobs:cancel_job"),
    _Change("retry_job", "/jobs/{id}/retry", "actions.jobs:retry_job"),
    _Change("cancel_jobs", "/cancel-jobs", "actions.jobs:cancel_jobs", in_steps=True),
    _Change("retry_jobs", "/retry-jobs", "actions.jobs:retry_jobs", in_steps=True),
    _Change("retry_tasks", "/dead-tasks/retry", "actions.dead_tasks:retry_tasks"),
    _Change("discard_tasks", "/dead-tasks/discard", "actions.dead_tasks:discard_tasks"),
    _Change("create_workspace", "/workspaces", "actions.workspaces:create_workspace"),
    _Change("import_profiles", "/imports", "actions.imports:import_profiles"),
    _Change(
        "rescrape_profile", "/profiles/{id}/rescrape", "actions.profile_changes:rescrape_profile"
    ),
    _Change("set_tracking", "/profiles/{id}/tracking", "actions.profile_changes:set_tracking"),
    _Change("set_blocked", "/profiles/{id}/block", "actions.profile_changes:set_blocked"),
    _Change("set_video_sync", "/profiles/{id}/video-sync", "actions.youtube_videos:set_video_sync"),
    _Change("set_handle", "/profiles/{id}/handle", "actions.profile_changes:set_handle"),
    _Change("unwatch_profile", "/profiles/{id}/unwatch", "actions.profile_changes:unwatch_profile"),
    _Change("erase_profile", "/profiles/{id}/erase", "actions.profile_changes:erase_profile"),
    _Change("mark_short", "/videos/{id}/short", "actions.youtube_videos:mark_short"),
    _Change("run_command", "/command-requests", "commands.catalogue:run_command"),
)

# Under /admin.
_PAGES: dict[Ability, dict[str, str]] = {
    "read": {
        "": "overview:overview",
        "/social-profiles": "creator_pages:profile_list",
        "/social-profiles/{id}": "creator_pages:profile",
        "/social-profiles/{id}/picture": "creator_pages:picture",
        "/leaderboards": "creator_pages:leaderboards",
        "/compare": "creator_pages:compare",
        "/coverage": "creator_pages:coverage",
        "/exports/{id}": "downloads:export",
        "/exports/{id}/file": "downloads:export_file",
    },
    "admin": {
        "/api-management": "fleet_pages:api_management",
        "/api-management/{id}": "fleet_pages:token",
        "/queue": "fleet_pages:queue",
        "/queue/{id}": "fleet_pages:job",
        "/dead-tasks": "fleet_pages:dead_tasks",
        "/imports": "operating_pages:import_list",
        "/imports/{id}": "operating_pages:import_run",
        "/commands": "operating_pages:command_list",
        "/commands/{id}": "operating_pages:command",
        "/command-requests/{id}": "operating_pages:command_request",
        "/alerts": "operating_pages:alerts",
        "/audit": "operating_pages:audit",
    },
}


def load(path: str) -> Callable[..., Any]:
    loaded: Callable[..., Any] = pkgutil.resolve_name(f"chalicelib.{path}")
    return loaded


def error_page(call: Call, error: Exception) -> Response:
    reply: Response = load("web.browser.serving:error_page")(call, error)
    return reply


def _route(method: str, path: str, ability: Ability | None, server: str, **declared: Any) -> Route:
    """`server(call, route, id=...)` checks the caller and calls the route's function."""

    def view(call: Call, **variables: str) -> Response:
        reply: Response = load(f"web.{server}")(call, route, **variables)
        return reply

    by_cookie = server != _JSON
    route = Route(
        method, path, view, ability, "", guard_in_view=True, by_cookie=by_cookie, **declared
    )
    return route


def _read_routes(root: str, ability: Ability, reads: Iterable[_Read]) -> Iterator[Route]:
    for name, path, action, csv_name in reads:
        declared = {"name": name, "function": action, "csv_name": csv_name}
        yield _route("GET", root + path, ability, _JSON, **declared)
        if csv_name:
            yield _route("GET", f"/admin/csv{path}", ability, "browser.downloads:csv", **declared)


def _routes() -> Iterator[Route]:
    yield from _read_routes("/api/v1", "read", _FOR_READERS)
    yield from _read_routes("/api/admin", "admin", _FOR_ADMINS)
    for name, path, action, in_steps in _CHANGES:
        declared = {"name": name, "function": action, "in_steps": in_steps}
        yield _route("POST", f"/api/admin{path}", "admin", _JSON, **declared)
        yield _route("POST", f"/admin/do{path}", "admin", "browser.forms:submit", **declared)
    for ability, pages in _PAGES.items():
        for path, page in pages.items():
            function = f"web.browser.{page}"
            yield _route("GET", f"/admin{path}", ability, "browser.serving:page", function=function)
    yield _route("GET", "/", None, "browser.signing_in:home")
    yield _route("GET", "/admin/static/{id}", None, "browser.rendering:static_file")
    yield _route("GET", "/admin/sign-in", None, "browser.signing_in:sign_in_form")
    yield _route("POST", "/admin/sign-in", None, "browser.signing_in:sign_in")
    yield _route("POST", "/admin/sign-out", "read", "browser.signing_in:sign_out")


ROUTES = tuple(_routes())
