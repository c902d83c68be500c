from datetime import timedelta

from chalicelib.core.database import scalar


def test_a_channels_engagement_is_the_median_per_view_of_its_settled_videos(rt):
    now = rt.now()
    channel = scalar(
        rt.db,
        "insert into social_profiles (platform, external_id, created_at)"
        " values ('youtube', 'UC', %s) returning id",
        [now],
    )

    def add(days_old, views, likes, comments, removed_at=None):
        rt.db.execute(
            "insert into youtube_videos (social_profile_id, video_id, published_at, created_at,"
            " stats_read_at, view_count, like_count, comment_count, removed_at)"
            " values (%s, %s, %s, %s, %s, %s, %s, %s, %s)",
            [
                channel,
                str(days_old),
                now - timedelta(days_old),
                now,
                now,
                views,
                likes,
                comments,
                removed_at,
            ],
        )

    def engagement():
        return rt.db.execute(
            "select * from profile_engagement('youtube', %s)", [channel]
        ).fetchone()

    add(1, 10, 10, 0)
    add(2, 1000, 15, 5)
    add(3, 2000, 100, None)
    add(4, 9000, None, 900)
    add(5, 9000, 9000, 0, removed_at=now)
    add(6, 0, 0, 0)
    assert engagement() is None
    add(7, 5000, 400, 100)
    assert engagement() == (5.0, 2000)
