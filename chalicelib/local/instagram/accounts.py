"""Made-up professional accounts in the Graph API's form. A handle always gives the same one."""

import base64
import hashlib
import math
import random
from datetime import UTC, datetime, timedelta
from typing import Any

_EPOCH = datetime(2027, 1, 1, tzinfo=UTC)
_TOPICS = ("Behind the scenes", "New this week", "Your questions", "A day out", "Work in progress")
_MEDIA_TYPES = ("IMAGE", "CAROUSEL_ALBUM", "VIDEO")
_POSTS_KEPT = 40


def name_of(handle: str) -> str:
    return f"{handle.removesuffix('.synthetic').replace('_', ' ').title()} (synthetic)"


def invent(handle: str, time: datetime, posts: int = _POSTS_KEPT) -> dict[str, Any]:
    """Followers follow a trend, a slow wave, and for some a day of going viral."""
    chance, days = random.Random(handle), (time - _EPOCH) / timedelta(days=1)
    trend = math.tanh(chance.uniform(-0.0008, 0.004) * days)
    wave = chance.uniform(0.002, 0.01) * math.sin(days / chance.uniform(2, 6) + chance.random() * 6)
    viral = chance.choice((0, 0, 0.08)) * math.sin(days / 20 + chance.random() * 6) ** 15
    followers = int(10 ** chance.uniform(3.3, 6.3) * math.exp(trend + wave + viral))
    days_apart, likes = chance.uniform(1, 5), followers * chance.uniform(0.005, 0.06)
    newest = math.floor(days / days_apart)
    return {
        "id": f"17841{chance.randrange(10**12):012}",
        "ig_id": chance.randrange(10**6, 10**11),
        "username": handle,
        "name": name_of(handle),
        "biography": "A made-up account. None of these figures is real.",
        "website": "https://example.com/",
        "followers_count": followers,
        "follows_count": chance.randint(50, 1500),
        "media_count": max(_POSTS_KEPT, chance.randint(200, 2000) + newest),
        "media": [
            _post(handle, number, _EPOCH + timedelta(days=number * days_apart), likes, time)
            for number in range(newest, newest - posts, -1)
        ],
    }


def _post(
    handle: str, number: int, published: datetime, usual_likes: float, time: datetime
) -> dict[str, Any]:
    digest = hashlib.sha256(f"{handle} {number}".encode()).digest()
    chance, shortcode = random.Random(digest), base64.urlsafe_b64encode(digest).decode()[:11]
    media_type = chance.choice(_MEDIA_TYPES)
    is_reel = media_type == "VIDEO"
    settled = 1 - math.exp((published - time) / timedelta(days=1))
    likes = int(usual_likes * chance.lognormvariate(0, 0.4) * settled)
    post = {
        "id": f"179{chance.randrange(10**14):014}",
        "timestamp": published.strftime("%Y-%m-%dT%H:%M:%S+0000"),
        "permalink": f"https://www.instagram.com/{'reel' if is_reel else 'p'}/{shortcode}/",
        "media_type": media_type,
        "media_product_type": "REELS" if is_reel else "FEED",
        "caption": f"{chance.choice(_TOPICS)} (synthetic)",
        "like_count": likes,
        "comments_count": int(likes * chance.uniform(0.01, 0.05)),
    }
    if is_reel:
        post["view_count"] = int(likes * chance.uniform(12, 30))
    return post
