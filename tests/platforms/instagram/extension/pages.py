"""Instagram's profile pages as public reports describe them. Every figure is made up."""

import json
import zlib
from datetime import UTC, datetime, timedelta
from typing import NamedTuple

VIEWER = "the_viewer"
_NOW = datetime.now(UTC).replace(microsecond=0)


class Reply(NamedTuple):
    body: str = ""
    status: int = 200
    location: str | None = None
    endless: bool = False  # The body is sent, and then the connection is held open.


def id_of(handle):
    return str(zlib.crc32(handle.encode()))


def days_ago(days):
    return _NOW - timedelta(days=days)


def _account(handle):
    return {
        "username": handle,
        "full_name": handle.title(),
        "biography": f"All about {handle}",
        "external_url": f"https://{handle}.invalid/",
        "profile_pic_url": f"https://pictures.invalid/{handle}.jpg",
        "is_private": False,
        "is_verified": True,
        "followed_by_viewer": True,
    }


def flat_user(handle, followers, post_count=0, **changes):
    """The spelling with `follower_count`. Its posts come apart from it."""
    counts = {"follower_count": followers, "following_count": 77, "media_count": post_count}
    kind = {"is_business": True, "category": "Science"}
    return _account(handle) | {"pk": id_of(handle)} | counts | kind | changes


def flat_post(owner, code, age, **changes):
    return {
        "code": code,
        "taken_at": int(days_ago(age).timestamp()),
        "media_type": 1,
        "caption": {"text": f"Caption of {code}"},
        "like_count": 190,
        "comment_count": 10,
        "user": {"pk": id_of(owner), "username": owner},
    } | changes


def feed(*posts):
    edges = [{"node": post} for post in posts]
    return {"data": {"xdt_api__v1__feed__user_timeline_graphql_connection": {"edges": edges}}}


def edge_user(handle, followers, posts=(), **changes):
    """The spelling with `edge_followed_by`, which holds its posts."""
    timeline = {"count": len(posts), "edges": [{"node": post} for post in posts]}
    own = {
        "id": id_of(handle),
        "edge_followed_by": {"count": followers},
        "edge_follow": {"count": 88},
        "edge_owner_to_timeline_media": timeline,
        "is_business_account": False,
        "is_professional_account": True,
        "category_name": "Artist",
    }
    return _account(handle) | own | changes


def edge_post(code, age, **changes):
    return {
        "__typename": "GraphVideo",
        "shortcode": code,
        "taken_at_timestamp": int(days_ago(age).timestamp()),
        "edge_media_to_caption": {"edges": [{"node": {"text": f"Caption of {code}"}}]},
        "edge_liked_by": {"count": 480},
        "edge_media_to_comment": {"count": 20},
        "video_view_count": 9000,
    } | changes


def behind_strangers(user):
    """A document in which the viewer and a suggested account come first, with exact counts."""
    suggested = [edge_user(f"{user['username']}_fans", 222), flat_user("suggested", 333)]
    data = {"viewer": flat_user(VIEWER, 111), "suggested": suggested, "user": user}
    return {"require": [["Relay", "next", [{"__bbox": {"result": {"data": data}}}]]]}


def html(*embedded, text="1.2M followers", script="", **options):
    documents = "".join(
        '<script type="application/json">{}</script>'.format(json.dumps(each).replace("/", r"\/"))
        for each in embedded
    )
    head = '<meta charset="utf-8"><meta property="og:description" content="1.2M Followers">'
    body = f"<main>{text}</main>{documents}<script>{script}</script>"
    return Reply(f"<!doctype html>{head}<body>{body}", **options)


def by_fetch(path):
    return f"fetch('{path}', {{method: 'POST'}}).then((reply) => reply.text());"


def by_xhr(path):
    return f"{{const xhr = new XMLHttpRequest(); xhr.open('POST', '{path}'); xhr.send();}}"


def data(*documents, status=200):
    return Reply("\r\n".join(map(json.dumps, documents)), status)


def profile(handle, followers=1000):
    return html(behind_strangers(flat_user(handle, followers)))
