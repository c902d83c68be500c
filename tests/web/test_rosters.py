"""Creators, fields and workspaces through the API and the pages."""

import csv
import io
import json

import pytest

from chalicelib.web.application import ROUTES
from tests.support.admin import Client, add_profile, all_stored_text
from tests.support.collector import Collector
from tests.support.imports import watched
from tests.support.rosters import creators, roster, row, store
from tests.support.tasks import drain_tasks
from tests.web.conftest import MARKUP


@pytest.fixture
def ann(rt):
    """Creator, profile and workspace 1. Field 1 is Hushfee, and field 2 is Niche."""
    store(rt, row("ann late", "Ann", Hushfee="987654321", Niche="Food"), workspace="Acme")
    collector = Collector(rt)
    collector.complete(collector.lease())


def test_a_profiles_row_has_its_fields_and_names_the_workspaces_that_disagree(rt, admin, ann):
    store(rt, row("ann", Hushfee="5", Niche="Food"), workspace="Beta")
    (in_beta,) = admin.rows("/api/v1/profiles", workspace="Beta")
    assert in_beta["fields"] == {"Hushfee": 5, "Niche": "Food"}
    (anywhere,) = admin.rows("/api/v1/profiles")
    assert anywhere["fields"] == {"Hushfee (Acme)": 987654321, "Hushfee (Beta)": 5, "Niche": "Food"}


@pytest.mark.parametrize("workspace", ["Acme", None])
def test_no_read_token_learns_a_private_field(rt, admin, ann, command, workspace):
    """The replies must not even depend on it, which also rules out sorting and filtering by it."""
    store(rt, row("bob", "Bob", Hushfee="5", Niche="Cars"), workspace="Acme")
    store(rt, row("bob", "Bob", Hushfee="6"), workspace="Beta")
    Collector(rt, "second").drain()
    command("dashboard:refresh", force=True)
    admin.change("/fields/2", shared=True)
    client = Client.of(rt, "read", workspace)
    browser = Client(rt, client.token).sign_in()
    queries = ["", "format=csv", "workspace=Acme", "limit=1", "q=9876", "name=9876", "ids=1"]
    queries += ["sort=field.Hushfee", "sort=-Hushfee", "field.Hushfee=5", "fields=Hushfee"]

    def replies():
        return {
            (route.path, query): (browser if route.by_cookie else client)
            .get(f"{route.path.replace('{id}', '1')}?{query}")
            .text.replace(query, "")
            for route in ROUTES
            if route.method == "GET" and route.ability in ("read", "admin")
            for query in queries
        }

    before = replies()
    assert "Food" in before["/api/v1/profiles", ""]
    assert "Food" in before["/admin/creators/{id}", ""]
    assert not [place for place, text in before.items() if "987654321" in text]
    rt.settings.export_inline_rows, inline = 1, rt.settings.export_inline_rows
    for path in ("profiles", "creators"):
        export = client.get(f"/api/v1/{path}", format="csv").json["id"]
        drain_tasks(rt, "admin")
        stored = rt.storage.get(f"exports/{export}.csv").decode()
        assert ("Food" in stored, "Hushfee" in stored, "9876" in stored) == (True, False, False)
    rt.settings.export_inline_rows = inline
    for field in admin.rows("/api/v1/fields"):
        if not field["shared"]:
            admin.change(f"/fields/{field['id']}/delete")
    assert replies() == before


def test_a_shared_field_is_seen_until_it_is_private_again_and_only_in_its_workspace(
    rt, ann, command
):
    store(rt, row("ann"), workspace="Beta")
    ours, theirs = Client.of(rt, "read", "Acme"), Client.of(rt, "read", "Beta")
    command("fields:share", name="niche", workspace="Acme")
    assert ours.get("/api/v1/profiles/1").json["fields"] == {"Niche": "Food"}
    assert theirs.get("/api/v1/profiles/1").json["fields"] == {}
    assert (theirs.get("/api/v1/creators/1").status, theirs.rows("/api/v1/fields")) == (404, [])
    assert (len(ours.rows("/api/v1/waiting")), theirs.rows("/api/v1/waiting")) == (1, [])
    command("fields:share", name="Niche", workspace="Acme", undo=True)
    assert ours.get("/api/v1/profiles/1").json["fields"] == {}


def test_a_read_token_sees_no_blocked_account_on_a_roster(rt, admin, ann):
    admin.change("/profiles/1/block", blocked=True)
    (creator,) = Client.of(rt, "read").rows("/api/v1/creators")
    assert [account["label"] for account in creator["accounts"]] == ["late"]


def test_fields_are_edited_by_their_kind_and_kept_out_of_the_audit_log(rt, admin, ann):
    admin.change("/workspaces/1/fields", name="Due", kind="date")
    admin.change("/creators/1", fields={"hushfee": 12.5, "Due": "2027-03-01", "Niche": None})
    for bad in ({"Hushfee": "lots"}, {"Due": "2027-02-30"}, {"Typo": 1}, {"Niche": True}, {}):
        assert admin.post("/api/admin/creators/1", fields=bad).status in (400, 422), bad
    assert roster(rt, "Acme") == {"ann late": ("Ann", {"Hushfee": 12.5, "Due": "2027-03-01"})}
    assert "2027-03-01" not in str(rt.db.execute("select * from audit_entries").fetchall())
    admin.sign_in()
    admin.submit("/admin/do/creators/1", field="Due", value="")
    admin.submit("/admin/do/creators/1", field="Niche", value="Cars")
    admin.submit("/admin/do/creators/1", renames="true", name="")
    assert roster(rt, "Acme") == {"ann late": (None, {"Hushfee": 12.5, "Niche": "Cars"})}


def test_a_field_is_renamed_retyped_and_deleted(rt, admin, ann):
    assert "Creator 1 has 'Food'" in admin.post("/api/admin/fields/2", kind="number").text
    assert "already a field" in admin.post("/api/admin/fields/2", name="HUSHFEE").text
    admin.change("/fields/1", name="Code", kind="text")
    admin.change("/fields/2/delete")
    assert roster(rt, "Acme") == {"ann late": ("Ann", {"Code": "987654321"})}
    assert "Food" not in all_stored_text(rt)


def test_a_bare_profile_gets_a_creator_with_its_first_field(rt, admin, ann):
    bare = add_profile(rt, "bare", "Acme")
    admin.change(f"/profiles/{bare}/fields", workspace="Acme", fields={"Niche": "Art"})
    assert roster(rt, "Acme")["bare"] == (None, {"Niche": "Art"})


def test_adding_to_a_workspace_offers_the_existing_ones_and_a_typo_creates_none(rt, admin, ann):
    admin.change("/workspaces", name="Beta")
    assert admin.post("/api/admin/profiles/1/watch", workspace="Btea").status == 404
    page = Client(rt, admin.token).sign_in().get("/admin/social-profiles/1").text
    assert ('<option value="Beta">' in page, '<option value="Acme">' in page) == (True, False)
    admin.change("/profiles/1/watch", workspace="beta")
    assert watched(rt) == {("Acme", "ann"), ("Beta", "ann")}
    assert [each["name"] for each in admin.rows("/api/v1/workspaces")] == ["Acme", "Beta"]


def test_the_list_of_profiles_shows_who_waits(rt, admin, ann):
    admin.sign_in()
    assert "instagram.com/late/" in admin.get("/admin/social-profiles").text
    store(rt, row("@tube"))
    assert "YouTube is off" in Client(rt, admin.token).rows("/api/v1/waiting")[-1]["reason"]
    assert "instagram.com/late/" not in admin.get("/admin/social-profiles", q="ann").text


def test_a_workspace_is_renamed_and_is_deleted_only_when_its_name_is_typed(rt, admin, ann):
    admin.change("/workspaces/1/rename", name="Apex")
    assert (
        "Nothing was deleted" in admin.post("/api/admin/workspaces/1/delete", confirm="Acme").text
    )
    assert watched(rt) == {("Apex", "ann")}
    admin.change("/workspaces/1/delete", confirm="Apex")
    assert (watched(rt), Collector(rt, "second").lease()) == (set(), None)
    assert "Hushfee" not in all_stored_text(rt)


def test_a_last_daily_reading_cannot_be_in_the_past(admin, ann):
    reply = admin.post("/api/admin/profiles/1/daily", workspace="Acme", until="2001-01-01")
    assert "2001-01-01 is over" in reply.text


def test_names_and_values_stay_text_on_the_pages(rt, admin):
    store(rt, row("ann late", MARKUP, **{MARKUP: MARKUP, "items": "%(x)s {y}"}), workspace=MARKUP)
    collector = Collector(rt)
    collector.complete(collector.lease())
    admin.sign_in()
    pages = ("creators", "creators/1", "waiting", "workspaces", "workspaces/1", "social-profiles/1")
    for path in pages:
        reply = admin.get(f"/admin/{path}")
        assert (reply.status, "<img src=x" in reply.text) == (200, False), path
        assert "&lt;script&gt;" in reply.text, path


def test_an_exported_roster_imports_back_unchanged(rt, admin, youtube, command):
    channel = youtube.world.add_channel(handle="anntube")
    odd = {"Instagram": "@brand", "=cmd": "=1+1", "a;=b": "'=x", "Workspace": "no", "field:x": "y"}
    odd |= {"Notes": 'two\nlines, "quoted" instagram.com/brand', "Name": "-", "Zip": "01234"}
    rows = [row(f"ann ann2 {channel.id}", "=Ann", Fee="1200.50", **odd), row("bob")]
    store(rt, *rows, row("cy", "Cy", "Acme", Fee="-3", Due="2027-01-31"))
    Collector(rt).drain()
    drain_tasks(rt, "imports-youtube")
    store(rt, row("late @late user/late video/aaaaaaaaaaa", "Late"), row("later"))
    before, sheet = creators(rt, None), command("roster:export").out
    assert admin.get("/api/v1/creators", format="csv").text == sheet
    assert not [
        cell for cells in csv.reader(io.StringIO(sheet)) for cell in cells if cell[:1] == "="
    ]
    its_fields = admin.rows("/api/v1/fields")
    again = command("watchers:import", file=io.BytesIO(sheet.encode()), sync=True, yes=True)
    assert "0 duplicates, 0 bad rows" in again.out
    assert (creators(rt, None), command("roster:export").out) == (before, sheet)
    assert admin.rows("/api/v1/fields") == its_fields

    one = command("roster:export", workspace="default").out
    command("watchers:import", file=io.BytesIO(one.encode()), workspace="Copy")
    assert roster(rt, "Copy") == roster(rt, "default")


def test_the_export_of_profiles_has_their_fields_and_imports_back_unchanged(rt, ann, command):
    (profile,) = json.loads(command("profiles:export", format="json").out)
    assert profile["fields"] == {"Hushfee": 987654321, "Niche": "Food"}
    before, exported = roster(rt, "Acme"), command("profiles:export").out
    command("watchers:import", file=io.BytesIO(exported.encode()), workspace="Acme")
    assert roster(rt, "Acme") == before
