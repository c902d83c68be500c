"""Importing with the command, the API and the page's form."""

import base64
import io
import re

import pytest

from chalicelib.core.database import scalar
from chalicelib.core.errors import PostboxError
from tests.support.admin import Client, add_profile
from tests.support.imports import watched
from tests.support.lists import workbook

ROSTER = "Creator,Instagram,Client,Fee\nUma,uma,Acme,900\nVic,TBD,Acme,\nUma,@UMA,Acme,1\n"
UNCLEAR = "name,instagram name\numa.k,Uma\nvic_r,Vic Reed"


@pytest.fixture
def load(command):
    return lambda text, **options: command(
        "watchers:import", file=io.BytesIO(text.encode()), **options
    )


@pytest.fixture
def three(rt):
    for handle in ("uma", "vic", "wen"):
        add_profile(rt, handle, "default")


def test_the_command_prints_its_decision_and_each_row_left_out(load, command):
    told = load(ROSTER, column=("Client=workspace",)).err.splitlines()
    assert told[:3] == [
        'Headings in row 1: A "Creator" = the creator\'s name; B "Instagram" = Instagram accounts;'
        ' C "Client" = the workspace; D "Fee" = a field.',
        "Line 3: this is not a handle; if it is one, put @ before it: TBD",
        "Line 4: row 2 has this account already, and it stays as that row has it: uma",
    ]
    shown = command("imports:show", id=1, all=True, format="csv")
    assert told[0] in shown.err
    assert [row[0] for row in shown.out.splitlines()[1:]] == ["2", "3", "4"]


def test_each_face_is_advised_in_its_own_terms(rt, load):
    with pytest.raises(PostboxError, match="with --column"):
        load(UNCLEAR)
    assert (
        "with `columns`" in Client.of(rt).post("/api/admin/imports", text=UNCLEAR).json["message"]
    )
    browser = Client.of(rt).sign_in()
    page = browser.submit("/admin/do/imports", text=UNCLEAR)
    assert page.status == 422
    assert all(part in page.text for part in ("with “Take as”", "<bdi>Vic Reed</bdi>"))
    chosen = {"column.1": "name=instagram", "column.2": ""}
    assert browser.submit("/admin/do/imports", text=UNCLEAR, **chosen).status == 303
    run = browser.submit("/admin/do/imports", text="@bare\ninstagram.com/a").location
    assert "set “Bare handles are on”" in browser.get(run).text


def test_the_api_previews_a_workbook_and_takes_choices(rt):
    book = workbook(Cover=[["Hello"]], Roster=[row.split(",") for row in ROSTER.splitlines()])
    sent = {"file_base64": base64.b64encode(book).decode(), "sheet": "Roster", "dry_run": True}
    reply = Client.of(rt).change("/imports", **sent, columns={"D": "ignore"})
    assert [c["role"] for c in reply["columns"]] == ["creator", "instagram", "field", "ignore"]
    assert reply["columns"][1]["samples"] == ["uma", "TBD", "@UMA"]
    assert (reply["id"], reply["sheets"]) == (None, ["Roster", "Cover"])
    assert [row["line"] for row in reply["bad_rows"] + reply["duplicate_rows"]] == [3, 4]


def test_headings_and_cells_stay_text_in_the_preview(rt):
    text = "Instagram,<img src=x>\numa,<script>1</script>\n<b>,</textarea>"
    page = Client.of(rt).sign_in().submit("/admin/do/imports", text=text, dry_run="true").text
    assert "&lt;img src=x&gt;=field" in page
    assert not re.search("<img src=x|<script>1|<b>", page)


def test_the_command_asks_before_a_sync_takes_anybody_out(rt, load, three):
    text = "instagram.com/uma\ninstagram.com/wen"
    assert "instagram.com/vic/" in load(text, sync=True, dry_run=True).out
    with pytest.raises(PostboxError, match="Not confirmed"):
        load(text, sync=True)
    assert (len(watched(rt)), scalar(rt.db, "select count(*) from import_runs")) == (3, 0)
    assert "1 accounts that the list lacks were taken out" in load(text, sync=True, yes=True).out
    assert watched(rt) == {("default", "uma"), ("default", "wen")}
    assert load(text, sync=True).out.startswith("Import 2")  # Nobody leaves, so nothing is asked.


def test_a_confirmation_holds_only_for_those_who_were_shown(rt, three):
    admin, sent = Client.of(rt), {"text": "instagram.com/uma", "sync": True}
    shown = admin.change("/imports", **sent)
    assert (shown["id"], len(shown["leaving"]), len(watched(rt))) == (None, 2, 3)
    add_profile(rt, "late", "default")
    assert admin.post("/api/admin/imports", **sent, confirm=shown["confirm"]).status == 409
    admin.change("/imports", **sent, confirm=admin.change("/imports", **sent)["confirm"])
    assert watched(rt) == {("default", "uma")}


def test_an_exported_roster_imports_back_unchanged(load, command):
    load(
        "Creator,Instagram,YouTube,Client,field: YouTube,TikTok,Fee,Note\n"
        'Instagram,instagram,@umatv,Acme,yes,x,-5,"=1+1, and\nmore, too"\n'
        "@Vic,@vic @vic.two,,Bolt,,@vic,1200.50,# later\n,,youtube.com/@lone,Bolt,,,,\n",
        column=("Client=workspace",),
    )
    exported = command("roster:export").out
    again = load(exported, sync=True)
    assert "0 duplicates, 0 bad rows" in again.out
    assert "Creators:" not in again.err  # None is new or updated.
    assert command("roster:export").out == exported
    assert all(part in exported for part in ("'=1+1", "vic.two", "field:YouTube", "@lone"))
