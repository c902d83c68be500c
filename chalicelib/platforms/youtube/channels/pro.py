"""Makes large channels PRO, and restores the sync of PRO channels that have lost it."""

from typing import Any

from chalicelib.platforms.youtube.api.keys import youtube_is_off
from chalicelib.platforms.youtube.channels.eligibility import FOLLOWERS, video_channels
from chalicelib.platforms.youtube.channels.switches import enable_sync
from chalicelib.platforms.youtube.related.search import request_related
from chalicelib.platforms.youtube.videos.sync import request_sync
from chalicelib.work.run import Run

# Locked, so that a youtube:disable-sync at the same moment is not undone.
_CHOOSE = """
    select p.id, p.title, exists (select from youtube_videos where social_profile_id = p.id),
        p.related_channels_searched_at is not null
    from social_profiles p join {channels} using (id)
    where c.is_tracked and p.pro_auto_activation_blocked_at is null and p.missing_since is null
      and {which} for no key update of p
"""


def auto_activate(run: Run, dry_run: bool, min_followers: int | None) -> None:
    settings = run.rt.settings
    if not settings.youtube_pro_auto_activation_enabled:
        run.console.result("Auto-PRO is disabled: YOUTUBE_PRO_AUTO_ACTIVATION_ENABLED is false.")
        return
    threshold = settings.youtube_pro_min_followers if min_followers is None else min_followers
    which = f"not p.pro_enabled and {FOLLOWERS} >= %s order by {FOLLOWERS} desc, p.id limit %s"
    limits = [threshold, settings.youtube_pro_max_new_per_run]
    _make_pro(run, "activate", which, limits, dry_run, sync_all=True)


def repair(run: Run, dry_run: bool) -> None:
    if not run.rt.settings.youtube_pro_repair_enabled:
        run.console.result("The repair is disabled: YOUTUBE_PRO_REPAIR_ENABLED is false.")
        return
    which = "p.pro_enabled and not c.sync_enabled order by p.id"
    _make_pro(run, "repair", which, [], dry_run, sync_all=False)


def _make_pro(
    run: Run, verb: str, which: str, parameters: list[Any], dry_run: bool, sync_all: bool
) -> None:
    rt = run.rt
    if youtube_is_off(run):
        return
    with rt.db.transaction():
        query = _CHOOSE.format(channels=video_channels(rt), which=which)
        chosen = rt.db.execute(query, parameters).fetchall()
        if not dry_run:
            enable_sync(rt, [row[0] for row in chosen], requested_by=None, pro=True)
            request_sync(
                rt, [key for key, _, has_videos, _ in chosen if sync_all or not has_videos]
            )
            request_related(rt, [key for key, _, _, searched in chosen if not searched])
    for profile_id, title, *_ in chosen:
        run.console.note(f"{profile_id}: {title or ''}")
    run.counts["channels"] = len(chosen)
    deed = f"Would {verb}" if dry_run else f"{verb.removesuffix('e').capitalize()}ed"
    run.console.result(f"{deed} {len(chosen)} PRO channels.")
