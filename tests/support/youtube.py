"""The `youtube` fixture: a fresh stand-in, with `rt` pointed at it."""

import json
from functools import cache
from importlib.resources import files

import pytest

from chalicelib.local.http_server import listen, serve_in_background, url_of
from chalicelib.local.youtube.data_api import KEY
from chalicelib.local.youtube.server import THREADS, StandIn
from chalicelib.platforms.youtube.channels.switches import enable_sync
from chalicelib.platforms.youtube.videos.sync import request_sync
from tests.support.tasks import drain_tasks

_JSON_TYPES = {"string": str, "integer": int, "boolean": bool, "array": list, "object": dict}


@cache
def _discovery():
    path = files("googleapiclient") / "discovery_cache/documents/youtube.v3.json"
    return json.loads(path.read_text("utf-8"))


def departures(method, query, answer):
    """How a request and its answer depart from Google's discovery document."""
    resource, _, verb = method.partition(":")
    described = _discovery()["resources"][resource]["methods"][verb or "list"]
    assert described["path"] == f"youtube/v3/{method}"
    parameters = described["parameters"]
    yield from (
        f"{n} is missing" for n, p in parameters.items() if p.get("required") and n not in query
    )
    for name, value in query.items():
        if (parameter := parameters.get(name)) is None:
            yield f"{method} has no parameter {name}"
        elif parameter["type"] == "integer":
            low, high = (int(parameter.get(end, value)) for end in ("minimum", "maximum"))
            if not low <= int(value) <= high:
                yield f"{name} is out of range"
    schemas = _discovery()["schemas"]
    item = schemas[described["response"]["$ref"]]["properties"]["items"]["items"]
    parts = set(query["part"].split(",")) - set(schemas[item["$ref"]]["properties"])
    yield from (f"{method} has no part {part}" for part in parts)
    yield from _mismatches(answer, described["response"], method)


def _mismatches(value, schema, path):
    schema = _discovery()["schemas"].get(schema.get("$ref"), schema)
    if not isinstance(value, _JSON_TYPES[schema["type"]]):
        yield f"{path} is no {schema['type']}"
    elif isinstance(value, dict):
        for name, part in value.items():
            if name in schema["properties"]:
                yield from _mismatches(part, schema["properties"][name], f"{path}.{name}")
            else:
                yield f"{path} has no field {name}"
    elif isinstance(value, list):
        for part in value:
            yield from _mismatches(part, schema["items"], path)
    elif value not in schema.get("enum", [value]):
        yield f"{path} cannot be {value}"


class Switchboard:
    """One server for the whole session, which hands requests to the current test's application."""

    def __init__(self, threads):
        listener = listen("127.0.0.1", 0)
        self.url, self.application = url_of(listener), None
        serve_in_background(lambda *call: self.application(*call), listener, threads)


@cache
def switchboard(name, threads):
    return Switchboard(threads)


@pytest.fixture
def youtube(rt, clock, monkeypatch):
    """Every request and answer is checked against the discovery document."""
    server = switchboard("youtube", THREADS)
    stand_in = server.application = StandIn(server.url, clock)
    stand_in.calls, problems = [], []

    def on_answer(method, query, answer):
        stand_in.calls.append((method, query))
        problems.extend(departures(method, query, answer))

    stand_in.on_answer = on_answer
    for name, value in stand_in.settings.items():
        setattr(rt.settings, name, value)
    rt.settings.youtube_retry_wait_seconds = 0
    monkeypatch.setenv("YOUTUBE_API_KEYS", KEY)
    yield stand_in
    stand_in.hub.finish_verifications()
    assert problems == []


def track(rt, *channels, pro=False):
    """Store the stand-in's channels as watched profiles, unread, and return their ids."""
    rt.db.execute(
        "insert into workspaces (name, created_at) values ('default', %s) on conflict do nothing",
        [rt.now()],
    )
    rows = rt.db.execute(
        "with added as ("
        " insert into social_profiles (platform, external_id, pro_enabled, created_at)"
        " select 'youtube', unnest(%(ids)s::text[]), %(pro)s, %(now)s returning id)"
        " insert into watchers (workspace_id, social_profile_id, created_at)"
        " select (select min(id) from workspaces), id, %(now)s from added"
        " returning social_profile_id",
        {"ids": [channel.id for channel in channels], "pro": pro, "now": rt.now()},
    )
    return sorted(profile_id for (profile_id,) in rows)


def column(rt, query, *parameters):
    return [value for (value,) in rt.db.execute(query, parameters)]


def sync_new_channels(rt, youtube, *video_counts, pro=False):
    """Add a channel for each count of videos, run their first sync and return them."""
    channels = [youtube.world.add_channel(videos) for videos in video_counts]
    request_sync(rt, enable_sync(rt, track(rt, *channels), None, pro))
    drain_tasks(rt, "imports-youtube-video-priority")
    rt.db.execute("delete from tasks where queue = 'thumbnails'")
    youtube.requests.clear()
    youtube.calls.clear()
    return channels


def drain_video_tasks(rt):
    drain_tasks(rt, "imports-youtube-video-priority")
    drain_tasks(rt, "imports-youtube-video")
    assert column(rt, "select error from tasks where error is not null") == []


def read_today(rt):
    """The ids of the videos that have a reading for today."""
    query = (
        "select video_id from youtube_videos join youtube_video_daily_metrics"
        " on youtube_video_id = id where date = %s"
    )
    return set(column(rt, query, rt.today()))


def ids(videos):
    return {video.id for video in videos}
