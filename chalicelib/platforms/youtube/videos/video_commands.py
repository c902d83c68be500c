"""Exporting videos, and marking one as a Short."""

from collections.abc import Iterator

from chalicelib.core.errors import PostboxError
from chalicelib.core.runtime import Runtime
from chalicelib.profiles.export import BATCH_SIZE, Batch, export_batches
from chalicelib.work.run import Run

# A column's name, and its SQL.
VIDEO_COLUMNS = {
    "video_id": "v.video_id",
    "title": "v.title",
    "published_at": "v.published_at",
    "duration_seconds": "v.duration_seconds",
    "is_short": "v.is_effective_short",
    "view_count": "v.view_count",
    "like_count": "v.like_count",
    "comment_count": "v.comment_count",
    "score": "s.score",
    "outlier_multiple": "s.outlier_multiple",
    "profile_id": "v.social_profile_id",
    "removed_at": "v.removed_at",
}

_VIDEOS = f"""
    select v.id, {", ".join(VIDEO_COLUMNS.values())} from youtube_videos v
    left join latest_video_score(v.id) s on true
    where v.id > %s order by v.id limit %s
"""


def video_batches(rt: Runtime) -> Iterator[Batch]:
    after = 0
    while batch := rt.db.execute(_VIDEOS, [after, BATCH_SIZE], prepare=False).fetchall():
        yield [row[1:] for row in batch]
        after = batch[-1][0]


def export_videos(run: Run, format: str) -> None:
    export_batches(run, format, tuple(VIDEO_COLUMNS), video_batches, "youtube_videos")


def mark_short(run: Run, video_id: str, mark: str) -> None:
    marked = run.rt.db.execute(
        "update youtube_videos set is_short = %s where video_id = %s returning is_effective_short",
        [{"short": True, "regular": False, "auto": None}[mark], video_id],
    ).fetchone()
    if marked is None:
        raise PostboxError(f"There is no video {video_id}. See `postbox videos:export`.")
    run.console.result(f"{video_id} counts as a {'Short' if marked[0] else 'regular video'}.")
