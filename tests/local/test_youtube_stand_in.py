from datetime import timedelta

import requests

from chalicelib.local.youtube.data_api import KEY
from tests.support.youtube import departures


def get(youtube, method, key=KEY, **query):
    url = f"{youtube.url}/youtube/v3/{method}"
    return requests.get(url, {"part": "id"} | query, headers={"x-goog-api-key": key})


def test_it_enforces_keys_the_id_limit_and_each_bucket(youtube, clock):
    youtube.api.limits.update(shared=3, search=0)
    youtube.api.stats_per_minute = 1
    assert get(youtube, "videos", key="other", id="a").status_code == 400
    lists = (",".join("a" * 51), "", ",".join("a" * 50), "a")
    assert [get(youtube, "videos", id=ids).status_code for ids in lists] == [400, 400, 200, 403]
    assert get(youtube, "search", q="a").status_code == 429
    assert [get(youtube, "videos:batchGetStats", id="a").status_code for _ in "ab"] == [200, 429]
    clock.advance(days=1)
    assert get(youtube, "videos", id="a").status_code == 200


def test_channels_grow_with_the_clock(youtube, clock):
    channel = youtube.world.add_channel(
        2, subscribers=1000, daily_growth=0.1, upload_every=timedelta(days=1)
    )
    clock.advance(days=1)
    youtube.world.grow()
    (item,) = get(youtube, "channels", id=channel.id, part="statistics").json()["items"]
    assert (item["statistics"]["subscriberCount"], item["statistics"]["videoCount"]) == (
        "1100",
        "4",
    )


def test_the_check_against_the_discovery_document_notices_departures():
    answer = {"items": [{"statistics": {"viewCount": 5, "loveCount": "1"}}]}
    assert list(
        departures("videos", {"part": "counts", "ids": "a", "maxResults": "51"}, answer)
    ) == [
        "videos has no parameter ids",
        "maxResults is out of range",
        "videos has no part counts",
        "videos.items.statistics.viewCount is no string",
        "videos.items.statistics has no field loveCount",
    ]
