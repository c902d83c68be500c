from chalicelib.core.database import scalar
from tests.support.tasks import drain_tasks
from tests.support.youtube import column, track

PLAN = "social:scrape-daily-followers"


def add(rt, youtube, count, **options):
    return track(rt, *(youtube.world.add_channel() for _ in range(count)), **options)


def test_due_channels_go_fifty_to_a_call_and_pro_ones_through_the_priority_queue(
    rt, youtube, command
):
    add(rt, youtube, 101)
    add(rt, youtube, 3, pro=True)
    assert command(PLAN, dry_run=True).counts == {"queued": 104, "priority": 3}
    assert scalar(rt.db, "select count(*) from tasks") == 0
    command(PLAN)
    assert command(PLAN).counts["queued"] == 0
    assert drain_tasks(rt, "imports-youtube-priority") == 1
    assert drain_tasks(rt, "imports-youtube") == 3
    assert [len(query["id"].split(",")) for _, query in youtube.calls] == [3, 50, 50, 1]
    assert scalar(rt.db, "select count(followers_count) from social_profile_daily_metrics") == 104


def test_pro_channels_are_read_daily_and_the_others_once_in_three_days(rt, youtube, command, clock):
    add(rt, youtube, 6)
    add(rt, youtube, 1, pro=True)
    for _ in range(7):
        command(PLAN)
        drain_tasks(rt)
        clock.advance(days=1)
    query = (
        "select count(*) from social_profile_daily_metrics group by social_profile_id order by 1"
    )
    assert column(rt, query) == [3] * 6 + [7]


def test_a_reading_holds_the_counts_and_the_picture_is_copied(rt, youtube, command, clock):
    channel = youtube.world.add_channel(2, subscribers=12_345, handle="Mixed", title="Cooks")
    track(rt, channel)
    command(PLAN)
    drain_tasks(rt)
    *stored, path = rt.db.execute(
        "select title, handle, followers_count, video_count, view_count, thumbnail_path"
        " from social_profiles join social_profile_daily_metrics on social_profile_id = id"
    ).fetchone()
    assert stored == ["Cooks", "mixed", 12_300, 2, sum(v.views(clock()) for v in channel.videos)]
    assert rt.storage.get(path).startswith(b"\x89PNG")


def test_odd_channels_get_null_counts_and_spoil_nothing(rt, youtube, command):
    world = youtube.world
    track(
        rt,
        world.add_channel(subscribers=100),
        world.add_channel(subscribers_hidden=True),
        world.add_channel(parts={"statistics": {}, "snippet": {}}),
        world.add_channel(parts={"statistics": {"subscriberCount": str(2**64 - 1)}}),
        world.add_channel(subscribers=7, title="nul\0 and \ud800"),
    )
    command(PLAN)
    drain_tasks(rt)
    query = "select followers_count from social_profile_daily_metrics order by social_profile_id"
    assert column(rt, query) == [100, None, None, None, 7]
    assert scalar(rt.db, "select title from social_profiles where id = 5") == "nul and "


def test_a_vanished_channel_is_tried_once_a_day_goes_missing_and_returns(
    rt, youtube, command, clock
):
    add(rt, youtube, 1, pro=True)
    channel_id, channel = youtube.world.channels.popitem()
    for _ in range(5):
        for _ in range(2):
            command(PLAN)
            drain_tasks(rt)
        clock.advance(days=1)
    assert youtube.requests["channels"] == 3
    assert scalar(rt.db, "select missing_since is not null from social_profiles")
    youtube.world.channels[channel_id] = channel
    clock.advance(days=4)
    command(PLAN)
    drain_tasks(rt)
    assert scalar(rt.db, "select missing_since is null from social_profiles")


def test_a_refusal_that_outlasts_the_tries_is_made_up_by_the_next_run(rt, youtube, command, clock):
    add(rt, youtube, 2)
    youtube.inject("channels", "forbidden", times=3)
    command(PLAN)
    for _ in range(3):
        drain_tasks(rt)
        clock.advance(minutes=20)
    assert column(rt, "select status from tasks") == ["dead"]
    assert command(PLAN).counts["queued"] == 2
    drain_tasks(rt)
    assert column(rt, "select outcome from youtube_channel_updates") == ["read", "read"]


def test_a_channel_blocked_after_planning_is_not_asked_for(rt, youtube, command):
    add(rt, youtube, 1)
    command(PLAN)
    rt.db.execute("update social_profiles set blocked_at = created_at")
    drain_tasks(rt)
    assert not youtube.requests
