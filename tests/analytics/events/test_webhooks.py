import hmac
import json
from ipaddress import ip_network

import pytest

from chalicelib.actions.erasure import erase
from chalicelib.analytics.events.detection import raise_events
from chalicelib.analytics.events.rules import News
from chalicelib.core.database import scalar
from tests.support.admin import Client, add_profile
from tests.support.http_stand_in import stand_in
from tests.support.tasks import drain_tasks


class Hook:
    """The webhook of the workspace Ours, which watches profile 1 and not profile 2."""

    def __init__(self, rt, command, server):
        self.rt, self.command, self.server, self.admin = rt, command, server, Client.of(rt)
        rt.settings.webhook_allowed_networks = (ip_network("127.0.0.1"),)
        add_profile(rt, "ada", "Ours")
        add_profile(rt, "bob", "Theirs")
        self.path = f"/workspaces/{scalar(rt.db, 'select min(id) from workspaces')}/webhook"
        server.replies["/secret-path"] = (200, {}, b"ok")
        self.happen("Older than the webhook")
        self.set("at_once")

    def set(self, pace):
        self.admin.change(self.path, url=f"{self.server.url}/secret-path", pace=pace)

    def happen(self, summary, profile_id=1):
        raise_events(self.rt, profile_id, [News("back", summary, self.rt.now(), summary, {})])

    def state(self):
        return self.admin.get(f"/api/admin{self.path}").json

    def told(self):
        self.server.requests.clear()
        self.command("events:detect")
        drain_tasks(self.rt, "admin")
        messages = [json.loads(body) for _, body in self.server.requests]
        return [[event["summary"] for event in message["events"]] for message in messages]


@pytest.fixture
def hook(rt, command):
    with stand_in() as server:
        yield Hook(rt, command, server)


def test_a_workspace_hears_its_own_new_events_once_and_signed(rt, hook):
    hook.happen("<!channel>\nhello")
    hook.happen("Theirs", 2)
    assert hook.told() == [["<!channel>\nhello"]]
    ((_, body),), (headers,) = hook.server.requests, hook.server.headers
    assert json.loads(body)["text"] == "Ours\n• ada (instagram): &lt;!channel&gt; hello"
    signed = f"v0:{int(rt.now().timestamp())}:".encode() + body
    digest = hmac.digest(hook.state()["signing_secret"].encode(), signed, "sha256")
    assert headers["X-Postbox-Signature"] == f"v0={digest.hex()}"
    assert hook.told() == []


def test_the_address_is_neither_shown_nor_audited(rt, hook):
    audit = scalar(rt.db, "select string_agg(a::text, '') from audit_entries a")
    assert "set_webhook" in audit
    assert "secret-path" not in audit + str(hook.state())
    link, secret = "/admin/events?workspace=Ours", hook.state()["signing_secret"]
    assert secret not in Client.of(rt, "read", "Ours").sign_in().get(link).text
    assert secret in hook.admin.sign_in().get(link).text


@pytest.mark.parametrize(("pace", "hours"), [("daily", 20), ("weekly", 4 * 24 + 20)])
def test_a_digest_waits_for_its_hour(clock, hook, pace, hours):
    hook.set(pace)  # It is noon on a Wednesday.
    hook.happen("One")
    clock.advance(hours=hours, minutes=-1)
    hook.happen("Two")
    assert hook.told() == []
    clock.advance(minutes=2)
    hook.happen("Three")
    assert (hook.told(), hook.told()) == ([["One", "Two"]], [])


def test_many_events_go_in_several_messages(clock, hook):
    for number in range(60):
        hook.happen(str(number))
    first = hook.told()
    clock.advance(seconds=2)
    assert [len(message) for message in first + hook.told()] == [50, 10]


def test_a_redirect_is_a_failure_that_loses_nothing(rt, clock, hook):
    hook.server.replies["/secret-path"] = (307, {"Location": f"{hook.server.url}/other"}, b"")
    hook.happen("One")
    for _ in range(3):
        clock.advance(hours=1)
        assert (hook.told(), hook.told()) == ([["One"]], [])
    assert (hook.state()["error"], hook.state()["untold_events"]) == ("The answer was HTTP 307.", 1)
    open_alerts = "select count(*) from alerts where cleared_at is null"
    assert scalar(rt.db, open_alerts) == 1
    hook.server.replies["/secret-path"] = (200, {}, b"")
    clock.advance(hours=1)
    assert (hook.told(), hook.told(), hook.state()["error"]) == ([["One"]], [], None)
    assert scalar(rt.db, open_alerts) == 0


def test_the_address_is_checked_again_for_every_message(rt, hook):
    rt.settings.webhook_allowed_networks = ()
    hook.happen("One")
    assert hook.told() == []
    assert "public address" in hook.state()["error"]


@pytest.mark.parametrize("end", ["erased", "removed"])
def test_a_queued_message_ends_with_its_profile_or_webhook(rt, command, hook, end):
    hook.happen("One")
    assert command("events:detect").counts["messages"] == 1
    erase(rt, 1) if end == "erased" else hook.admin.change(f"{hook.path}/delete")
    assert hook.told() == []
