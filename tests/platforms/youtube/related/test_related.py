import json

import pytest

from chalicelib.core.database import scalar
from chalicelib.core.errors import PostboxError
from chalicelib.platforms.youtube.api.quota import next_reset
from chalicelib.platforms.youtube.api.resources import Channel
from chalicelib.platforms.youtube.channels.updates import update_channels
from chalicelib.platforms.youtube.related.search import search_words
from tests.support.tasks import drain_tasks
from tests.support.youtube import column, track

FILL = "youtube:auto-fill-related-channels"
QUEUE = "youtube-related-channels"
STATUS = "select related_channels_status from social_profiles where id = 1"


def watch(rt, youtube, *subscribers):
    channels = [youtube.world.add_channel(subscribers=n, topics=("Own",)) for n in subscribers]
    update_channels(rt, track(rt, *channels))
    return channels


def test_featured_channels_come_first_and_the_rest_by_likeness(rt, youtube, command):
    add = youtube.world.add_channel
    featured = add(title="featured", topics=("Pet",), subscribers=5)
    add(title="far in size", topics=("Food", "Film"), subscribers=9_000_000)
    add(title="one topic & more", topics=("Food", "Sport"), subscribers=1000)
    add(title="alike", topics=("Food", "Film"), subscribers=1200)
    add(title="unrelated", topics=("Sport",))
    own = add(topics=("Food", "Film"), subscribers=1000, featured=(featured.id, "UC" + "x" * 22))
    track(rt, own)
    command(FILL)
    assert scalar(rt.db, STATUS) == "pending"
    drain_tasks(rt, QUEUE)
    related = json.loads(command("youtube:list-related", profile_id=1, format="json").out)
    titles = [row["title"] for row in related]
    assert titles[:2] == ["featured", "alike"]
    assert set(titles[2:]) == {"far in size", "one topic & more"}
    assert scalar(rt.db, STATUS) == "completed"
    assert youtube.api.spent == {"shared": 3, "search": 1}
    assert column(rt, "select id from social_profiles where tracking_enabled") == [1]
    assert column(rt, "select query from youtube_research_queries") == ["Food Film"]
    assert "No channel" in command(FILL).out


def test_the_search_uses_keywords_or_else_the_title():
    branding = {"brandingSettings": {"channel": {"keywords": 'a "b c" it\'s d'}}}
    assert search_words(Channel.model_validate(branding)) == "a b c it's"
    assert search_words(Channel.model_validate({"snippet": {"title": "Title"}})) == "Title"


def test_unsearched_channels_go_by_size_and_then_stale_ones_by_age(rt, youtube, command, clock):
    watch(rt, youtube, 10, 3000, 200)

    def fill():
        clock.advance(hours=1)
        preview = command(FILL, dry_run=True).out
        assert command(FILL).out == preview.replace("Would queue", "Queued")
        queued = column(rt, "select payload -> 'profile_id' from tasks where queue = %s", QUEUE)
        drain_tasks(rt, QUEUE)
        return queued

    assert [fill() for _ in range(4)] == [[2], [3], [1], []]
    clock.advance(days=30)
    rt.db.execute("update social_profiles set related_channels_searched_at = null where id = 1")
    assert [fill() for _ in range(3)] == [[1], [2], [3]]


def test_a_quarter_of_the_research_quota_is_kept_with_growing_backoff(rt, youtube, command, clock):
    watch(rt, youtube, 1, 2, 3, 4, 5)
    rt.settings.youtube_search_daily_quota = 4
    for _ in range(3):
        assert command(FILL).counts == {"queued": 1}
        drain_tasks(rt, QUEUE)
    for minutes in (15, 30, 60, 60):
        assert f"Skipped for {minutes} minutes: 25%" in command(FILL).out
        clock.advance(minutes=minutes - 1)
        assert "Backing off" in command(FILL).out
        clock.advance(minutes=1)
    clock.advance(hours=6)
    assert "for 15 minutes" in command(FILL).out
    assert command(FILL, force=True).counts == {"queued": 1}
    assert column(rt, "select skips from youtube_auto_fill_backoff") == []


def test_auto_fill_needs_a_usable_key_and_spare_shared_quota(rt, youtube, command, monkeypatch):
    watch(rt, youtube, 1)
    rt.settings.youtube_daily_quota = 3
    assert "reserved for duty" in command(FILL, dry_run=True).out
    monkeypatch.setenv("YOUTUBE_API_KEYS", "key:project:default")
    assert "no key of the research pool" in command(FILL, dry_run=True).out


def test_waiting_for_quota_is_not_being_stuck(rt, youtube, command, clock):
    watch(rt, youtube, 1)
    youtube.inject("search", "perDayUnit")
    command(FILL)
    drain_tasks(rt, QUEUE)
    clock.advance(hours=5)
    assert command("youtube:find-stuck-related").counts == {"stuck": 0}
    clock.now = next_reset(clock())
    drain_tasks(rt, QUEUE)
    assert scalar(rt.db, STATUS) == "completed"


def test_a_second_try_reuses_the_search(rt, youtube, command, clock):
    watch(rt, youtube, 1)
    youtube.world.add_channel(topics=("Own",))
    youtube.inject("channels", 0.0)
    youtube.inject("channels", "forbidden")
    command(FILL)
    drain_tasks(rt, QUEUE)
    assert scalar(rt.db, STATUS) == "failed"
    clock.advance(minutes=1)
    drain_tasks(rt, QUEUE)
    assert scalar(rt.db, STATUS) == "completed" and youtube.requests["search"] == 1


def test_a_channel_that_failed_waits_a_day(rt, youtube, command, clock):
    watch(rt, youtube, 1)
    youtube.world.channels.clear()
    command(FILL)
    drain_tasks(rt, QUEUE)
    assert "No channel" in command(FILL).out and youtube.requests["search"] == 0
    clock.advance(days=1)
    assert command(FILL).counts == {"queued": 1}


def test_stuck_searches_are_listed_and_reset_only_when_confirmed(rt, youtube, command, clock):
    watch(rt, youtube, 1)
    command(FILL)
    clock.advance(hours=2)
    assert command("youtube:find-stuck-related", hours=3).counts == {"stuck": 0}
    assert command("youtube:find-stuck-related").out.split()[-2:] == ["pending", "2.0"]
    with pytest.raises(PostboxError, match="--yes"):
        command("youtube:find-stuck-related", reset=True)
    assert scalar(rt.db, STATUS) == "pending"
    command("youtube:find-stuck-related", reset=True, yes=True)
    assert scalar(rt.db, STATUS) is None


def test_pruning_deletes_old_queries_and_keeps_what_they_found(rt, youtube, command, clock):
    watch(rt, youtube, 1, 2)
    for _ in range(2):
        command(FILL)
        drain_tasks(rt, QUEUE)
        clock.advance(days=16)
    assert command("youtube-research:prune").counts == {"youtube_research_queries": 1}
    assert scalar(rt.db, "select count(*) from youtube_related_channels") == 2


def test_a_day_long_outage_of_the_search_costs_no_try_and_leaves_searches(
    rt, youtube, command, clock
):
    watch(rt, youtube, 1, 2)
    youtube.inject("search", "backendError", times=1000)
    command(FILL)
    drain_tasks(rt, QUEUE)
    assert "search is down" in command(FILL).out
    for _ in range(24 * 6):
        clock.advance(minutes=10)
        drain_tasks(rt, QUEUE)
    assert column(rt, "select tries from tasks where queue = %s", QUEUE) == [0]
    assert youtube.requests["search"] <= 50
    youtube.withdraw_faults()
    clock.advance(hours=2)
    drain_tasks(rt, QUEUE)
    assert column(rt, "select id from tasks where queue = %s", QUEUE) == []


def test_words_that_the_search_always_fails_on_are_no_outage(rt, youtube, command):
    watch(rt, youtube, 1)
    youtube.inject("search", "backendError", times=3)
    command(FILL)
    drain_tasks(rt, QUEUE)
    assert scalar(rt.db, STATUS) == "failed"
    assert column(rt, "select method from youtube_outages") == []
