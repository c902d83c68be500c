"""Asks Business Discovery for one profile with its posts, and turns the reply into a result."""

import re
from collections.abc import Iterable
from typing import Annotated, Any, NamedTuple

from pydantic import Field, ValidationError

from chalicelib.core.errors import PostboxError
from chalicelib.core.fields import Count, Model, OrNone, StorableText, Text
from chalicelib.platforms.instagram.api.client import Api
from chalicelib.platforms.instagram.api.replies import Answer
from chalicelib.platforms.instagram.posts import AccountId, Kind

# More than engagement's 12, since the newest are too young to count.
_POSTS = 24
_FEWER_POSTS = 6

_PROFILE_FIELDS = ("username", "followers_count", "media_count", "biography", "website")
_UNLISTED_FIELDS = ("name", "follows_count", "profile_picture_url", "ig_id")
_POST_FIELDS = (
    "timestamp",
    "permalink",
    "media_type",
    "caption",
    "like_count",
    "comments_count",
    "view_count",
)

# What a reading can do without, in the order in which it is given up if Meta names no field.
_DISPENSABLE = (
    frozenset(_UNLISTED_FIELDS),
    frozenset({"view_count"}),
    frozenset({"media", "biography", "website", "caption", "like_count", "comments_count"}),
)

_SHORTCODE = re.compile(r"/(?:p|reels?|tv)/([\w-]+)")

# Checking the length also refuses half an emoji, which could not be stored.
_OptionalText = Annotated[Annotated[str, Field(max_length=10_000), StorableText] | None, OrNone]
_OptionalCount = Annotated[Count | None, OrNone]


class UnexpectedReply(PostboxError):
    pass


class _Media(Model):
    data: list[Any]


class _Account(Model):
    username: Text
    followers_count: Count
    media_count: _OptionalCount = None
    follows_count: _OptionalCount = None
    name: _OptionalText = None
    biography: _OptionalText = None
    website: _OptionalText = None
    profile_picture_url: _OptionalText = None
    # The id of Instagram's pages. The API's own `id` is another number, and is never stored.
    ig_id: AccountId = None
    media: Annotated[_Media | None, OrNone] = None


class Discovered(NamedTuple):
    answer: Answer
    refused: frozenset[str]  # The fields that the last call left out.


def discover(api: Api, handle: str, refused: frozenset[str]) -> Discovered:
    """One call, unless Meta refuses a field or has a passing fault."""
    posts, has_retried = _POSTS, False
    while True:
        answer = api.get(fields_for(handle, refused, posts))
        if answer.verdict == "bad_request" and (fewer := _given_up(answer, refused)):
            refused |= fewer
        elif answer.verdict in ("too_much", "passing") and not has_retried:
            has_retried = True
            posts = _FEWER_POSTS if answer.verdict == "too_much" else posts
        else:
            return Discovered(answer, refused)


def fields_for(handle: str, refused: frozenset[str], posts: int) -> str:
    def listed(fields: Iterable[str]) -> str:
        return ",".join(field for field in fields if field not in refused)

    fields = listed(_PROFILE_FIELDS + _UNLISTED_FIELDS)
    if "media" not in refused:
        fields += f",media.limit({posts}){{{listed(_POST_FIELDS)}}}"
    return f"business_discovery.username({handle}){{{fields}}}"


def _given_up(answer: Answer, refused: frozenset[str]) -> frozenset[str]:
    remaining = [group - refused for group in _DISPENSABLE if group - refused]
    named = answer.named_fields & frozenset().union(*remaining)
    return named or next(iter(remaining), frozenset())


def result_of(handle: str, found: Discovered) -> tuple[dict[str, Any], list[Any]]:
    """The result and its posts. The API does not say who is verified, or what kind of account."""
    try:
        account = _Account.model_validate(found.answer.data.get("business_discovery"))
    except ValidationError as invalid:
        part = next(iter(invalid.errors()[0]["loc"]), "business_discovery")
        raise UnexpectedReply(f"Meta's reply has no usable {part}.") from None
    if account.username.lower() != handle:
        raise UnexpectedReply("Meta's reply is about another account.")
    texts = {"biography": account.biography, "website": account.website}
    result = {
        "handle": handle,
        "canonical_url": f"https://www.instagram.com/{handle}/",
        "external_id": account.ig_id,
        "title": account.name,
        "followers_count": account.followers_count,
        "following_count": account.follows_count,
        "post_count": account.media_count,
        "is_private": False,  # A professional account cannot be private.
        "thumbnail_url": account.profile_picture_url,
        # Meta leaves out an empty field, so one that was asked for and is absent has been emptied.
        "profile_data": {k: text or "" for k, text in texts.items() if k not in found.refused},
    }
    return result, [_post(media) for media in account.media.data] if account.media else []


def _post(media: Any) -> dict[str, Any] | None:
    """In a result's form. It is checked with the posts of every other reader."""
    if not isinstance(media, dict):
        return None
    link = _SHORTCODE.search(str(media.get("permalink")))
    return {
        "shortcode": link and link[1],
        "published_at": media.get("timestamp"),
        "kind": _kind(media),
        "caption": media.get("caption"),
        "like_count": media.get("like_count"),
        "comment_count": media.get("comments_count"),
        "view_count": media.get("view_count"),
    }


def _kind(media: dict[str, Any]) -> Kind | None:
    # Instagram shows every video as a reel, also one that was posted to the feed.
    kinds: dict[str, Kind] = {"IMAGE": "image", "CAROUSEL_ALBUM": "carousel", "VIDEO": "reel"}
    return kinds.get(str(media.get("media_type")))
