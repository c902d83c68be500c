"""An admin's word on whether a video is a Short."""

from chalicelib.core.errors import PostboxError
from chalicelib.core.runtime import Runtime

_IS_SHORT = {"short": True, "regular": False, "auto": None}


def set_mark(rt: Runtime, video_id: str, mark: str) -> bool:
    """Return whether the video now counts as a Short."""
    marked = rt.db.execute(
        "update youtube_videos set is_short = %s where video_id = %s returning is_effective_short",
        [_IS_SHORT[mark], video_id],
    ).fetchone()
    if marked is None:
        raise PostboxError(f"There is no video {video_id}. See `postbox videos:export`.")
    return bool(marked[0])
