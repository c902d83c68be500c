"""Rosters, creators and workspaces."""

from typing import Any

from chalice.app import Response

from chalicelib.actions import fields, profiles, rosters, workspaces
from chalicelib.actions.fields import WorkspaceFilter
from chalicelib.actions.models import Id
from chalicelib.actions.profile_search import exact_link
from chalicelib.profiles.fields import MOST_FIELDS
from chalicelib.web.browser.rendering import render
from chalicelib.web.browser.visits import Visit

_MOST_WORKSPACES = 500


def _fields(visit: Visit, workspace: str | None) -> list[fields.Field]:
    return fields.list_fields(visit.viewer, WorkspaceFilter(workspace=workspace)).first(MOST_FIELDS)


def _workspaces(visit: Visit) -> list[workspaces.Workspace]:
    return workspaces.list_workspaces(visit.viewer).first(_MOST_WORKSPACES)


def roster(visit: Visit) -> Response:
    filters = visit.query_as(WorkspaceFilter)
    return render(
        visit,
        "roster",
        creators=visit.page_of(rosters.list_roster(visit.viewer, filters)),
        field_names=list(dict.fromkeys(each.name for each in _fields(visit, filters.workspace))),
        filter=filters,
        workspaces=_workspaces(visit),
    )


def creator(visit: Visit, id: Id) -> Response:
    shown = rosters.show_creator(visit.viewer, id)
    read = [each.profile_id for each in shown.accounts if each.profile_id]
    return render(
        visit,
        "creator",
        creator=shown,
        profiles=[profiles.show_profile(visit.viewer, profile_id) for profile_id in read],
        fields=_fields(visit, shown.workspace),
    )


def waiting(visit: Visit) -> Response:
    filters = visit.query_as(WorkspaceFilter)
    return render(
        visit,
        "waiting",
        waiting=visit.page_of(rosters.list_waiting(visit.viewer, filters)),
        filter=filters,
        workspaces=_workspaces(visit),
    )


def workspace_list(visit: Visit) -> Response:
    return render(
        visit, "workspaces", workspaces=visit.page_of(workspaces.list_workspaces(visit.viewer))
    )


def workspace(visit: Visit, id: Id) -> Response:
    shown = workspaces.find_workspace(visit.viewer, id)
    return render(
        visit,
        "workspace",
        workspace=shown,
        fields=_fields(visit, shown.name),
        at_stake=workspaces.at_stake(visit.rt, id),
    )


def for_profile_list(visit: Visit, filters: profiles.ProfileFilter) -> dict[str, Any]:
    """The first accounts that wait, which the list of profiles shows above its own first page."""
    listing = rosters.list_waiting(visit.viewer, WorkspaceFilter(workspace=filters.workspace))
    if link := exact_link(filters.q or ""):
        listing = listing.only(platform=link.platform, reference=link.reference)
    elif filters.q:
        start = filters.q.removeprefix("@").lower()
        listing = listing.where("starts_with(ltrim(reference, '@'), %(start)s)", start=start)
    # An account that has not been read has nothing else to be filtered by.
    hidden = filters.criteria().keys() - {"q", "workspace", "platform"} or "after" in visit.query
    return {"waiting": None if hidden else listing.only(platform=filters.platform).page(limit=5)}


def for_profile(visit: Visit, profile_id: int) -> dict[str, Any]:
    """What memberships.html shows."""
    memberships = rosters.memberships(visit.viewer, profile_id)
    joined = {each.workspace_id for each in memberships}
    return {
        "memberships": memberships,
        "other_workspaces": [each for each in _workspaces(visit) if each.id not in joined],
    }
