from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from chalicelib.platforms.youtube.feeds.atom import MAX_BYTES, read_feed
from chalicelib.platforms.youtube.feeds.safe_xml import BadXml

CHANNEL = "UC" + "a" * 22


def entry(video_id, channel=CHANNEL, path="watch?v="):
    return (
        f"<entry><yt:videoId> {video_id} </yt:videoId><yt:channelId>{channel}</yt:channelId>"
        f'<link href="https://www.youtube.com/{path}{video_id}"/>'
        "<published>2027-01-01T00:00:00.123456789+00:00</published></entry>"
    )


def feed(*entries):
    return (
        '\n<?xml version="1.0"?><feed xmlns="http://www.w3.org/2005/Atom"'
        f' xmlns:yt="http://www.youtube.com/xml/schemas/2015"><yt:channelId/>{"".join(entries)}</feed>'
    ).encode()


def test_odd_and_foreign_entries_are_passed_over():
    body = feed(
        entry("UCvideo0001"),
        entry("short000001", path="shorts/"),
        entry("foreign0001", channel="UC" + "b" * 22),
        entry("a,b"),
        "<entry/>",
    )
    assert read_feed(body, CHANNEL) == (["UCvideo0001", "short000001"], ["short000001"], [], 5)


@pytest.mark.parametrize(
    ("body", "reason"),
    [
        (b"", "well-formed"),
        (b'<?xml version="1.0" encoding="nonsense"?><feed/>', "well-formed"),
        (b"<html></html>", "not an Atom feed"),
        (b'<!DOCTYPE a [<!ENTITY a "aa"><!ENTITY b "&a;&a;">]><a>&b;</a>', "entities"),
        (b"<a>" * 20_000, "too large"),
        (feed(" " * MAX_BYTES), "too large"),
    ],
    ids=range(6),
)
def test_unusable_xml_is_refused_with_its_cause(body, reason):
    with pytest.raises(BadXml, match=reason):
        read_feed(body, CHANNEL)


@given(st.integers(0, 400), st.integers(0, 20), st.binary(max_size=20))
def test_a_damaged_feed_gives_valid_ids_or_a_refusal(start, length, noise):
    body = feed(entry("video000001"))
    with suppress(BadXml):
        found = read_feed(body[:start] + noise + body[start + length :], CHANNEL)
        assert all(len(video_id) == 11 for video_id in found.video_ids)
