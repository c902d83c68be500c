"""The commands that print YouTube's quota, videos and related channels."""

from typing import Any

from chalicelib.actions import youtube_status, youtube_videos
from chalicelib.actions.scope import command_line
from chalicelib.commands.exporting import chosen_rows, export
from chalicelib.core.refusals import validated
from chalicelib.core.rows import write_rows
from chalicelib.platforms.youtube.api.keys import configured_keys, youtube_is_off
from chalicelib.platforms.youtube.api.quota import next_reset
from chalicelib.platforms.youtube.api.reserve import duty_reserve
from chalicelib.platforms.youtube.channels.eligibility import check_channel
from chalicelib.work.run import Run


def show_quota(run: Run, format: str) -> None:
    if youtube_is_off(run):
        return
    viewer, resets_at = command_line(run.rt), next_reset(run.rt.now())
    rows = [
        (project, bucket, quota.limit, quota.left, resets_at)
        for project, bucket, quota in youtube_status.quota_by_project(viewer)
    ]
    write_rows(run.console.out, format, ("project", "bucket", "limit", "left", "resets_at"), rows)
    run.console.note(f"Duty work keeps a reserve of {duty_reserve(run.rt)} shared units.")
    refusals = youtube_status.disabled_keys(viewer)
    for place, key in enumerate(configured_keys(run.rt), 1):
        if reason := refusals.get(key.fingerprint):
            run.console.note(f"Key {place} ({key.fingerprint}) is disabled: {reason}.")


def export_videos(run: Run, format: str, **options: Any) -> None:
    listing = chosen_rows(run, youtube_videos.list_videos, youtube_videos.VideoFilter, **options)
    columns = (
        "video_id",
        "title",
        "published_at",
        "duration_seconds",
        "is_short",
        "view_count",
        "like_count",
        "comment_count",
        "score",
        "outlier_multiple",
        "profile_id",
        "removed_at",
        *("outlier_basis", "outlier_age_days", "url", "handle", "profile_title", "profile_url"),
    )
    # A filter is applied channel by channel, so that is the order in which its rows come cheaply.
    listing = listing if options["workspace"] or options["filter"] else listing.ordered_by("id")
    export(run, format, listing, columns, sized_like="youtube_videos")


def mark_short(run: Run, video_id: str, mark: str) -> None:
    change = validated(youtube_videos.ShortMark, {"mark": mark})
    run.console.result(youtube_videos.mark_short(command_line(run.rt), video_id, change).message)


def list_related(run: Run, profile_id: int, format: str) -> None:
    check_channel(run.rt, profile_id)
    listing = youtube_videos.list_related(command_line(run.rt), profile_id)
    details = ("handle", "external_id", "title", "followers_count", "source")
    related = listing.pick(("rank", "profile_id", *details, "score"))
    rows = [(*row, round(score, 2)) for *row, score in related]
    write_rows(run.console.out, format, ("rank", "id", *details, "score"), rows)
