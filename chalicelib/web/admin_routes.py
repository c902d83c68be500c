"""The routes of the pages, the admin API and the read API.

Functions are named, not imported, so that a collector's cold start loads none of them. Path
variables are all called `id`, because API Gateway wants siblings to agree.
"""

import pkgutil
from collections.abc import Callable, Iterator
from typing import Any

from chalice.app import Response

from chalicelib.access.tokens import Ability
from chalicelib.web.routes import Call, Route

# Under /api/v1 or /api/admin, by ability. Each list_... is also CSV under /admin/csv.
_READS: dict[Ability, dict[str, str]] = {
    "read": {
        "/workspaces": "imports:list_workspaces",
        "/profiles": "profiles:list_profiles",
        "/profiles/{id}": "profiles:show_profile",
        "/profiles/{id}/publishing": "videos:list_publishing",
        "/profiles/{id}/related": "videos:list_related",
        "/readings": "profiles:list_readings",
        "/videos": "videos:list_videos",
        "/leaderboard": "daily:list_leaderboard",
        "/progress": "daily:list_progress",
        "/coverage": "videos:list_coverage",
        "/exports/{id}": "exports:show_export",
        "/exports/{id}/file": "exports:download_export",
    },
    "admin": {
        "/tokens": "tokens:list_tokens",
        "/tokens/{id}": "tokens:show_token",
        "/usage": "tokens:list_usage",
        "/collectors": "tokens:list_collectors",
        "/jobs": "jobs:list_jobs",
        "/jobs/{id}": "jobs:show_job",
        "/dead-tasks": "system:list_dead_tasks",
        "/imports": "imports:list_imports",
        "/imports/{id}": "imports:show_import",
        "/imports/{id}/items": "imports:list_import_items",
        "/commands": "commands:list_commands",
        "/runs": "commands:list_runs",
        "/command-requests": "commands:list_requests",
        "/command-requests/{id}": "commands:show_request",
        "/quota": "system:list_quota",
        "/alerts": "system:list_alerts",
        "/audit": "system:list_audit",
    },
}

# POST under /api/admin, and as forms under /admin/do.
_CHANGES = {
    "/tokens": "tokens:create_token",
    "/tokens/{id}/revoke": "tokens:revoke_token",
    "/tokens/{id}/delete": "tokens:delete_token",
    "/tokens/{id}/allow-list": "tokens:set_allow_list",
    "/collectors/{id}/pause": "tokens:pause_collector",
    "/collectors/{id}/reinstate": "tokens:reinstate_collector",
    "/jobs/{id}/boost": "jobs:boost_job",
    "/jobs/{id}/cancel": "jobs:cancel_job",
    "/jobs/{id}/retry": "jobs:retry_job",
    "/cancel-jobs": "jobs:cancel_jobs",
    "/retry-jobs": "jobs:retry_jobs",
    "/dead-tasks/retry": "system:retry_tasks",
    "/dead-tasks/discard": "system:discard_tasks",
    "/workspaces": "imports:create_workspace",
    "/imports": "imports:import_profiles",
    "/profiles/{id}/rescrape": "profile_changes:rescrape_profile",
    "/profiles/{id}/tracking": "profile_changes:set_tracking",
    "/profiles/{id}/block": "profile_changes:set_blocked",
    "/profiles/{id}/video-sync": "profile_changes:set_video_sync",
    "/profiles/{id}/handle": "profile_changes:set_handle",
    "/profiles/{id}/unwatch": "profile_changes:unwatch_profile",
    "/profiles/{id}/erase": "profile_changes:erase_profile",
    "/videos/{id}/short": "videos:mark_short",
    "/command-requests": "commands:run_command",
}
_IN_STEPS = ("operations.jobs:cancel_jobs", "operations.jobs:retry_jobs")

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


def load(name: str) -> Callable[..., Any]:
    loaded: Callable[..., Any] = pkgutil.resolve_name(f"chalicelib.web.{name}")
    return loaded


def error_page(call: Call, error: Exception) -> Response:
    reply: Response = load("browser.serving:error_page")(call, error)
    return reply


def _route(
    method: str, path: str, ability: Ability | None, server: str, function: str = ""
) -> Route:
    """`server(call, route, id=...)` checks the caller and calls the route's function."""

    def view(call: Call, **variables: str) -> Response:
        reply: Response = load(server)(call, route, **variables)
        return reply

    view.__name__ = (function or server).partition(":")[2]
    route = Route(
        *(method, path, view, ability, ""),
        guard_in_view=True,
        function=function,
        by_cookie=not path.startswith("/api/"),
        in_steps=function in _IN_STEPS,
    )
    return route


def _routes() -> Iterator[Route]:
    for ability, reads in _READS.items():
        root = "/api/v1" if ability == "read" else "/api/admin"
        for path, name in reads.items():
            name = f"operations.{name}"
            yield _route("GET", root + path, ability, "json_api:answer", name)
            if ":list_" in name:
                yield _route("GET", f"/admin/csv{path}", ability, "browser.downloads:csv", name)
    for path, name in _CHANGES.items():
        name = f"operations.{name}"
        yield _route("POST", f"/api/admin{path}", "admin", "json_api:answer", name)
        yield _route("POST", f"/admin/do{path}", "admin", "browser.forms:submit", name)
    for ability, pages in _PAGES.items():
        for path, name in pages.items():
            yield _route("GET", f"/admin{path}", ability, "browser.serving:page", f"browser.{name}")
    yield _route("GET", "/", None, "browser.signing_in:home")
    yield _route("GET", "/admin/static/{id}", None, "browser.rendering:static_file")
    yield _route("GET", "/admin/sign-in", None, "browser.signing_in:sign_in_form")
    yield _route("POST", "/admin/sign-in", None, "browser.signing_in:sign_in")
    yield _route("POST", "/admin/sign-out", "read", "browser.signing_in:sign_out")


ROUTES = tuple(_routes())
