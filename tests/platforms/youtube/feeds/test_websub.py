import time
from datetime import timedelta

import pytest
import requests
from werkzeug import Response

from chalicelib.core.database import scalar
from chalicelib.core.errors import PostboxError, UsageError
from chalicelib.local.gateway import Gateway
from chalicelib.local.youtube import atom
from chalicelib.platforms.youtube.feeds.pushes import TOPIC
from chalicelib.web.application import create_app
from tests.support.youtube import (
    column,
    drain_video_tasks,
    read_today,
    switchboard,
    sync_new_channels,
)

SUBSCRIPTIONS = "youtube_websub_subscriptions"


@pytest.fixture
def channel(rt, youtube):
    """A synced channel without a subscription, and the API within the hub's reach."""
    (channel,) = sync_new_channels(rt, youtube, 2)
    server, gateway = switchboard("api", 2), Gateway(create_app(lambda: rt))

    def application(*call):
        try:
            return gateway(*call)
        finally:
            rt.database.close()

    server.application, rt.settings.public_url = application, f"{server.url}/"
    return channel


@pytest.fixture
def manage(youtube, command):
    def run(**flags):
        counts = command("youtube:manage-websub", **flags or {"all": True}).counts
        youtube.hub.finish_verifications()
        return {name: count for name, count in counts.items() if count}

    return run


def callback_of(rt):
    callback = scalar(rt.db, f"select callback_id from {SUBSCRIPTIONS}")
    return f"{rt.settings.public_url}api/websub/youtube/{callback}"


def test_the_granted_lease_is_stored_renewed_in_time_and_given_up(
    rt, youtube, channel, manage, clock, command
):
    youtube.hub.max_lease_seconds = 3 * 86_400
    assert manage() == {"subscribed": 1}
    assert column(rt, f"select expires_at from {SUBSCRIPTIONS}") == [clock() + timedelta(days=3)]
    assert manage() == {}
    clock.advance(days=1)
    assert manage(sync=True) == {}
    assert manage(renew=True) == {"renewed": 1}
    command("youtube:disable-sync", profile_id=1)
    assert manage() == {"unsubscribed": 1}
    assert youtube.hub.leases == {channel.id: {}}
    assert column(rt, f"select secret from {SUBSCRIPTIONS}") == []


def test_a_first_sync_subscribes_at_once(rt, youtube, channel):
    (new,) = sync_new_channels(rt, youtube, 1)
    drain_video_tasks(rt)
    youtube.hub.finish_verifications()
    assert list(youtube.hub.leases) == [new.id]


def test_a_new_public_url_is_subscribed_anew(rt, channel, manage):
    manage()
    rt.settings.public_url += "prefix"
    assert manage() == {"subscribed": 1}


def test_pushes_add_edit_and_remove_videos(rt, youtube, channel, manage):
    manage()
    video = youtube.world.upload(channel)
    youtube.hub.announce(video)
    assert column(rt, "select queue from tasks") == ["imports-youtube-video-priority"]
    video.title = "Only the API knows this title"
    drain_video_tasks(rt)
    assert video.id in read_today(rt) and youtube.requests["videos"] == 1
    assert video.title in column(rt, "select title from youtube_videos")
    youtube.world.delete(video)
    removed = "select video_id from youtube_videos where removed_at is not null"
    assert column(rt, removed) == [video.id]


def test_the_edit_of_an_old_video_does_not_start_its_tracking(rt, youtube, channel, manage):
    manage()
    old = youtube.world.upload(channel, published_at=rt.now() - timedelta(days=400))
    drain_video_tasks(rt)
    assert old.id in set(column(rt, "select video_id from youtube_videos")) - read_today(rt)


def test_a_push_cannot_touch_another_channels_videos(rt, youtube, channel, manage):
    manage()
    (other,) = sync_new_channels(rt, youtube, 1)
    rt.db.execute("delete from tasks")
    for deleted in (True, False):
        assert youtube.hub.push(channel.id, atom.push(other.videos[0], deleted)) == [202]
    assert scalar(rt.db, "select count(removed_at) from youtube_videos") == 0
    assert column(rt, "select kind from tasks") == []


@pytest.mark.parametrize("signature", [None, "sha1=" + "0" * 40, "md5=00", "sha1=é", "sha1"])
def test_a_push_without_the_right_signature_is_accepted_and_ignored(rt, channel, manage, signature):
    manage()
    body, headers = atom.push(channel.videos[0], False), {"X-Hub-Signature": signature}
    for url in (callback_of(rt), callback_of(rt) + "%00"):
        assert requests.post(url, body, headers=headers).status_code == 202
    assert column(rt, "select kind from tasks") == []


def test_signed_but_unusable_pushes_are_refused(youtube, channel, manage):
    manage()
    for body, status in (
        (b"<feed", 400),
        (b'<!DOCTYPE feed [<!ENTITY a "b">]><feed>&a;</feed>', 400),
        (b" " * 300_000, 413),
    ):
        assert youtube.hub.push(channel.id, body) == [status]


def test_only_a_pending_request_gets_its_challenge_back(rt, youtube, channel, manage):
    youtube.inject("hub", Response(status=202))  # Accepted, and the test verifies.
    manage()
    good = {"hub.mode": "subscribe", "hub.challenge": "<b>é", "hub.lease_seconds": "9" * 5000}
    good["hub.topic"] = TOPIC.replace("/xml/", "/") + channel.id
    for change in ({"hub.mode": "unsubscribe"}, {"hub.topic": TOPIC}, {"hub.challenge": ""}):
        assert requests.get(callback_of(rt), good | change).status_code == 404
    assert requests.get(callback_of(rt)).status_code == 404
    reply = requests.get(callback_of(rt), good)
    assert (reply.text, reply.headers["Content-Type"]) == ("<b>é", "text/plain; charset=utf-8")
    assert requests.get(callback_of(rt), good).status_code == 404


@pytest.mark.parametrize("trouble", ["denied", "refused", "never verified"])
def test_five_failures_pause_a_channel_for_a_week(rt, youtube, channel, manage, clock, trouble):
    youtube.hub.denies = trouble == "denied"
    if not youtube.hub.denies:
        youtube.inject("hub", Response(status=400 if trouble == "refused" else 202), times=5)
    for _ in range(8):
        manage()
        clock.advance(days=1)
    assert youtube.requests["hub"] == 5
    assert column(rt, "select key from alerts where cleared_at is null") == ["youtube-websub"]
    youtube.hub.denies = False
    clock.advance(days=4)
    assert manage() == {"subscribed": 1}
    assert column(rt, "select key from alerts where cleared_at is null") == []


def test_a_busy_hub_is_asked_again_after_the_time_it_names(rt, youtube, channel, manage, clock):
    youtube.inject("hub", Response(status=503, headers={"Retry-After": "120"}))
    assert manage() == {"failed": 1}
    drain_video_tasks(rt)
    assert youtube.requests["hub"] == 1
    clock.advance(seconds=120)
    drain_video_tasks(rt)
    youtube.hub.finish_verifications()
    assert youtube.hub.leases[channel.id]


def test_a_hub_that_is_down_ends_the_run_after_one_wave(rt, youtube, channel, manage):
    sync_new_channels(rt, youtube, *[0] * 14)
    youtube.inject("hub", Response(status=500), times=100)
    with pytest.raises(PostboxError, match="not taking requests: HTTP 500"):
        manage()
    assert youtube.requests["hub"] == 10


def test_a_run_that_is_out_of_time_pauses(channel, command):
    assert "Out of time" in command("youtube:manage-websub", time.monotonic(), all=True).err


def test_it_needs_an_action_and_a_public_url(youtube, command):
    with pytest.raises(UsageError, match="--all"):
        command("youtube:manage-websub")
    assert "PUBLIC_URL" in command("youtube:manage-websub", all=True).out
    assert not youtube.requests


def test_a_corrected_public_url_is_subscribed_at_once(rt, youtube, channel, manage):
    right, rt.settings.public_url = rt.settings.public_url, f"{youtube.url}/wrong"
    manage()
    assert not youtube.hub.leases
    rt.settings.public_url = right
    manage()
    assert len(youtube.hub.leases[channel.id]) == 1
