import gzip

import pytest

from chalicelib.core.database import scalar
from tests.support.collector import Collector, add_jobs
from tests.support.http_stand_in import stand_in
from tests.support.tasks import drain_tasks

JPEG = b"\xff\xd8\xff\xe0" + bytes(100)
PNG = b"\x89PNG\r\n\x1a\n" + bytes(100)


@pytest.fixture
def cdn():
    with stand_in() as server:
        server.replies["/a.jpg"] = (200, {"Content-Type": "image/jpeg"}, JPEG)
        yield server


def scrape(rt, url):
    add_jobs(rt, "a")
    Collector(rt).drain(thumbnail_url=url)
    return drain_tasks(rt)


def stored(rt):
    key = scalar(rt.db, "select thumbnail_path from social_profiles")
    return key and rt.storage.get(key)


def test_a_picture_is_copied_once_and_again_when_it_changes(rt, cdn):
    assert scrape(rt, f"{cdn.url}/a.jpg?signature=1") == 1
    assert scrape(rt, "https://other-edge.cdn.invalid/a.jpg?signature=2") == 0
    assert scrape(rt, None) == 0
    assert (stored(rt), len(cdn.requests)) == (JPEG, 1)
    cdn.replies["/b"] = (302, {"Location": "/b.png"}, b"")
    cdn.replies["/b.png"] = (200, {}, PNG)
    scrape(rt, f"{cdn.url}/b")
    assert stored(rt) == PNG
    assert rt.storage.get("thumbnails/profiles/1.jpg") is None


@pytest.mark.parametrize(
    "url",
    [
        "http://localhost:{port}/a.jpg",
        "http://127.0.0.1@localhost:{port}/a.jpg",
        "http://localhost:{port}\\@127.0.0.1/a.jpg",
        "ftp://127.0.0.1:{port}/a.jpg",
        "data:image/png;base64,AAAA",
        "http://[",
        "no address",
    ],
)
def test_only_listed_hosts_are_asked_also_after_a_redirect(rt, cdn, url):
    url = url.format(port=cdn.server_port)
    scrape(rt, url)
    assert cdn.requests == []
    cdn.replies["/hop"] = (302, {"Location": url}, b"")
    scrape(rt, f"{cdn.url}/hop")
    assert "/a.jpg" not in [path for path, _ in cdn.requests]
    assert stored(rt) is None


@pytest.mark.parametrize(
    "reply",
    [
        (200, {"Content-Type": "image/jpeg"}, b"<html>"),
        (200, {"Content-Type": "image/svg+xml"}, b"<svg/>"),
        (200, {}, b""),
        (200, {}, JPEG + bytes(5_000_000)),
        (200, {"Content-Encoding": "gzip"}, gzip.compress(JPEG + bytes(6_000_000))),
        (302, {"Location": "/bad"}, b""),
        (403, {}, b"URL signature expired"),
    ],
    ids=["html", "svg", "empty", "large", "packed", "loop", "expired"],
)
def test_an_unusable_picture_leaves_the_reading_and_the_old_copy(rt, cdn, reply):
    scrape(rt, f"{cdn.url}/a.jpg")
    cdn.replies["/bad"] = reply
    scrape(rt, f"{cdn.url}/bad")
    assert stored(rt) == JPEG
    assert scalar(rt.db, "select count(*) from social_profile_daily_metrics") == 1
    assert scalar(rt.db, "select count(*) from tasks") == 0


@pytest.mark.parametrize("reply", [(503, {}, b""), (200, {"Content-Length": "5000"}, JPEG)])
def test_a_failure_that_passes_within_hours_is_outlasted(rt, cdn, clock, reply):
    good, cdn.replies["/a.jpg"] = cdn.replies["/a.jpg"], reply
    scrape(rt, f"{cdn.url}/a.jpg")
    for _ in range(10):
        clock.advance(hours=1)
        drain_tasks(rt)
    assert stored(rt) is None
    cdn.replies["/a.jpg"] = good
    clock.advance(hours=6)
    drain_tasks(rt)
    assert stored(rt) == JPEG
