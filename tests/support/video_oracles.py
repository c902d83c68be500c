"""The video figures worked out slowly in Python, from plain objects named like the columns."""

import statistics
from collections import Counter
from datetime import UTC, timedelta

WEIGHTS = {"velocity": 0.5, "reach": 0.25, "engagement": 0.25}
TIERS = {"under_10k": 1e4, "under_100k": 1e5, "under_1m": 1e6, "under_10m": 1e7, "from_10m": 1e99}


def _ratio(count, of):
    return count / of if count is not None and of else None


def _reactions(counts):
    known = None not in (counts.like_count, counts.comment_count)
    return counts.like_count + counts.comment_count if known else None


def _median(values):
    known = [value for value in values if value is not None]
    return statistics.median(known) if known else None


def _day(moment):
    return moment.astimezone(UTC).date()


def _is_removed(video, day):
    return video.removed_at is not None and _day(video.removed_at) <= day


def subscribers_on(channel, day):
    known = [date for date in channel.subscribers if date <= day]
    return channel.subscribers[max(known)] if known else None


def score_parts(readings, subscribers):
    """`readings` have views, and come oldest first."""
    first, last = readings[0], readings[-1]
    days = (last.date - first.date).days
    return {
        "velocity": _ratio(last.view_count - first.view_count, days * (subscribers or 0)),
        "reach": _ratio(last.view_count, subscribers),
        "engagement": _ratio(_reactions(last), last.view_count),
    }


def _tracked(channels, day):
    for channel in channels:
        subscribers = subscribers_on(channel, day)
        tiers = (t for t, top in TIERS.items() if subscribers is not None and subscribers < top)
        tier = next(tiers, "unknown")
        for video in channel.videos:
            recent = [r for r in video.readings if 0 <= (day - r.date).days < 14]
            viewed = [r for r in recent if r.view_count is not None]
            if viewed and not _is_removed(video, day):
                age = (day - _day(video.published_at)).days
                parts = score_parts(viewed, subscribers)
                yield parts | {
                    "id": video.id,
                    "is_scored": len(recent) >= 3 and set(parts.values()) != {None},
                    "group_is_short": video.is_short,
                    "group_tier": tier,
                    "group_age": "to_7_days" if age < 8 else "to_30_days" if age < 31 else "older",
                }


def scores(channels, day):
    scored = [video for video in _tracked(channels, day) if video["is_scored"]]
    if len(scored) < 20:
        return {}
    return {video["id"]: _score(video, scored) for video in scored}


def _score(video, scored):
    keys = ["group_is_short", "group_tier", "group_age"]
    row = dict.fromkeys(keys)
    while len(group := [v for v in scored if all(v[key] == video[key] for key in keys)]) < 20:
        keys.pop()
    row |= {key: video[key] for key in (*keys, *WEIGHTS)} | {"group_size": len(group)}
    known = {part: weight for part, weight in WEIGHTS.items() if video[part] is not None}
    row |= {f"{part}_percentile": None for part in WEIGHTS}
    for part in known:
        values = [other[part] for other in group if other[part] is not None]
        below = sum(value < video[part] for value in values) + values.count(video[part]) / 2
        row[f"{part}_percentile"] = 100 * below / len(values)
    row["score"] = statistics.fmean([row[f"{p}_percentile"] for p in known], list(known.values()))
    return row


def weekdays(videos, subscribers):
    """The publishing stats of one channel's videos, by ISO weekday."""
    by_day = {day: [] for day in range(1, 8)}
    for video in videos:
        by_day[video.published_at.isoweekday()].append(video)
    return {day: _weekday(uploads, subscribers) for day, uploads in by_day.items()}


def _weekday(uploads, subscribers):
    regular = [video for video in uploads if not video.is_short]
    viewed = [video for video in regular if video.view_count is not None and subscribers]
    ratios = [video.view_count / subscribers for video in viewed]
    quartiles = ratios * 3 or [None] * 3
    if len(ratios) > 1:
        quartiles = statistics.quantiles(ratios, n=4, method="inclusive")
    by_hour = {}
    for video in viewed:
        by_hour.setdefault(video.published_at.hour, []).append(video.view_count)
    ranked = [(-_median(views), hour) for hour, views in by_hour.items() if len(views) >= 2]
    hours = Counter(video.published_at.hour for video in uploads)
    return {
        "video_count": len(regular),
        "shorts_count": len(uploads) - len(regular),
        "vfr_p25": quartiles[0],
        "vfr_median": _median(ratios),
        "vfr_p75": quartiles[2],
        "engagement_rate_median": _median(_ratio(_reactions(v), subscribers) for v in regular),
        "like_to_view_ratio_median": _median(_ratio(v.like_count, v.view_count) for v in regular),
        "best_hour_utc": min(ranked)[1] if ranked else None,
        "hour_distribution": [hours[hour] for hour in range(24)],
    }


def publishing(channels, now):
    rows = {}
    for channel in channels:
        videos = [video for video in channel.videos if video.removed_at is None]
        if channel.is_tracked and len(videos) >= 3:
            recent = [v for v in videos if now - timedelta(days=365) <= v.published_at <= now]
            for day, row in weekdays(recent, subscribers_on(channel, _day(now))).items():
                rows[channel.id, day] = row
    return rows


def places(channel, day, limits):
    """Each video that existed on the day, with the reason it has if its reading is missing."""
    room = limits[channel.pro_enabled]
    for video in sorted(channel.videos, key=lambda v: (v.published_at, v.id), reverse=True):
        if _day(video.published_at) > day:
            continue
        start = channel.start_date
        if _is_removed(video, day):
            yield video, "removed"
        elif not channel.syncs or (start and start > day):
            yield video, "sync_disabled"
        elif not channel.is_tracked:
            yield video, "tracking_disabled"
        elif start and _day(video.published_at) < start and not video.taken_by_first_sync:
            yield video, "before_cutoff"
        else:
            room -= 1
            yield video, "not_synced" if room >= 0 else "over_limit"


def coverage(channels, day, limits):
    figures = Counter()
    for channel in channels:
        kind = "pro" if channel.pro_enabled else "standard"
        videos = list(places(channel, day, limits))
        figures["auto_sync_profiles"] += bool(channel.syncs and (channel.start_date or day) <= day)
        figures[f"{kind}_profiles"] += any(place == "not_synced" for _, place in videos)
        for video, place in videos:
            is_read = any(reading.date == day for reading in video.readings)
            figures.update(
                ["total_videos", "videos_with_metrics" if is_read else f"missing_{place}"]
            )
            if place == "not_synced":
                figures.update(["eligible_videos", f"{kind}_eligible_videos"])
                figures["eligible_with_metrics"] += is_read
                figures["shorts_total"] += video.is_short
                figures["shorts_with_metrics"] += video.is_short and is_read
    return figures
