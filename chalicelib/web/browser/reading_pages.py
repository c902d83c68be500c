"""Held readings, and voiding and restoring."""

from typing import Any

from chalice.app import Response

from chalicelib.actions import corrections, held_readings
from chalicelib.actions.collectors import collector_names
from chalicelib.actions.profiles import find_profile
from chalicelib.actions.reading_selection import ReadingChange, ReadingSelection
from chalicelib.web.browser.rendering import render
from chalicelib.web.browser.visits import Visit


def _choice(visit: Visit, chosen: ReadingSelection) -> dict[str, Any]:
    """What reading_parts.html needs for its filter and its forms."""
    return {
        "choice": chosen.model_dump(include=set(ReadingSelection.model_fields)),
        "collectors": collector_names(visit.viewer).first(500),
        "profile": find_profile(visit.viewer, chosen.profile_id) if chosen.profile_id else None,
    }


def held(visit: Visit) -> Response:
    viewer, filters = visit.viewer, visit.query_as(held_readings.SetAsideFilter)
    values = _choice(visit, filters)
    readings = visit.page_of(held_readings.list_set_aside(viewer, filters))
    dry_run, matching = ReadingChange(**values["choice"], dry_run=True), None
    if filters.profile_id or filters.collector:
        if filters.state == "held":
            matching = held_readings.accept_readings(viewer, dry_run)
        if filters.state == "voided":
            matching = corrections.restore_readings(viewer, dry_run)
    return render(
        visit, "held_readings", readings=readings, state=filters.state, matching=matching, **values
    )


def stored(visit: Visit) -> Response:
    """The page is the dry run: it shows what its button would void."""
    viewer, chosen = visit.viewer, visit.query_as(ReadingSelection)
    values = _choice(visit, chosen)
    readings = matching = None
    if chosen.profile_id or chosen.collector:
        readings = visit.page_of(corrections.list_stored_readings(viewer, chosen))
        dry_run = corrections.Voiding(**values["choice"], dry_run=True)
        matching = corrections.void_readings(viewer, dry_run)
    return render(visit, "corrections", readings=readings, matching=matching, **values)
