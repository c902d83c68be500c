"""The list of profiles with its filters, and the page that asks before many are changed."""

from datetime import date, timedelta
from typing import Annotated, Any, NamedTuple
from urllib.parse import urlencode

from chalice.app import Response
from pydantic import BeforeValidator, Field

from chalicelib.actions import bulk_changes, fields, profiles
from chalicelib.actions.models import Id
from chalicelib.actions.parameters import strict_values
from chalicelib.actions.workspaces import list_workspaces
from chalicelib.core.errors import PostboxError, UsageError
from chalicelib.core.fields import Model, ShortText, Text, split_words
from chalicelib.core.refusals import Invalid, validated
from chalicelib.web.bodies import sent_pairs
from chalicelib.web.browser import roster_pages
from chalicelib.web.browser.rendering import render
from chalicelib.web.browser.visits import Visit

_MOST_WORKSPACES = 500
_MOST_FIELDS = 1000  # Of all workspaces together.
_NAMED_IN_QUESTION = 10
_TREND_DAYS, _TREND_WIDTH, _TREND_HEIGHT = 30, 72, 22


class Column(NamedTuple):
    name: str
    has_range: bool
    kind: str


class Question(Model):
    """What the list sends, and what the page then asks for."""

    action: bulk_changes.Action = "add"
    ids: Annotated[list[Id], BeforeValidator(split_words)] = Field(default_factory=list)
    all_matching: bool = False
    filter: Text = ""
    workspace: ShortText | None = None
    field: ShortText | None = None
    value: Text | None = None
    until: date | None = None
    back: Text | None = None


def profile_list(visit: Visit) -> Response:
    # A form sends its empty boxes too. A mistyped name is refused, as it is in the API.
    filled = [(name, value) for name, value in sent_pairs(visit.request) if value.strip()]
    values = strict_values(filled, profiles.ProfileFilter, ["after"])
    filters, viewer = validated(profiles.ProfileFilter, values), visit.viewer
    page = visit.page_of(profiles.list_profiles(viewer, filters))
    workspaces = list_workspaces(viewer).first(_MOST_WORKSPACES)
    names = {each.name for each in workspaces}
    counts = profiles.recent_followers(viewer, [row.id for row in page.data], _TREND_DAYS)
    start = visit.rt.today() - timedelta(days=_TREND_DAYS)
    asked = {name: value for name, value in values.items() if name != "after"}
    return render(
        visit,
        "profiles",
        profiles=page,
        filter=filters,
        asked=asked,
        criteria={name: value for name, value in asked.items() if name != "sort"},
        filter_text=urlencode(asked),
        workspaces=workspaces,
        # The address may spell it in another letter case.
        chosen_workspace={name.lower(): name for name in names}.get(
            (filters.workspace or "").lower()
        ),
        columns=_columns(_fields(visit, filters.workspace)),
        cells={row.id: _cells(row.fields, names) for row in page.data},
        trends={id: _trend_line(points, start) for id, points in counts.items()},
        **roster_pages.for_profile_list(visit, filters),
    )


def _fields(visit: Visit, workspace: str | None) -> list[fields.Field]:
    listing = fields.list_fields(visit.viewer, fields.WorkspaceFilter(workspace=workspace))
    return listing.first(_MOST_FIELDS)


def _columns(in_sight: list[fields.Field]) -> list[Column]:
    """One for each name, which several workspaces may use."""
    columns: dict[str, Column] = {}
    for each in in_sight:
        first = columns.setdefault(each.name.lower(), Column(each.name, True, each.kind))
        if "text" in (each.kind, first.kind) or each.kind != first.kind:
            columns[each.name.lower()] = Column(first.name, False, "text")
    return list(columns.values())


def _cells(values: dict[str, Any], workspaces: set[str]) -> dict[str, list[tuple[Any, str]]]:
    """By the column's name in lower case: each value, with its workspace where they disagree."""
    cells: dict[str, list[tuple[Any, str]]] = {}
    for key, value in values.items():
        cells.setdefault(key.lower(), []).append((value, ""))
        for workspace in workspaces if key.endswith(")") else ():
            if (name := key.removesuffix(f" ({workspace})")) != key:
                cells.setdefault(name.lower(), []).append((value, workspace))
    return cells


def _trend_line(points: list[tuple[date, int]], start: date) -> str:
    """The points of a polyline. Its height stands for at least 1%, so that noise stays flat."""
    low, high = min(count for _, count in points), max(count for _, count in points)
    span, middle = max(high - low, high / 100, 1), (high + low) / 2
    return " ".join(
        f"{(day - start).days * _TREND_WIDTH / _TREND_DAYS:.1f},"
        f"{(0.5 - (count - middle) / span) * _TREND_HEIGHT:.1f}"
        for day, count in points
    )


def change_profiles(visit: Visit) -> Response:
    """Says what a change would do. Its button sends the change for exactly these profiles."""
    question, viewer = visit.query_as(Question), visit.viewer
    chosen = {"filter": question.filter} if question.all_matching else {"ids": question.ids}
    listing = preview = problem = None
    if question.all_matching or question.ids:
        listing = bulk_changes.selected_profiles(viewer, validated(bulk_changes.Selection, chosen))
    needs_workspace = question.action not in ("stop", "rescrape")
    workspace = question.workspace if needs_workspace else None
    its_fields = _fields(visit, workspace) if workspace and question.action == "set_field" else []
    change = question.model_dump(include={"action", "field", "value", "until"}, exclude_none=True)
    change |= chosen | {"workspace": workspace}
    is_complete = (workspace or not needs_workspace) and (
        question.field or question.action != "set_field"
    )
    if listing and is_complete:
        try:
            dry_run = validated(bulk_changes.BulkChange, change | {"dry_run": True})
            preview = bulk_changes.change_profiles(viewer, dry_run)
        except (PostboxError, UsageError, Invalid) as refusal:
            problem = str(refusal)
    return render(
        visit,
        "change_profiles",
        question=question,
        ids=" ".join(map(str, question.ids)) if not question.all_matching else None,
        count=listing.count() if listing else 0,
        first=listing.first(_NAMED_IN_QUESTION) if listing else [],
        needs_workspace=needs_workspace,
        workspaces=list_workspaces(viewer).first(_MOST_WORKSPACES),
        fields=its_fields,
        change=change,
        preview=preview,
        problem=problem,
        back=visit.own_page(question.back or visit.url("/social-profiles")),
    )
