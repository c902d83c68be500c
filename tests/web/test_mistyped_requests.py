"""A value that a change would ignore makes it wider than was meant, so it is refused."""

import pytest

from chalicelib.web.application import ROUTES


@pytest.mark.parametrize(
    ("link", "body", "named"),
    [
        ("dead-tasks/discard", {"ids": [99]}, "ids"),
        ("dead-tasks/discard", {"dry_run": True}, "dry_run"),
        ("dead-tasks/discard?id=99", {}, "id"),
        ("cancel-jobs", {"status": "queued", "handle": "other"}, "handle"),
        ("cancel-jobs?dry_run=true", {"status": "queued"}, "dry_run"),
        ("profiles/1/erase", {"confirm": "ours", "dry_run": True}, "dry_run"),
        ("profiles/1/rescrape", {"dry_run": True}, "dry_run"),
        ("tokens", {"name": "A", "ability": "read", "workspace_id": 1}, "workspace_id"),
        ("tokens", {"name": "A", "ability": "read", "expires_at": "2099-01-01"}, "expires_at"),
    ],
)
def test_a_value_that_the_change_does_not_take_is_named(admin, filled, link, body, named):
    audited = admin.rows("/api/admin/audit")
    reply = admin.request("POST", f"/api/admin/{link}", body)
    assert reply.status == 422 and reply.json["message"].startswith(f"{named}: ")
    assert admin.rows("/api/admin/audit") == audited


@pytest.mark.parametrize(
    "query",
    ["workpace=A", "Workspace=A", "workspace_id=1", "workspace=", "profileId=1", "profile_id=%20"],
)
@pytest.mark.parametrize("format", ["json", "csv"])
def test_a_mistyped_or_empty_filter_does_not_widen_a_list(admin, query, format):
    reply = admin.get(f"/api/v1/readings?format={format}&{query}")
    assert (reply.status, list(reply.json["errors"])) == (422, [query.partition("=")[0]])


@pytest.mark.parametrize(
    "query",
    [
        "from=2027-01-01",
        "utm_source=mail",
        "since=",
        "platform=youtube&platform=instagram",
        "background=true",
    ],
)
def test_an_unknown_empty_or_repeated_parameter_is_named(admin, query):
    reply = admin.get(f"/api/v1/readings?after=&{query}")
    assert (reply.status, list(reply.json["errors"])) == (422, [query.partition("=")[0]])


def test_every_read_refuses_an_unknown_parameter(admin, link_of):
    reads = [r for r in ROUTES if r.method == "GET" and r.function and not r.by_cookie]
    assert {admin.get(link_of(route), surely_unknown=1).status for route in reads} == {422}
