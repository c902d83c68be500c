"""Looking at histories and boards by how many days ago they were."""

import json
from datetime import timedelta

from chalicelib.analytics.boards.reading import read_board


def ago(rt, days):
    return rt.today() - timedelta(days=days)


def followers(rt, handle):
    """The stored counts by their age in days, the oldest first."""
    query = """
        select %s - date, followers_count from social_profile_daily_metrics
        join social_profiles p on p.id = social_profile_id where handle = %s order by date
    """
    return dict(rt.db.execute(query, [rt.today(), handle]).fetchall())


def board(rt, age, metric="followers_count", workspace_id=None):
    found = read_board(rt, "instagram", metric, workspace_id, ago(rt, age))
    return found and [(place.handle, place.value) for place in found.places]


def rows_of(command, name, **options):
    return json.loads(command(name, format="json", **options).out)
