"""What is Instagram's own: its posts, and the state of its readers."""

from datetime import datetime

from pydantic import Field

from chalicelib.access.viewers import Viewer
from chalicelib.actions.listing import Query
from chalicelib.actions.profile_rows import RowFilter, matching_rows
from chalicelib.actions.status import Verdict, verdict_on
from chalicelib.core.fields import Model
from chalicelib.core.runtime import Runtime
from chalicelib.platforms.instagram import waits
from chalicelib.platforms.instagram.posts import Kind
from chalicelib.platforms.instagram.readers import Readers, readers
from chalicelib.work.waits import EVERYTHING

_POST_DETAILS = """
    select page.*, content_url('instagram', shortcode) as url,
        (select handle from social_profiles where id = page.profile_id) as handle
    from page
"""


class PostFilter(RowFilter):
    pass


class Post(Model):
    profile_id: int
    handle: str | None
    shortcode: str
    url: str
    published_at: datetime
    kind: Kind
    caption: str | None
    like_count: int | None = Field(description="Null if the post hides its likes.")
    comment_count: int | None
    view_count: int | None = Field(description="Of a reel.")
    read_at: datetime
    views_read_at: datetime | None


def list_posts(viewer: Viewer, filters: PostFilter) -> Query[Post]:
    """List Instagram posts by profile, the newest first, with their newest counts"""
    source = matching_rows(viewer, "instagram_posts", "published_at", filters)
    order = "profile_id, published_at desc, shortcode desc"
    posts = Query(Post, viewer.rt, source, order, details=_POST_DETAILS)
    return posts.only(profile_id=filters.profile_id)


def show_readers(viewer: Viewer) -> Readers:
    """Show who can read Instagram now, and what is left of the API's allowance"""
    return readers(viewer.rt)


def check_readers(rt: Runtime) -> Verdict:
    now = readers(rt)
    api = now.api.message if now.api_runs or not now.api.can_read else "Meta's API is not running."
    summary = f"Browsers connected: {now.browsers}. {api}"
    state, message = verdict_on(waits.waits(rt, now, EVERYTHING), summary)
    is_api_sound = now.api.state == "off" or (now.api.can_read and now.api_runs)
    return ("warning", summary) if state == "ok" and not is_api_sound else (state, message)
