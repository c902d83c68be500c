from tests.support.demo import running_demo
from tests.support.processes import eventually


def _is_read(demo, handle):
    """Meta's stand-in does not show a personal account, so a browser must have sent its posts."""
    profiles = demo.rows("/api/v1/profiles?limit=500")
    return any(row["handle"] == handle and row["engagement_rate"] for row in profiles)


def test_the_demo_moves_and_leaves_the_users_own_settings_alone(tmp_path):
    own = {
        "DATABASE_URL": "postgresql://127.0.0.1:9/own",
        "STORAGE_BUCKET": "own",
        "STORAGE_ENDPOINT_URL": "http://127.0.0.1:9",
        "YOUTUBE_API_KEYS": "own-key",
        "INSTAGRAM_API_URL": "http://127.0.0.1:9",
        "INSTAGRAM_ACCESS_TOKEN": "own-token",
    }
    with running_demo(tmp_path, **own) as demo:
        profiles = demo.rows("/api/v1/profiles?limit=500")
        assert len(profiles) > 250 and all("synthetic" in row["handle"] for row in profiles)
        assert len(demo.rows("/api/v1/readings?profile_id=2&limit=500")) > 80
        assert demo.rows("/api/v1/leaderboard?platform=youtube") and demo.rows("/api/v1/coverage")
        assert any(video["score"] for video in demo.rows("/api/v1/videos"))
        first = demo.rows("/api/v1/profiles?platform=instagram&limit=200")
        assert sum(bool(row["engagement_rate"]) for row in first) > 180
        eventually(lambda: _is_read(demo, "personal_diary.synthetic"))
        eventually(lambda: demo.rows("/api/v1/progress")[0]["done"])
        eventually(lambda: any(row["left"] < row["limit"] for row in demo.rows("/api/admin/quota")))
        eventually(lambda: any(row["errors"] for row in demo.rows("/api/admin/collectors")))
        assert not any("queue_age" in row["key"] for row in demo.rows("/api/admin/alerts"))
    assert [path.name for path in tmp_path.iterdir()] == ["serve.log"]
    assert "ERROR" not in (tmp_path / "serve.log").read_text()
