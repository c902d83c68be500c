import base64
import json

import pytest

from chalicelib.core.database import scalar
from tests.support.admin import Client

_ROWS_READ = "select seq_tup_read + idx_tup_fetch from pg_stat_xact_user_tables where relname = %s"

_HISTORY = """
    insert into social_profiles (platform, external_id, created_at)
    select 'youtube', n, '2026-01-01' from generate_series(1, 500) n;
    insert into watchers (workspace_id, social_profile_id, created_at)
    select w.id, p.id, p.created_at from social_profiles p, workspaces w;
    insert into social_profile_daily_metrics (social_profile_id, date, taken_at)
    select id, date '2026-01-01' + n, created_at from social_profiles, generate_series(1, 20) n;
    insert into youtube_videos (social_profile_id, video_id, published_at, created_at)
    select id, id || '-' || n, created_at, created_at
    from social_profiles, generate_series(1, 20) n;
    analyze social_profiles, watchers, social_profile_daily_metrics, youtube_videos
"""


def cursor(text):
    return base64.urlsafe_b64encode(text.encode()).decode().rstrip("=")


@pytest.mark.parametrize(
    ("path", "table", "key"),
    [
        ("readings", "social_profile_daily_metrics", [490, "2026-01-11"]),
        ("videos", "youtube_videos", [490, "infinity", 0]),
    ],
)
def test_a_deep_page_does_not_read_the_rows_before_it(rt, admin, path, table, key):
    """A CSV file is made of such pages, so its time would grow with the square of its rows."""
    clients = (admin, Client.of(rt, "read"), Client.of(rt, "read", "Ours"))
    rt.db.execute(_HISTORY)
    for client in clients:
        with rt.db.transaction():
            before = scalar(rt.db, _ROWS_READ, [table])
            page = client.get(f"/api/v1/{path}", after=cursor(json.dumps(key))).json["data"]
            assert 50 <= scalar(rt.db, _ROWS_READ, [table]) - before < 500
        assert (len(page), page[0]["profile_id"]) == (50, 490)


@pytest.mark.parametrize("path", ["/admin/audit", "/admin/leaderboards"])
def test_a_deeply_nested_cursor_is_refused(admin, path):
    assert admin.sign_in().get(path, after=cursor("[" * 3000)).status == 422
