"""The `meta` fixture: a fresh stand-in for Meta's API, with `rt` pointed at it."""

from datetime import timedelta

import pytest

from chalicelib.local.instagram.server import TOKEN, USER_ID, StandIn
from tests.support.youtube import switchboard


@pytest.fixture
def meta(rt, clock, monkeypatch):
    server = switchboard("instagram", 4)
    stand_in = server.application = StandIn(server.url, clock)
    rt.settings.instagram_api_url = stand_in.environment["INSTAGRAM_API_URL"]
    rt.settings.instagram_user_id = USER_ID
    monkeypatch.setenv("INSTAGRAM_ACCESS_TOKEN", TOKEN)
    return stand_in


def post(now, days_old, **changes):
    """A post as a collector sends it."""
    return {
        "shortcode": f"Post-{round(days_old * 24)}",
        "published_at": (now - timedelta(days=days_old)).isoformat(),
        "kind": "image",
        "caption": "A caption",
        "like_count": 100,
        "comment_count": 10,
    } | changes


def busiest_hour(times):
    """The most calls in any rolling hour, both of its ends included."""
    times, first, most = sorted(times), 0, 0
    for last, time in enumerate(times):
        while time - times[first] > timedelta(hours=1):
            first += 1
        most = max(most, last - first + 1)
    return most
