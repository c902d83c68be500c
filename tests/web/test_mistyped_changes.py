"""A value that a change would ignore makes it wider than was meant, so it is refused."""

import pytest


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
