import csv
import io
from datetime import UTC, datetime

import pytest

from chalicelib.access import tokens
from chalicelib.core.database import scalar
from tests.support.collector import Collector

CLIENT = "9c3f4a2b-0000-4000-8000-000000000001"


def row(id, **changes):
    return {
        "id": id,
        "tokenable_type": "App\\Models\\CollectorClient",
        "tokenable_id": CLIENT,
        "name": "Büro, Chrome",
        "token": tokens.hash_secret(f"secret{id}"),
        "abilities": '["*"]',
        "expires_at": "NULL",
        "revoked_at": "\\N",
        "allowed_ips": "[]",
        "created_at": "2026-01-01 10:00:00",
    } | changes


@pytest.fixture
def load(command):
    def call(*rows, encoding="utf-8"):
        out = io.StringIO()
        csv.writer(out).writerows([rows[0].keys(), *(each.values() for each in rows)])
        return command("tokens:import", file=io.BytesIO(out.getvalue().encode(encoding)))

    return call


def status(rt, id, **event):
    return Collector(rt, token=f"{id}|secret{id}").heartbeat(**event).status


def test_imported_tokens_keep_their_client_and_their_limits(rt, load):
    load(
        row(1),
        row(2, expires_at="2027-03-10 12:30:00+01"),
        row(3, revoked_at="2026-05-01T10:00:00.000000Z"),
        row(4, allowed_ips='["10.0.0.0\\/8","::1"]', expires_at="2027-03-10 12:30:00"),
        encoding="cp1252",
    )
    assert [status(rt, id) for id in (1, 2, 3, 4)] == [200, 401, 401, 403]
    assert status(rt, 4, address="10.1.2.3") == 200
    clients = rt.db.execute("select id::text, name from collector_clients").fetchall()
    assert clients == [(CLIENT, "Büro, Chrome")]


def test_importing_again_narrows_and_never_widens(rt, load):
    load(row(1), row(2), row(3, expires_at="2026-01-01", allowed_ips="{10.0.0.1}"))
    tokens.revoke(rt, 1)
    output = load(row(1), row(2, revoked_at="13.01.2027 10:00"), row(3))
    assert output.out == "0 tokens imported, 3 already here, 0 bad rows.\n"
    assert [status(rt, id, address="10.0.0.1") for id in (1, 2, 3)] == [401, 401, 401]
    revoked_at = scalar(rt.db, "select revoked_at from personal_access_tokens where id = 2")
    assert revoked_at == datetime(2027, 1, 13, 10, tzinfo=UTC)


def test_a_users_token_becomes_a_collector_token_and_nothing_more(rt, load):
    user = {"tokenable_type": "App\\Models\\User", "tokenable_id": 1}
    output = load(row(1, abilities='["*","admin"]', **user), row(2, **user), row(3, tokenable_id=1))
    assert "Token 1 belonged to App\\Models\\User" in output.err
    query = "select abilities, user_id, collector_client_id from personal_access_tokens order by id"
    one, two, three = rt.db.execute(query)
    assert one == two != three
    assert one[:2] == (["collector"], None)


def test_new_tokens_get_ids_above_the_imported_ones(rt, load):
    load(row(1_000_001), row(2_000_000))
    assert tokens.issue(rt, "new", "admin").startswith("2000001|")


@pytest.mark.parametrize(
    ("changes", "reason"),
    [
        ({"id": 1}, "another token already has"),
        ({"token": tokens.hash_secret("secret1")}, "another token already has"),
        ({"id": 2**63 - 1}, "id is not a number"),
        ({"token": "2|secret2"}, "token is not a SHA-256"),
        ({"abilities": '["admin"]'}, "abilities has neither"),
        ({"expires_at": "soon"}, "expires_at is not a date"),
        ({"revoked_at": "01/02/2027"}, "revoked_at could have the day or the month first"),
        ({"allowed_ips": '["office"]'}, "'office' is not an IP address"),
        ({"name": "a\0b"}, "A name cannot hold"),
    ],
)
def test_a_doubtful_row_is_reported_and_grants_nothing(rt, load, changes, reason):
    output = load(row(1), row(2) | changes)
    assert f"Line 3: {reason}" in output.err
    assert "secret" not in output.err
    assert (status(rt, 1), status(rt, 2)) == (200, 401)
    assert scalar(rt.db, "select count(*) from personal_access_tokens") == 1


def test_psqls_aligned_output_is_read_and_a_cut_off_row_is_not(rt, command):
    text = (
        " id | token | abilities | revoked_at\n----+-------+-----------+-----\n"
        f'  1 | {tokens.hash_secret("secret1")} | ["*"] | \n'
        f'  2 | {tokens.hash_secret("secret2")} | ["*"]\n(2 rows)\n'
    )
    output = command("tokens:import", file=io.BytesIO(text.encode()))
    assert output.counts == {"added": 1, "present": 0, "bad_rows": 1}
    assert "no column allowed_ips" in output.err
    assert (status(rt, 1), status(rt, 2)) == (200, 401)
