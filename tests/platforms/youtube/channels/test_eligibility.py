from datetime import UTC, date, datetime, timedelta

import pytest

from chalicelib.commands.table import COMMANDS
from chalicelib.core.database import scalar
from chalicelib.core.errors import PostboxError
from chalicelib.platforms.youtube.channels.eligibility import video_limits
from tests.support.collector import add_profiles


@pytest.fixture
def add_video(rt):
    rt.db.execute(
        "insert into social_profiles (platform, created_at) values ('youtube', %s)",
        [rt.now()],
    )
    rt.db.execute("insert into youtube_video_syncs values (1, true, %s)", [date(2027, 3, 5)])

    def add(video_id="video", days_old=0, **columns):
        columns = {"published_at": rt.now() - timedelta(days=days_old)} | columns
        columns |= {"video_id": video_id, "social_profile_id": 1, "created_at": rt.now()}
        places = ", ".join(["%s"] * len(columns))
        query = f"insert into youtube_videos ({', '.join(columns)}) values ({places})"
        return scalar(rt.db, query + " returning is_effective_short", list(columns.values()))

    return add


def eligible(rt):
    query = """select v.video_id from syncing_channels(%(limit)s, %(pro_limit)s) c,
        eligible_videos(c.id, c.start_date, c.video_limit) v"""
    return [video_id for (video_id,) in rt.db.execute(query, video_limits(rt))]


def test_removed_videos_and_old_ones_that_the_first_sync_left_take_up_no_place(rt, add_video):
    rt.settings.youtube_max_videos, rt.settings.youtube_pro_max_videos = 2, 3
    add_video("removed", 1, removed_at=rt.now())
    add_video("on the start date", 5)
    add_video("before the cutoff", 6)
    add_video("taken", 7, taken_by_first_sync=True)
    add_video("over the limit", 8, taken_by_first_sync=True)
    assert eligible(rt) == ["on the start date", "taken"]
    rt.db.execute("update social_profiles set pro_enabled = true")
    assert eligible(rt) == ["on the start date", "taken", "over the limit"]


@pytest.mark.parametrize(
    "change",
    [
        "social_profiles set tracking_enabled = false",
        "social_profiles set blocked_at = created_at",
        "social_profiles set sanitized_at = created_at",
        "youtube_video_syncs set auto_sync_enabled = false",
    ],
)
def test_a_channel_that_is_switched_off_has_no_eligible_videos(rt, add_video, change):
    add_video()
    rt.db.execute(f"update {change}")
    assert eligible(rt) == []


def test_a_past_day_sees_the_videos_of_that_day(rt, add_video):
    add_video("later", 0)
    add_video("removed later", 3, removed_at=rt.now())
    query = "select array_agg(video_id) from eligible_videos(1, null, 50, %s)"
    assert scalar(rt.db, query, [rt.now() - timedelta(days=1)]) == ["removed later"]


def test_the_effective_short_follows_the_admin_then_the_shape_then_the_length(add_video):
    early = datetime(2024, 10, 14, 23, 59, tzinfo=UTC)
    cases = [
        (True, {"duration_seconds": 900, "is_short": True}),
        (False, {"duration_seconds": 30, "is_vertical": True, "is_short": False}),
        (True, {"duration_seconds": 180, "is_vertical": True}),
        (False, {"duration_seconds": 181, "is_vertical": True}),
        (False, {"duration_seconds": 61, "is_vertical": True, "published_at": early}),
        (True, {"duration_seconds": 120, "has_shorts_link": True, "is_vertical": False}),
        (False, {"duration_seconds": 30, "is_vertical": False}),
        (True, {"duration_seconds": 60}),
        (False, {"duration_seconds": 61}),
        (False, {"duration_seconds": 0, "is_vertical": True}),
        (False, {"has_shorts_link": True}),
    ]
    for number, (expected, columns) in enumerate(cases):
        assert add_video(str(number), **columns) is expected, columns


def test_readings_go_to_a_partition_for_their_month(rt, add_video):
    add_video()
    days = [date(2026, 12, 31), date(2027, 2, 1)]
    for _ in range(2):
        rt.db.execute("select ensure_video_reading_months(%s, %s)", days)
    rt.db.execute("insert into youtube_video_daily_metrics values (1, %s), (1, %s)", days)
    query = "select tableoid::regclass::text from youtube_video_daily_metrics order by date"
    assert [name[-7:] for (name,) in rt.db.execute(query)] == ["2026_12", "2027_02"]
    rt.db.execute("delete from youtube_videos")
    assert rt.db.execute(query).fetchall() == []


def test_every_command_fails_alike_for_a_profile_that_is_no_channel(rt, youtube, command):
    (instagram,) = add_profiles(rt, "a")
    takers = [
        (c, o)
        for c in COMMANDS.values()
        for o in c.options
        if c.name.startswith("youtube:") and o.name.startswith("--profile")
    ]
    assert len(takers) == 7
    for taker, option in takers:
        for profile_id in (instagram, 2**63 - 1):
            with pytest.raises(PostboxError, match="no YouTube profile") as refusal:
                command(taker.name, **{option.keyword: profile_id})
            assert refusal.type is PostboxError
