"""Makes large channels PRO, and restores the sync of PRO channels that have lost it."""

from typing import Any

from chalicelib.platforms.youtube.api.keys import youtube_is_off
from chalicelib.platforms.youtube.channels.switches import enable_sync
from chalicelib.platforms.youtube.related.search import request_related
from chalicelib.platforms.youtube.videos.sync import request_sync
from chalicelib.work.run import Run

# Both queries lock their rows, so that a youtube:disable-sync at the same moment is not undone.
# They return the id, the title, whether to sync now, and whether to look for related channels.
_LARGEST = """
    select p.id, p.title, true, p.related_channels_searched_at is null
    from social_profiles p, last_known_subscribers(p.id)
    where may_become_pro(p) and not p.pro_enabled and subscribers >= %s
    order by subscribers desc, p.id limit %s for no key update of p
"""

_WITHOUT_SYNC = """
    select p.id, p.title, not exists (select from youtube_videos where social_profile_id = p.id),
        p.related_channels_searched_at is null
    from social_profiles p left join youtube_video_syncs s on s.social_profile_id = p.id
    where may_become_pro(p) and p.pro_enabled and s.auto_sync_enabled is not true
    order by p.id for no key update of p
"""


def auto_activate(run: Run, dry_run: bool, min_followers: int | None) -> None:
    settings = run.rt.settings
    if not settings.youtube_pro_auto_activation_enabled:
        run.console.result("Auto-PRO is disabled: YOUTUBE_PRO_AUTO_ACTIVATION_ENABLED is false.")
        return
    threshold = settings.youtube_pro_min_followers if min_followers is None else min_followers
    values = [threshold, settings.youtube_pro_max_new_per_run]
    _make_pro(run, _LARGEST, values, dry_run, "Would activate" if dry_run else "Activated")


def repair(run: Run, dry_run: bool) -> None:
    if not run.rt.settings.youtube_pro_repair_enabled:
        run.console.result("The repair is disabled: YOUTUBE_PRO_REPAIR_ENABLED is false.")
        return
    _make_pro(run, _WITHOUT_SYNC, [], dry_run, "Would repair" if dry_run else "Repaired")


def _make_pro(run: Run, query: str, values: list[Any], dry_run: bool, verb: str) -> None:
    rt = run.rt
    if youtube_is_off(run):
        return
    with rt.db.transaction():
        chosen = rt.db.execute(query, values).fetchall()
        if not dry_run:
            enable_sync(rt, [id for id, *_ in chosen], requested_by=None, pro=True)
            request_sync(rt, [id for id, _, needs_sync, _ in chosen if needs_sync])
            request_related(rt, [id for id, _, _, needs_related in chosen if needs_related])
    for profile_id, title, *_ in chosen:
        run.console.note(f"{profile_id}: {title or ''}")
    run.counts["channels"] = len(chosen)
    run.console.result(f"{verb} {len(chosen)} PRO channels.")
