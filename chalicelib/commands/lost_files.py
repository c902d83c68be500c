"""`storage:repair`: finds pictures whose files are gone, and has them fetched again."""

from typing import NamedTuple

from chalicelib.core.runtime import Runtime
from chalicelib.platforms.youtube.lost_thumbnails import replace_lost_thumbnails
from chalicelib.profiles.pictures import replace_lost_pictures
from chalicelib.work.run import Run

_OWNERS = (replace_lost_pictures, replace_lost_thumbnails)
_BATCH_SIZE = 250


class Place(NamedTuple):
    owner: int = 0
    after: int = 0


def repair_batch(rt: Runtime, place: Place) -> tuple[Place | None, int]:
    """Return where to go on, or None at the end, and how many pictures were lost."""
    for owner in range(place.owner, len(_OWNERS)):
        last, lost = _OWNERS[owner](rt, place.after if owner == place.owner else 0, _BATCH_SIZE)
        if last is not None:
            return Place(owner, last), lost
    return None, 0


def repair(run: Run) -> None:
    place: Place | None = Place(*run.cursor or ())
    while place is not None:
        place, lost = repair_batch(run.rt, place)
        run.counts["lost"] += lost
        if place is not None:
            run.save_cursor(place)
            run.pause_if_out_of_time()
    run.console.result(f"Lost pictures, queued to be fetched again: {run.counts['lost']:,}.")
