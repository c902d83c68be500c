"""The optional parts of a result. A malformed one is left out, and never costs the reading."""

from datetime import UTC, datetime, timedelta
from functools import cache
from typing import Annotated, Any, Literal, NamedTuple, NotRequired

from pydantic import (
    AwareDatetime,
    Field,
    SkipValidation,
    StringConstraints,
    TypeAdapter,
)
from pydantic_core import to_json
from typing_extensions import TypedDict

from chalicelib.core.fields import OrNone

MOST_POSTS = 100

Kind = Literal["image", "carousel", "reel"]

_INSTAGRAM_OPENED = datetime(2010, 1, 1, tzinfo=UTC)
_CLOCK_SKEW = timedelta(days=1)

_Count = Annotated[int, Field(strict=True, ge=0, lt=2**63)] | None


class Post(TypedDict):
    shortcode: Annotated[str, StringConstraints(pattern=r"^[A-Za-z0-9_-]{1,64}$")]
    published_at: Annotated[AwareDatetime, Field(ge=_INSTAGRAM_OPENED)]
    kind: Kind
    caption: NotRequired[Annotated[str, StringConstraints(pattern=r"^[^\x00]*$")] | None]
    like_count: NotRequired[_Count]
    comment_count: NotRequired[_Count]
    view_count: NotRequired[_Count]


AccountId = Annotated[
    Annotated[str, Field(pattern=r"^[1-9][0-9]{0,29}$", coerce_numbers_to_str=True)] | None, OrNone
]

# Described in the API's reference, but checked only by check_posts.
Posts = SkipValidation[list[Post] | None]


class Checked(NamedTuple):
    json: str | None  # The posts to store; None if there are none.
    stored: int
    skipped: int


@cache
def _validator() -> TypeAdapter[list[Post | None]]:
    return TypeAdapter(list[Annotated[Post | None, OrNone]])


def check_posts(sent: Any, is_private: bool, now: datetime) -> Checked:
    """A private profile's posts are never stored, even if the collector could see them."""
    entries = sent if isinstance(sent, list) else [sent]
    posts = [] if is_private else _validator().validate_python(entries[:MOST_POSTS])
    latest = now + _CLOCK_SKEW
    usable = {post["shortcode"]: post for post in posts if post and post["published_at"] <= latest}
    for post in usable.values():  # Postgres refuses the widest offsets that pydantic accepts.
        post["published_at"] = post["published_at"].astimezone(UTC)
    text = to_json(list(usable.values())).decode() if usable else None
    return Checked(text, len(usable), len(entries) - len(usable))
