"""Channels and videos for the analytics tests: stored, and returned as plain objects."""

import random
from datetime import timedelta
from types import SimpleNamespace

from psycopg.rows import dict_row

from chalicelib.core.database import scalar

COUNTS = ("view_count", "like_count", "comment_count")


def insert(rt, table, returning="null", **columns):
    names, places = ", ".join(columns), ", ".join(["%s"] * len(columns))
    query = f"insert into {table} ({names}) values ({places}) returning {returning}"
    return scalar(rt.db, query, list(columns.values()))


def rows(rt, table, order="1, 2"):
    query = f"select * from {table} order by {order}"
    return rt.db.cursor(row_factory=dict_row).execute(query).fetchall()


def add_channel(rt, syncs=True, start_date=None, subscribers=None, **columns):
    """`syncs=None` leaves out the sync's row. `subscribers` maps days to counts."""
    columns = {"platform": "youtube", "tracking_enabled": True, "pro_enabled": False} | columns
    id = insert(rt, "social_profiles", "id", created_at=rt.now(), **columns)
    if syncs is not None:
        sync = {"auto_sync_enabled": syncs, "video_tracking_start_date": start_date}
        insert(rt, "youtube_video_syncs", social_profile_id=id, first_sync_at=rt.now(), **sync)
    for day, count in (subscribers or {}).items():
        reading = {"date": day, "taken_at": day, "followers_count": count}
        insert(rt, "social_profile_daily_metrics", social_profile_id=id, **reading)
    is_tracked = columns["tracking_enabled"] and not columns.get("blocked_at")
    return SimpleNamespace(
        id=id, syncs=syncs, start_date=start_date, subscribers=subscribers or {}, videos=[],
        is_tracked=is_tracked, **columns,
    )  # fmt: skip


def add_video(rt, channel, readings=None, **columns):
    """`readings` maps days to views, likes and comments."""
    defaults = {"published_at": rt.now() - timedelta(days=40), "is_short": False}
    defaults |= {"taken_by_first_sync": False, **dict.fromkeys(("removed_at", *COUNTS))}
    columns = defaults | columns | {"video_id": f"{channel.id}-{len(channel.videos)}"}
    id = insert(
        rt, "youtube_videos", "id", social_profile_id=channel.id, created_at=rt.now(), **columns
    )
    video = SimpleNamespace(id=id, readings=[], **columns)
    for day, counts in sorted((readings or {}).items()):
        rt.db.execute("select ensure_video_reading_months(%s, %s)", [day, day])
        reading = {"date": day, **dict(zip(COUNTS, counts, strict=True))}
        insert(rt, "youtube_video_daily_metrics", youtube_video_id=id, **reading)
        video.readings.append(SimpleNamespace(**reading))
    channel.videos.append(video)
    return video


def days_ago(rt, days):
    return rt.today() - timedelta(days=days)


def random_channels(rt, seed, channels, most_videos=30, read_share=0.4):
    """With ties, nulls, zeros, huge counts, Shorts, removed videos and every switch."""
    rng = random.Random(seed)

    def counts():
        tops = (0, 3, 1000, 1000, 10**6, 10**11)
        return [None if rng.random() < 0.15 else rng.randint(0, rng.choice(tops)) for _ in COUNTS]

    def moment(most_days):
        hour, minute = rng.choice((0, 0, 11, 23)), rng.choice((0, 59))
        earlier = rt.now() - timedelta(days=rng.randint(0, most_days))
        return earlier.replace(hour=hour, minute=minute)

    sizes = (None, 0, 50, 50, 50, 9999, 10_000, 100_000, 1_000_000, 10_000_000)
    made = []
    with rt.db.transaction():
        for _ in range(channels):
            channel = add_channel(
                rt,
                syncs=rng.choice((True, True, True, True, False, None)),
                start_date=rng.choice((None, *(days_ago(rt, n) for n in (2, 10, 30, 30)))),
                subscribers={days_ago(rt, n): rng.choice(sizes) for n in rng.sample(range(12), 3)},
                pro_enabled=rng.random() < 0.4,
                tracking_enabled=rng.random() < 0.85,
                blocked_at=rt.now() if rng.random() < 0.1 else None,
            )
            for _ in range(rng.choice((0, 2, 3, 6, most_videos, most_videos))):
                add_video(
                    rt,
                    channel,
                    {days_ago(rt, n): counts() for n in range(18) if rng.random() < read_share},
                    published_at=moment(rng.choice((12, 40, 450))),
                    removed_at=moment(6) if rng.random() < 0.1 else None,
                    is_short=rng.random() < 0.25,
                    taken_by_first_sync=rng.random() < 0.4,
                    **dict(zip(COUNTS, counts(), strict=True)),
                )
            made.append(channel)
    return made
