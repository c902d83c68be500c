"""One change to the ticked profiles, or to all that match."""

import html
import re

import pytest

from tests.support.admin import add_profile
from tests.support.collector import Collector, add_jobs

PATH = "/api/admin/change-profiles"
LARGE = "min_followers=200"


@pytest.fixture(autouse=True)
def profiles(rt, admin):
    for handle, workspace, count in (("a", "A", 100), ("b", "A", 200), ("c", "B", 300)):
        add_profile(rt, handle, workspace, {0: count})
    admin.change("/workspaces/1/fields", name="Fee", kind="number")


def handles(admin, **query):
    return "".join(each["handle"] for each in admin.rows("/api/v1/profiles", **query))


def change_matching(admin, **change):
    dry_run = admin.change("/change-profiles", filter=LARGE, dry_run=True, **change)
    return admin.change("/change-profiles", filter=LARGE, seen=dry_run["seen"], **change)


def test_profiles_join_and_leave_a_workspace(admin):
    done = change_matching(admin, action="add", workspace="A")
    assert (done["selected"], done["affected"], handles(admin, workspace="A")) == (2, 1, "abc")
    done = change_matching(admin, action="take_out", workspace="A")
    assert "Tracking ends for 1 " in done["message"]
    assert (handles(admin, workspace="A"), handles(admin, state="untracked")) == ("a", "b")


def test_a_field_is_set_and_cleared_and_the_audit_log_keeps_no_value(admin):
    admin.change("/profiles/1/fields", workspace="A", name="Ann")
    change = {"action": "set_field", "workspace": "A", "field": "fee"}
    admin.change("/change-profiles", ids=[1, 2, 3], value=98765, **change)
    assert handles(admin, **{"field.Fee": 98765}) == "ab" and handles(admin, q="ann") == "a"
    change_matching(admin, **change)
    assert handles(admin, **{"field.Fee": 98765}) == "a"
    assert not re.search("98765|min_followers", str(admin.rows("/api/admin/audit")))


def test_profiles_are_marked_daily_stopped_and_rescraped(rt, admin):
    daily = "select social_profile_id, daily_until from watchers where daily"
    change_matching(admin, action="daily", workspace="A", until=str(rt.today()))
    assert rt.db.execute(daily).fetchall() == [(2, rt.today())]
    change_matching(admin, action="end_daily", workspace="A")
    assert rt.db.execute(daily).fetchall() == []
    add_jobs(rt, "first", "c")
    admin.change("/change-profiles", action="stop", ids=[3])
    assert handles(admin, state="untracked") == "c"
    assert admin.change("/change-profiles", action="rescrape", ids=[1, 2, 3])["affected"] == 2
    *urgent, last = Collector(rt).drain()
    assert (sorted(urgent), last) == (["a", "b"], "first")


def test_nothing_changes_if_other_profiles_match_by_now(rt, admin):
    seen = admin.change("/change-profiles", action="stop", filter=LARGE, dry_run=True)["seen"]
    add_profile(rt, "d", "A", {0: 400})
    assert admin.post(PATH, action="stop", filter=LARGE, seen=seen).status == 409
    assert admin.post(PATH, action="stop", ids=[1, 99]).status == 409
    assert handles(admin, state="untracked") == ""


@pytest.mark.parametrize(
    "body",
    [
        {"action": "stop"},
        {"action": "stop", "ids": []},
        {"action": "stop", "ids": [1], "filter": LARGE},
        {"action": "stop", "ids": [1], "workspace": "B"},
        {"action": "stop", "filter": "min_folowers=200", "dry_run": True},
        {"action": "stop", "filter": "workspace=", "dry_run": True},
        {"action": "add", "ids": [1]},
        {"action": "daily", "ids": [1], "workspace": "A", "until": "2020-01-01"},
        {"action": "set_field", "ids": [1], "workspace": "A", "field": "Fee", "value": "lots"},
    ],
)
def test_a_change_that_may_not_mean_what_it_says_is_refused(admin, body):
    assert admin.post(PATH, **body).status == 422


@pytest.mark.parametrize("chosen", ["ids=2&ids=3", "all_matching=true&ids=1"])
def test_the_page_asks_first_and_then_changes_what_it_showed(admin, chosen):
    link = f"/admin/change-profiles?action=stop&workspace=A&filter=min_followers%3D200&{chosen}"
    page = admin.sign_in().get(link).text
    assert "Would stop tracking 2 profiles" in page
    form = page.partition('id="bulk-question"')[2]
    values = {k: html.unescape(v) for k, v in re.findall(r'name="(\w+)" value="([^"]*)"', form)}
    assert admin.submit("/admin/do/change-profiles", **values).status == 303
    admin.cookie = None
    assert handles(admin, state="untracked") == "bc"
