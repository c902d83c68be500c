import io

import pytest

from chalicelib.access.tokens import hash_secret
from chalicelib.core.database import scalar
from chalicelib.core.errors import PostboxError
from tests.support.admin import Client, add_profile, all_stored_text
from tests.support.collector import Collector, add_jobs


def test_a_created_token_has_its_limits_and_is_stored_nowhere(rt, clock, admin):
    limits = {"expires": "2027-03-11", "allowed_ips": ["203.0.113.0/24"]}
    made = admin.change("/tokens", name="Laptop", ability="collector", **limits)
    collector = Collector(rt, token=made["token"])
    assert collector.heartbeat().status == 200
    assert collector.heartbeat(address="198.51.100.1").status == 403
    admin.change(f"/tokens/{made['id']}/allow-list", allowed_ips=[])
    assert collector.heartbeat(address="198.51.100.1").status == 200
    page = (
        Client(rt, admin.token).sign_in().submit("/admin/do/tokens", name="B", ability="read").text
    )
    secrets = [made["token"][-48:], page.split('readonly value="')[1].split('"')[0][-48:]]
    stored = all_stored_text(rt)
    assert all(hash_secret(secret) in stored and secret not in stored for secret in secrets)
    clock.advance(days=2)
    assert collector.heartbeat().status == 401


@pytest.mark.parametrize(
    ("fields", "status", "cause"),
    [
        ({"allowed_ips": ["office"]}, 422, "not an IP address"),
        ({"expires": "2020-01-01"}, 422, "in the past"),
        ({"workspace": "Ours"}, 422, "Only a read token"),
        ({"ability": "read", "workspace": "Typo"}, 404, "no such workspace"),
        ({"ability": "read", "workspace": ""}, 422, "workspace"),
    ],
)
def test_a_bad_token_is_neither_created_nor_audited(admin, fields, status, cause):
    reply = admin.post("/api/admin/tokens", **{"name": "A", "ability": "admin"} | fields)
    assert reply.status == status and cause in reply.json["message"]
    assert (len(admin.rows("/api/admin/tokens")), admin.rows("/api/admin/audit")) == (1, [])


def test_only_a_revoked_token_is_deleted_and_its_client_stays(rt, admin):
    first, second = (admin.change("/tokens", name="A", ability="collector")["id"] for _ in "12")
    assert admin.post(f"/api/admin/tokens/{first}/delete").status == 409
    admin.change(f"/tokens/{first}/revoke")
    assert admin.get(f"/api/admin/tokens/{first}").json["revoked_by"] == "admin user"
    admin.change(f"/tokens/{first}/delete")
    assert [row["name"] for row in admin.rows("/api/admin/collectors")] == ["A"]
    admin.change(f"/tokens/{second}/revoke")
    assert admin.rows("/api/admin/collectors") == []
    admin.change(f"/tokens/{second}/delete")
    assert scalar(rt.db, "select count(*) from collector_clients") == 1
    latest = admin.rows("/api/admin/audit")[0]
    assert (latest["user_name"], latest["address"]) == ("admin user", "203.0.113.7")
    assert (latest["action"], latest["target"]) == ("delete_token", str(second))


def test_an_old_export_does_not_bring_a_deleted_token_back(rt, admin, command):
    export = f"id,name,token,abilities\n7,Old,{hash_secret('secret')},*\n".encode()
    command("tokens:import", file=io.BytesIO(export))
    admin.change("/tokens/7/revoke")
    admin.change("/tokens/7/delete")
    with pytest.raises(PostboxError):
        command("tokens:import", file=io.BytesIO(export))
    assert Collector(rt, token="7|secret").heartbeat().status == 401


def test_usage_is_counted_by_period_for_a_token_and_in_total(rt, clock, admin):
    collector = Collector(rt)
    for hours in (24 * 20, 24 * 5, 3, 0):
        collector.heartbeat()
        clock.advance(hours=hours)
    token = collector.token.partition("|")[0]
    for period, bars, requests in (("24h", 24, 2), ("7d", 28, 3), ("30d", 30, 4)):
        usage = admin.rows("/api/admin/usage", period=period, token=token)
        assert (len(usage), sum(bar["requests"] for bar in usage)) == (bars, requests)
    assert sum(bar["requests"] for bar in admin.rows("/api/admin/usage")) == 2 + 4


def test_a_paused_collector_gives_its_job_back_until_reinstated(rt, admin):
    add_jobs(rt, "a")
    collector = Collector(rt)
    collector.lease()
    (client,) = admin.rows("/api/admin/collectors")
    admin.change(f"/collectors/{client['id']}/pause")
    assert admin.rows("/api/admin/collectors")[0]["state"] == "paused"
    admin.change(f"/collectors/{client['id']}/reinstate")
    assert collector.drain() == ["a"]


def test_the_command_makes_a_read_token_for_one_workspace(rt, command):
    add_profile(rt, "ours", "Ours")
    add_profile(rt, "theirs", "Theirs")
    reader = Client(rt, command("read:token", name="Client", workspace="ours").out.strip())
    assert [row["handle"] for row in reader.rows("/api/v1/profiles")] == ["ours"]
    assert reader.get("/api/v1/coverage").status == 403
    with pytest.raises(PostboxError, match="no workspace"):
        command("read:token", name="Client", workspace="Typo")
