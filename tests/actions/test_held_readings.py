import pytest

from chalicelib.core.errors import PostboxError, UsageError
from tests.support.admin import Client, add_profile
from tests.support.collector import Collector, add_jobs
from tests.support.corrections import ago, board, followers, rows_of

HELD = "/api/admin/held-readings"


@pytest.fixture
def admin(rt):
    return Client.of(rt)


@pytest.fixture
def doubtful(rt, clock):
    """Two profiles, each with a held jump of three days ago."""
    collector = Collector(rt, "laptop")
    for handle in "ab":
        add_profile(rt, handle, "default", {1: 100_000})
    add_jobs(rt, "a", "b")
    for job in [collector.lease(), collector.lease()]:
        collector.complete(job, followers_count=190_000, title="Famous", thumbnail_url=None)
    clock.advance(days=3)


def test_held_readings_are_listed_with_their_reason(rt, admin, command, doubtful):
    (row,) = rows_of(command, "readings:held", profile_id=1)
    shown = [row[name] for name in ("handle", "date", "followers_count", "collector")]
    assert shown == ["a", str(ago(rt, 3)), 190_000, "laptop"]
    assert "100,000" in row["reason"]
    assert Client.of(rt, "read").get(HELD).status == 403
    assert admin.sign_in().get("/admin/held-readings").text.count("190,000") >= 2


def test_an_accepted_reading_keeps_its_date_and_reaches_its_boards(rt, command, doubtful):
    command("dashboard:rollup-global-leaderboards", from_=ago(rt, 4))
    assert "Would accept 1 reading" in command("readings:accept", profile_id=1, dry_run=True).out
    with pytest.raises(PostboxError, match="Not confirmed"):
        command("readings:accept", profile_id=1)
    assert followers(rt, "a") == {4: 100_000}
    command("readings:accept", profile_id=1, yes=True)
    command("dashboard:refresh")
    assert followers(rt, "a") == {4: 100_000, 3: 190_000}
    assert board(rt, 3) == [("a", 190_000), ("b", 100_000)]


def test_a_rejected_reading_is_kept_and_can_still_be_accepted(rt, admin, doubtful):
    assert admin.change("/reject-readings", collector="laptop")["readings"] == 2
    assert admin.rows(HELD) == []
    (row,) = admin.rows(HELD, state="rejected", profile_id=1)
    assert (row["decided_by"], followers(rt, "a")) == ("admin user", {4: 100_000})
    admin.change(f"/held-readings/{row['id']}/accept")
    assert admin.get("/api/v1/profiles/1").json["title"] == "Famous"
    for decision in ("accept", "reject"):
        again = admin.post(f"{HELD}/{row['id']}/{decision}")
        assert (again.status, again.json["message"]) == (409, "This reading is already accepted.")


def test_one_reading_is_decided_by_its_id(rt, command, doubtful):
    newest, oldest = rows_of(command, "readings:held")
    with pytest.raises(UsageError, match="no other choice"):
        command("readings:reject", id=newest["id"], profile_id=1, yes=True)
    command("readings:reject", id=oldest["id"], dry_run=True)
    command("readings:reject", id=newest["id"], yes=True)
    assert rows_of(command, "readings:held") == [oldest]


@pytest.mark.parametrize("by_id", [True, False])
def test_accepting_a_strangers_reading_does_not_claim_to_have_stored_it(rt, admin, clock, by_id):
    collector = Collector(rt)
    for account, count in (("1", 15_000), ("2", 40)):
        clock.advance(days=1)
        add_jobs(rt, "a")
        collector.complete(collector.lease(), external_id=account, followers_count=count)
    (row,) = admin.rows(HELD)
    assert "join or part" in admin.change("/accept-readings", profile_id=1, dry_run=True)["message"]
    if by_id:
        done = admin.change(f"/held-readings/{row['id']}/accept")
    else:
        done = admin.change("/accept-readings", profile_id=1, expected=1)
    assert "not stored" in done["message"].lower()
    assert [row["followers_count"] for row in admin.rows("/api/v1/readings")] == [15_000]
    assert "no longer has" in admin.post(f"{HELD}/{row['id']}/accept").json["message"]
