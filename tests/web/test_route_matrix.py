"""Every route of the table against every kind of caller. A new route is in here by itself."""

import re
from collections import defaultdict
from datetime import timedelta

import pytest

from chalicelib.access import tokens
from chalicelib.platforms.youtube.feeds.pushes import CALLBACK_PATH
from chalicelib.web.application import ROUTES
from tests.support.admin import STAGE, Client

PUBLIC = {"/", "/admin/sign-in", "/admin/static/{id}", "/openapi.json", "/up_system", CALLBACK_PATH}
PUBLIC.add("/admin/{id}")  # It only says that there is no such page.
GUARDED = [route for route in ROUTES if route.path not in PUBLIC]

# What a read token gets. Everything else under /admin and /api/admin is for admins.
FOR_READERS = re.compile(
    r"/api/v1/.*|/admin(/sign-out|/(social-profiles|leaderboards|compare|coverage|exports).*)?"
    r"|/admin/(csv/)?content|/admin/videos/.*"
    r"|/admin/(csv/)?(report|events)"
    r"|/admin/(csv/)?(creators.*|waiting(?!-tasks).*)|/admin/csv/(fields|lost-handles)"
    r"|/admin/csv/(workspaces|profiles|readings|posts|videos|leaderboard|progress|coverage).*"
)


def allowed_abilities(route):
    if route.path.startswith(("/api/collector/", "/api/collectors/")):
        return {"collector"}
    return {"admin", "read"} if FOR_READERS.fullmatch(route.path) else {"admin"}


def verdict(client, route, link):
    reply = client.submit(link) if route.by_cookie and route.method == "POST" else None
    reply = reply or client.request(route.method, link, {} if route.method == "POST" else None)
    assert reply.status < 500, (route.path, reply.text)
    if (reply.location or "").startswith(
        f"{STAGE}/admin/sign-in"
    ) and "Set-Cookie" not in reply.headers:
        return 401
    return reply.status if reply.status in (401, 403) else "admitted"


def verdicts(link_of, by_bearer, by_cookie):
    # Signing out comes last in the table.
    return {
        (route.method, route.path): verdict(
            by_cookie if route.by_cookie else by_bearer, route, link_of(route)
        )
        for route in GUARDED
    }


def everywhere(outcome):
    return {(route.method, route.path): outcome(route) for route in GUARDED}


def test_only_the_listed_routes_are_public():
    assert {route.path for route in ROUTES if route.ability is None} == PUBLIC


@pytest.mark.parametrize("ability", ["admin", "read"])
def test_a_token_gets_the_routes_of_its_ability(rt, link_of, ability):
    client = Client.of(rt, ability)
    found = verdicts(link_of, client, Client(rt, client.token).sign_in())
    assert found == everywhere(lambda r: "admitted" if ability in allowed_abilities(r) else 403)


def test_a_collector_token_gets_nothing_but_the_collector_api(rt, link_of):
    client = Client.of(rt, "collector")
    assert client.submit("/admin/sign-in", token=client.token).status == 403
    assert verdicts(link_of, client, client) == everywhere(
        lambda r: "admitted" if "collector" in allowed_abilities(r) else 401 if r.by_cookie else 403
    )


@pytest.mark.parametrize("token", [None, "1000001|wrong"])
def test_a_stranger_gets_nothing(rt, link_of, token):
    browser = Client(rt)
    browser.cookie = token and f"postbox_session={token}"
    assert verdicts(link_of, Client(rt, token), browser) == everywhere(lambda route: 401)


@pytest.mark.parametrize(("end", "status"), [("revoked", 401), ("expired", 401), ("moved", 403)])
def test_a_session_ends_with_its_token(rt, clock, link_of, end, status):
    client = Client.of(rt, expires_at=rt.now() + timedelta(hours=1), allowed_ips=["203.0.113.7"])
    browser = Client(rt, client.token).sign_in()
    if end == "revoked":
        tokens.revoke(rt, client.token_id)
    elif end == "expired":
        clock.advance(hours=1)
    else:
        client.address = browser.address = "203.0.113.8"
    assert verdicts(link_of, client, browser) == everywhere(lambda route: status)


def test_a_cookie_opens_no_json_route(admin, link_of):
    admin.sign_in()
    assert {verdict(admin, r, link_of(r)) for r in GUARDED if not r.by_cookie} == {401}


def test_no_form_is_taken_without_its_own_csrf_token_or_from_another_site(rt, admin, link_of):
    others = Client(rt, admin.token).sign_in().csrf
    admin.sign_in()
    for route in (r for r in GUARDED if r.by_cookie and r.method == "POST"):
        for forgery in (
            {"csrf": ""},
            {"csrf": others},
            {"headers": {"Sec-Fetch-Site": "same-site"}},
            {"headers": {"Origin": "https://elsewhere.test"}},
        ):
            assert admin.submit(link_of(route), **forgery).status == 403, route.path


def test_a_workspaces_token_sees_nothing_of_another(rt, link_of, filled):
    for ours, foreign in (("Ours", "theirs"), ("Theirs", "video-ours")):
        client = Client.of(rt, "read", ours)
        browser = Client(rt, client.token).sign_in()
        for route in (r for r in GUARDED if r.method == "GET" and "read" in allowed_abilities(r)):
            caller, link = browser if route.by_cookie else client, link_of(route)
            for query in (
                "",
                "platform=youtube",
                "workspace=Ours",
                "workspace=Theirs",
                "q=t",
                "ids=1,2",
                "profile_id=1",
            ):
                reply = caller.get(f"{link}?{query}")
                assert foreign not in reply.text.lower().replace("workspace=theirs", ""), (
                    link,
                    query,
                )
                if ours == "Theirs" and "{id}" in route.path:
                    assert reply.status in ((404, 422) if query else (404,)), link


def test_the_paths_suit_api_gateway():
    children = defaultdict(set)
    for route in ROUTES:
        parts = route.path.split("/")
        for depth in range(1, len(parts)):
            children[tuple(parts[:depth])].add(parts[depth])
    assert all(sum(name.startswith("{") for name in names) <= 1 for names in children.values())
    assert sum(map(len, children.values())) <= 300  # Its quota of resources.
