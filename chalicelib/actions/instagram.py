"""What is Instagram's own: its posts, and the state of its readers."""

from datetime import datetime

from pydantic import Field

from chalicelib.access.viewers import Viewer
from chalicelib.actions.listing import Query
from chalicelib.actions.profile_rows import RowFilter, matching_rows
from chalicelib.actions.status import Verdict
from chalicelib.core.fields import Model
from chalicelib.core.runtime import Runtime
from chalicelib.platforms.instagram.posts import Kind
from chalicelib.platforms.instagram.readers import NO_READER, Readers, readers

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
    if now.has_waiting_jobs and not now.can_read:
        return "failing", f"Jobs are waiting. {NO_READER} {now.api.message}"
    if now.lacks_browser:
        return "warning", f"{now.needing_browser:,} profiles need a browser, and none is connected."
    summary = f"{now.browsers} browsers are connected. {now.api.message}"
    return "ok" if now.api.can_read or now.api.state == "off" else "warning", summary
