from datetime import timedelta

import pytest

from chalicelib.analytics.videos import steps
from tests.support import video_oracles
from tests.support.videos import add_channel, add_video, random_channels, rows

PUBLISHING = "youtube:aggregate-publishing-stats"


def stored(rt):
    found = rows(rt, "youtube_publishing_stats")
    return {(row["social_profile_id"], row["day_of_week"]): row for row in found}


@pytest.fixture
def channel(rt):
    """The manual's example: four uploads on Wednesdays."""
    channel = add_channel(rt, subscribers={rt.today(): 1000})
    for weeks, (hour, views) in enumerate([(9, 100), (9, 200), (17, 400), (17, 900)], 1):
        published = rt.now().replace(hour=hour) - timedelta(weeks=weeks)
        counts = {"view_count": views, "like_count": 18, "comment_count": 2}
        add_video(rt, channel, published_at=published, **counts)
    return channel


@pytest.mark.parametrize("seed", range(3))
def test_every_figure_equals_the_oracle_also_across_pauses(rt, command, resume, monkeypatch, seed):
    monkeypatch.setattr(steps, "_CHANNELS_AT_ONCE", 10)
    expected = video_oracles.publishing(random_channels(rt, seed, 25, 80, read_share=0), rt.now())
    command(PUBLISHING, deadline=0)
    assert len(resume(PUBLISHING)) == 2
    found = stored(rt)
    assert found.keys() == expected.keys()
    assert any(row["best_hour_utc"] for row in expected.values())
    for key, row in expected.items():
        assert found[key]["hour_distribution"] == row.pop("hour_distribution")
        assert {name: found[key][name] for name in row} == pytest.approx(row)


def test_the_manuals_example(rt, command, channel):
    command(PUBLISHING)
    row = stored(rt)[channel.id, 3]
    names = ("vfr_p25", "vfr_median", "vfr_p75", "engagement_rate_median", "best_hour_utc")
    assert [row[name] for name in names] == pytest.approx([0.175, 0.3, 0.525, 0.02, 17])
    assert row["like_to_view_ratio_median"] == pytest.approx(0.0675)


def test_a_rerun_on_the_same_day_keeps_the_trend(rt, command, clock, channel):
    for _ in range(2):
        command(PUBLISHING)
    assert stored(rt)[channel.id, 3]["prev_vfr_median"] is None
    clock.advance(days=7)
    rt.db.execute("update youtube_videos set view_count = view_count * 2")
    for _ in range(2):
        command(PUBLISHING)
    row = stored(rt)[channel.id, 3]
    assert (row["vfr_median"], row["prev_vfr_median"], row["prev_video_count"]) == (0.6, 0.3, 4)


def test_a_weekday_or_channel_that_lost_its_videos_keeps_no_figures(rt, command, clock, channel):
    command(PUBLISHING)
    clock.advance(days=365)
    command(PUBLISHING)
    row, empty = stored(rt)[channel.id, 3], video_oracles.weekdays([], 1000)[3]
    assert {name: row[name] for name in empty} == empty
    assert row["prev_video_count"] == 4
    rt.db.execute("update youtube_videos set removed_at = created_at where view_count > 200")
    command(PUBLISHING)
    assert stored(rt) == {}


def test_a_dry_run_stores_nothing_and_one_profile_leaves_the_others(rt, command, channel):
    other = add_channel(rt)
    for _ in range(3):
        add_video(rt, other)
    assert command(PUBLISHING, dry_run=True).counts["channels"] == 2
    assert stored(rt) == {}
    command(PUBLISHING, profile=other.id)
    assert {id for id, _ in stored(rt)} == {other.id}
    command(PUBLISHING, profile=channel.id)
    assert len(stored(rt)) == 14
