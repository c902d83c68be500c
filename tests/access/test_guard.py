from concurrent.futures import ThreadPoolExecutor
from datetime import date, timedelta

import pytest

from chalicelib.access import tokens
from chalicelib.core.database import scalar
from chalicelib.core.errors import PostboxError, UsageError
from chalicelib.web.collector_api import ROUTES
from tests.support.collector import Collector, add_jobs


def test_only_the_secrets_sha256_is_stored(rt):
    token_id, secret = tokens.issue(rt, "a", "collector").split("|")
    query = "select token = encode(sha256(%s), 'hex') from personal_access_tokens where id = %s"
    assert scalar(rt.db, query, [secret.encode(), token_id])


@pytest.mark.parametrize("route", ROUTES, ids=lambda route: route.view.__name__)
@pytest.mark.parametrize("body", ["{}", "{broken", "x" * 300_000], ids=["empty", "broken", "large"])
def test_every_endpoint_checks_the_token_before_anything_else(rt, clock, route, body):
    add_jobs(rt, "a")
    expired = Collector(rt, expires_at=clock.now + timedelta(seconds=1))
    revoked = Collector(rt)
    tokens.revoke(rt, int(revoked.token.split("|")[0]))
    clock.advance(seconds=1)
    callers = {
        (401, "unauthenticated"): Collector(rt, token="1|wrong"),
        (401, "token_expired"): expired,
        (401, "token_revoked"): revoked,
        (403, "ability_missing"): Collector(rt, token=tokens.issue(rt, "root", "admin")),
        (403, "address_not_allowed"): Collector(rt, allowed_ips=["192.0.2.1"]),
    }
    for refusal, caller in callers.items():
        reply = caller.call(route.method, route.path, body, job="1")
        assert reply.refusal == refusal
        assert reply.headers["Access-Control-Allow-Origin"] == "*"
    assert scalar(rt.db, "select sum(attempts) from collector_jobs") == 0
    assert scalar(rt.db, "select count(*) from api_token_usage_logs") == 0


@pytest.mark.parametrize(
    "token", [" ", "|", "1|", "9" * 40 + "|x", "-1|x", "١|x", "1|\0", "1|\ud800", "x" * 9000, "a b"]
)
def test_an_odd_token_is_401(rt, token):
    assert Collector(rt, token=token).heartbeat().refusal == (401, "unauthenticated")


def test_a_secret_works_alone_but_not_under_another_id(rt):
    token_id, secret = Collector(rt).token.split("|")
    assert Collector(rt, token=secret).heartbeat().status == 200
    assert Collector(rt, token=f"{int(token_id) + 1}|{secret}").heartbeat().status == 401


@pytest.mark.parametrize(
    ("address", "status"),
    [
        ("192.0.2.1", 200),
        ("192.0.2.2", 403),
        ("198.51.100.200", 200),
        ("::ffff:198.51.100.200", 200),
        ("203.0.113.9", 200),
        ("2001:db8::1", 200),
        ("2001:db9::1", 403),
        ("test-invoke-source-ip", 403),
        (None, 403),
    ],
)
def test_the_allow_list_checks_the_source_address_and_no_header(rt, address, status):
    allowed = ["192.0.2.1", "198.51.100.7/24", "2001:DB8::/32", "::ffff:203.0.113.9"]
    collector = Collector(rt, allowed_ips=allowed)
    reply = collector.heartbeat(address=address, headers={"X-Forwarded-For": "192.0.2.1"})
    assert reply.status == status


def test_the_rate_limit_is_shared_by_a_clients_tokens_and_ends_with_its_minute(rt, clock):
    rt.settings.collector_rate_limit_per_minute = 3
    one, twin, other = Collector(rt, "a"), Collector(rt, "a"), Collector(rt, "b")
    replies = [caller.heartbeat() for caller in (one, twin, one)]
    assert [reply.headers["X-RateLimit-Remaining"] for reply in replies] == ["2", "1", "0"]
    clock.advance(seconds=20)
    add_jobs(rt, "a")
    refused = twin.call("POST", "/api/collector/jobs/lease")
    assert refused.refusal == (429, "rate_limit_exceeded")
    assert (refused.headers["Retry-After"], refused.headers["X-RateLimit-Limit"]) == ("40", "3")
    assert other.stats()["leased"] == 0
    clock.advance(seconds=40)
    assert twin.heartbeat().headers["X-RateLimit-Remaining"] == "2"


def test_the_rate_limit_holds_across_connections(rt):
    collector = Collector(rt)

    def hundred(_):
        statuses = [collector.heartbeat().status for _ in range(100)]
        rt.database.close()
        return statuses

    with ThreadPoolExecutor(8) as pool:
        statuses = [status for part in pool.map(hundred, range(8)) for status in part]
    assert (statuses.count(200), statuses.count(429)) == (600, 200)


def test_usage_is_counted_by_the_hour_and_a_heartbeat_notes_the_contact(rt, clock):
    collector = Collector(rt)
    collector.heartbeat(), collector.call("POST", "/api/collector/jobs/lease", "{broken")
    clock.advance(minutes=61)
    assert collector.heartbeat().json == {"message": "ok"}
    usage = rt.db.execute("select hour, request_count from api_token_usage_logs order by 1")
    assert [(hour.hour, hour.minute, count) for hour, count in usage] == [(12, 0, 2), (13, 0, 1)]
    assert scalar(rt.db, "select last_seen_at from collector_clients") == clock.now


def test_a_token_from_the_command_works_through_its_last_day_until_revoked(rt, command, clock):
    token = command("collector:token", name="Chrome 1", expires=date(2027, 3, 11)).out.strip()
    collector = Collector(rt, token=token)
    clock.advance(hours=35)
    assert collector.heartbeat().status == 200
    command("tokens:revoke", id=int(token.split("|")[0]))
    assert collector.heartbeat().status == 401
    assert '"revoked"' in command("tokens:list", format="csv").out
    assert token.split("|")[1] not in str(rt.db.execute("table command_runs").fetchall())


@pytest.mark.parametrize(
    "options",
    [
        {"name": " "},
        {"name": "a\nb"},
        {"name": "a", "allow_ip": ["example.org"]},
        {"name": "a", "expires": date(2020, 1, 1)},
    ],
)
def test_a_bad_token_request_creates_nothing(rt, command, options):
    with pytest.raises(UsageError):
        command("collector:token", **options)
    assert scalar(rt.db, "select count(*) from collector_clients") == 0


def test_revoking_an_unknown_token_says_so(command):
    with pytest.raises(PostboxError, match="no token 5"):
        command("tokens:revoke", id=5)
