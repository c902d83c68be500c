"""What differs between the platforms on a profile's page and on the boards."""

from collections.abc import Callable
from typing import Any, NamedTuple

from chalicelib.actions import empty_figures, instagram, youtube_videos
from chalicelib.web.browser.visits import Visit


class Parts(NamedTuple):
    counts: tuple[str, ...]  # Those that its readings have.
    followers: str  # What it calls them.
    content: str  # What its creators publish.
    watched_content: str  # The part of that which has views.
    engagement_per: str
    follows_renames: bool  # Whether a profile is found again under a new handle by itself.
    template: str
    load: Callable[[Visit, int], dict[str, Any]]  # The template's values for a profile.


def _posts(visit: Visit, id: int) -> dict[str, Any]:
    posts = instagram.list_posts(visit.viewer, instagram.PostFilter(profile_id=id))
    return {"posts": visit.page_of(posts, 12)}


def _channel(visit: Visit, id: int) -> dict[str, Any]:
    viewer = visit.viewer
    filters = visit.query_as(youtube_videos.VideoFilter).model_copy(update={"profile_id": id})
    return {
        "videos": visit.page_of(youtube_videos.list_videos(viewer, filters), 10),
        "why_empty": empty_figures.why_empty(viewer, id),
        "order": filters.order,
        "weekdays": youtube_videos.list_publishing(viewer, id).first(7),
        "related": youtube_videos.list_related(viewer, id).first(20),
    }


PARTS = {
    "instagram": Parts(
        counts=("followers_count", "following_count", "post_count"),
        followers="Followers",
        content="posts",
        watched_content="reels",
        engagement_per="follower",
        follows_renames=False,
        template="posts.html",
        load=_posts,
    ),
    "youtube": Parts(
        counts=("followers_count", "video_count", "view_count"),
        followers="Subscribers",
        content="videos",
        watched_content="videos",
        engagement_per="view",
        follows_renames=True,
        template="channel.html",
        load=_channel,
    ),
}
