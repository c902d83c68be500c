"""The content figures worked out slowly and exactly, by calendar day."""

from datetime import timedelta
from fractions import Fraction

# The column that each order ranks by.
FIGURES = {
    "views": "view_count",
    "views_gained": "views_gained",
    "engagement": "engagement_rate",
    "score": "score",
    "outlier": "outlier_multiple",
    "newest": "published_at",
}


def views_read(video):
    born = video.published_at.date()
    return {
        r.date: r.view_count for r in video.readings if r.view_count is not None and r.date >= born
    }


def views_on(video, day):
    read = views_read(video)
    if day in read:
        return Fraction(read[day])
    before = max((d for d in read if d < day), default=None)
    after = min((d for d in read if d > day), default=None)
    if before and after and (after - before).days <= 35:
        share = Fraction((day - before).days, (after - before).days)
        return (1 - share) * read[before] + share * read[after]
    return None


def _middle(counts):
    known = sorted(count for count in counts if count is not None)
    if len(known) < 5:
        return None
    return Fraction(known[(len(known) - 1) // 2] + known[len(known) // 2], 2)


def _others(channel, video):
    alike = (v for v in channel.videos if v.is_short == video.is_short)
    return [v for v in alike if v is not video and v.removed_at is None]


def usual_at(channel, video, age):
    days = timedelta(days=age)
    return _middle(views_on(v, v.published_at.date() + days) for v in _others(channel, video))


def multiple(channel, video):
    names = ("outlier_multiple", "outlier_basis", "outlier_age_days", "usual_views")
    ways = []
    if read := views_read(video):
        age = (max(read) - video.published_at.date()).days
        ways.append((read[max(read)], "same_age", age, usual_at(channel, video, age)))
    lifetime = _middle(other.view_count for other in _others(channel, video))
    ways.append((video.view_count, "lifetime", None, lifetime))
    views, basis, age, usual = next((way for way in ways if way[3] is not None), ways[-1])
    if video.view_count is None or not usual:
        return dict.fromkeys(names)
    return dict(zip(names, (float(views / usual), basis, age, float(usual)), strict=True))


def gain(video, today):
    names = ("views_gained", "gained_since", "gained_until", "gain_estimated", "gain_partial")
    read, born = views_read(video), video.published_at.date()
    if not read or (today - max(read)).days > 6:
        return dict.fromkeys(names)
    last = max(read)
    first = last - timedelta(days=7)
    if born > first:
        found = (read[last], born, False, False)
    elif (start := views_on(video, first)) is not None:
        found = (round(read[last] - start), first, first not in read, False)
    elif (earliest := min(day for day in read if day > first)) < last:
        found = (read[last] - read[earliest], earliest, False, True)
    else:
        return dict.fromkeys(names)
    return dict(zip(names, (found[0], str(found[1]), str(last), *found[2:]), strict=True))


def figures(channel, video, today):
    rate = None
    if video.like_count is not None and (video.view_count or 0) >= 100:
        rate = float(
            Fraction(video.like_count + (video.comment_count or 0), video.view_count) * 100
        )
    return (
        multiple(channel, video)
        | gain(video, today)
        | {"engagement_rate": rate, "view_count": video.view_count}
    )
