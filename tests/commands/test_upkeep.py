from chalicelib.core.database import scalar
from tests.support.collector import Collector, add_jobs


def test_finished_jobs_go_after_fourteen_days_and_readings_and_open_jobs_stay(rt, command, clock):
    add_jobs(rt, "done", "gone", "open")
    collector = Collector(rt)
    collector.complete(collector.lease())
    collector.fail(collector.lease(), "not_found")
    clock.advance(days=14)
    assert command("db:prune").counts["collector_jobs"] == 0
    clock.advance(seconds=1)
    counts = command("db:prune").counts
    assert (counts["collector_jobs"], counts["collector_failures"]) == (2, 1)
    assert scalar(rt.db, "select array_agg(handle) from collector_jobs") == ["open"]
    assert scalar(rt.db, "select count(*) from social_profile_daily_metrics") == 1
