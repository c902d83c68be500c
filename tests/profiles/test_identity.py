"""Renames, strangers on a handle, and merging."""

import io

import pytest

from chalicelib.actions import identity
from chalicelib.core.database import scalar
from chalicelib.core.errors import PostboxError
from chalicelib.web.admin_routes import ROUTES
from tests.support.admin import Client, add_profile
from tests.support.collector import Collector, add_jobs
from tests.support.doubts import answer, decide, history, id_of, read, set_aside
from tests.support.instagram import post

HANDLES = "select array(select handle from social_profiles order by id)"
WATCHERS = """select w.name, social_profile_id from watchers
    join workspaces w on w.id = workspace_id order by w.name"""


@pytest.fixture
def watch(command):
    def watch(handle, workspace="red"):
        file = io.BytesIO(f"instagram.com/{handle}".encode())
        return command("watchers:import", file=file, workspace=workspace)

    return watch


@pytest.fixture
def fleet(rt, clock, watch):
    """Two collectors. Yesterday one read @ada: profile 1, account 11, in the workspace red."""
    a, b = Collector(rt, "a"), Collector(rt, "b")
    watch("ada")
    answer(a, "ada", external_id="11", posts=[post(rt.now(), 3)])
    clock.advance(days=1)
    return a, b


def confirm(fleet, handle, followers, account):
    for collector in fleet:
        answer(collector, handle, followers, external_id=account)


def test_a_known_id_under_a_new_handle_joins_the_two_once_it_is_confirmed(rt, fleet, watch):
    a, b = fleet
    watch("ada.new", "blue")
    add_jobs(rt, "ada")
    answer(a, "ada.new", 310_000, external_id="11")
    assert scalar(rt.db, HANDLES) == ["ada", "ada.new"] and history(rt, "ada.new") == []
    answer(b, "ada.new", 310_001, external_id="11")
    assert scalar(rt.db, HANDLES) == ["ada.new"] and history(rt, 1) == [309_000, 310_001]
    assert rt.db.execute(WATCHERS).fetchall() == [("blue", 1), ("red", 1)]
    assert a.lease() is None and scalar(rt.db, "select count(*) from collector_failures") == 0

    watch("ada", "green")
    assert scalar(rt.db, HANDLES) == ["ada.new"] and a.lease() is None
    assert ("green", 1) in rt.db.execute(WATCHERS).fetchall()


def test_search_finds_a_profile_by_an_earlier_handle_until_that_is_forgotten(rt, fleet, watch):
    admin = Client.of(rt)
    admin.change("/profiles/1/handle", handle="lovelace")
    assert [row["handle"] for row in admin.rows("/api/v1/profiles", q="@Ada")] == ["lovelace"]
    assert admin.get("/api/v1/profiles/1/handles").json["earlier"] == ["ada"]
    answer(fleet[0], "lovelace")
    admin.change("/profiles/1/forget-handle", handle="@ada")
    assert admin.rows("/api/v1/profiles", q="ada") == []
    watch("ada", "blue")
    answer(fleet[0], "ada", 7, external_id="22")
    assert (history(rt, "ada"), history(rt, 1)) == ([7], [309_000, 309_000])


def test_a_confirmed_id_does_not_carry_a_false_count_along(rt, clock, fleet, watch):
    a, b = fleet
    watch("ada.new")
    answer(a, "ada.new", 309, external_id="11")
    answer(b, "ada.new", 309_100, external_id="11")
    assert scalar(rt.db, HANDLES) == ["ada.new"] and history(rt, 1) == [309_000, 309_100]
    assert set_aside(rt) == [("rejected", "renamed")]


@pytest.mark.parametrize(("handle", "wrong", "right"), [("ada", "99", "11"), ("bob", "11", "22")])
def test_one_collectors_wrong_id_joins_and_parts_nothing(rt, fleet, handle, wrong, right):
    read(rt, fleet[0], handle, external_id=wrong)
    answer(fleet[1], handle, external_id=right)
    assert [state for state, _ in set_aside(rt)] == ["rejected"]
    assert id_of(rt, "ada") == 1 and history(rt, handle)[-1] == 309_000


@pytest.mark.parametrize("followers", [0, 12, 309_000])
def test_a_stranger_on_a_handle_is_not_joined_and_the_workspace_is_told(
    rt, clock, command, fleet, followers
):
    add_jobs(rt, "ada")
    confirm(fleet, "ada", followers, "22")
    assert scalar(rt.db, HANDLES) == [None] and history(rt, 1) == [309_000]
    red, blue = Client.of(rt, "read", "red"), Client.of(rt, "read", "blue")
    assert [row["lost_handle"] for row in red.rows("/api/v1/lost-handles")] == ["ada"]
    assert blue.rows("/api/v1/lost-handles") == []
    assert "Another account has taken a profile" in red.sign_in().get("/admin").text
    assert "Another account has taken @ada" in red.get("/admin/social-profiles/1").text
    command("health:check-daily-scrapes", alert_only=True)
    assert "red" in scalar(rt.db, "select message from alerts where key = 'handle-lost:1'")
    clock.advance(days=8)
    assert command("social:queue-daily-instagram", dry_run=True).counts["queued"] == 0
    assert not decide(rt, "accept")


def test_every_page_list_and_export_copes_with_a_profile_without_a_handle(rt, command, fleet):
    add_jobs(rt, "ada")
    confirm(fleet, "ada", 12, "22")
    command("dashboard:refresh")
    admin, browser = Client.of(rt), Client.of(rt).sign_in()
    query = {"/admin/compare": {"ids": 1}}
    shown = 0
    for route in ROUTES:
        if route.method == "GET":
            client = browser if route.by_cookie else admin
            reply = client.get(route.path.replace("{id}", "1"), **query.get(route.path, {}))
            assert reply.status < 500 and "@None" not in reply.text, route.path
            shown += "Example Creator" in reply.text
    assert shown > 5
    for export in ("profiles:export", "metrics:export", "posts:export"):
        assert command(export).out.count("\n") == 2
    assert [row["id"] for row in admin.rows("/api/v1/profiles", q="ada")] == [1]


def test_a_profile_that_lost_its_handle_is_found_again_by_its_id(rt, fleet, watch):
    add_jobs(rt, "ada")
    confirm(fleet, "ada", 12, "22")
    watch("ada", "blue")
    answer(fleet[0], "ada", 12, external_id="22")
    watch("ada.new", "blue")
    confirm(fleet, "ada.new", 309_100, "11")
    assert (history(rt, "ada"), history(rt, "ada.new")) == ([12], [309_000, 309_100])
    assert id_of(rt, "ada.new") == 1 and Client.of(rt).rows("/api/v1/lost-handles") == []


def test_a_strangers_count_confirms_no_held_count(rt, fleet):
    read(rt, fleet[0], "ada", 0, external_id="11")
    answer(fleet[1], "ada", 0, external_id="22")
    assert set_aside(rt) == [("held", "zero"), ("held", "stranger")]


def test_a_tracked_account_that_takes_the_handle_is_renamed(rt, fleet):
    read(rt, fleet[0], "bob", 5000, external_id="22")
    add_jobs(rt, "ada")
    confirm(fleet, "ada", 5001, "22")
    assert scalar(rt.db, HANDLES) == [None, "ada"]
    assert (history(rt, 1), history(rt, "ada")) == ([309_000], [5001])


def test_a_lone_collector_confirms_a_rename_on_a_later_day(rt, clock, command, fleet, watch):
    command("collectors:pause", name="b")
    watch("ada.new")
    answer(fleet[0], "ada.new", external_id="11")
    clock.advance(days=1)
    answer(fleet[0], "ada.new", external_id="11")
    assert scalar(rt.db, HANDLES) == ["ada.new"] and history(rt, 1) == [309_000] * 3


def test_giving_a_lost_handle_back_says_that_the_stored_id_was_wrong(rt, fleet):
    read(rt, fleet[0], "ada", external_id="22")
    assert decide(rt, "accept") and scalar(rt.db, HANDLES) == [None]
    Client.of(rt).change("/profiles/1/handle", handle="ada")
    answer(fleet[0], "ada", external_id="22")
    assert history(rt, "ada") == [309_000] * 2


def test_without_an_id_a_missing_profile_with_a_doubtful_count_waits_for_an_admin(rt, fleet):
    rt.db.execute("update social_profiles set missing_since = created_at")
    for collector in fleet:
        read(rt, collector, "ada", 12)
    assert set_aside(rt) == [("held", "returned")] * 2 and fleet[0].lease() is None
    assert decide(rt, "accept")
    assert scalar(rt.db, "select missing_since from social_profiles") is None


def test_an_erased_account_stays_erased_under_a_new_handle(rt, fleet, watch):
    Client.of(rt).change("/profiles/1/erase", confirm="ada")
    watch("ada.new")
    confirm(fleet, "ada.new", 309_000, "11")
    assert Client.of(rt, "read").rows("/api/v1/profiles") == []
    task = "select payload from tasks where kind = 'erase_renamed_profile'"
    payload = scalar(rt.db, task)
    for _ in range(2):
        identity.erase_renamed_profile(rt, **payload)
    assert scalar(rt.db, "select count(sanitized_at) from social_profiles") == 2
    assert set_aside(rt) == [] and history(rt, "ada.new") == []


def test_merging_brings_history_watchers_fields_and_posts_together(rt, clock, command, fleet):
    sheet = "instagram,Name,Fee\ninstagram.com/dup,Ada L,500\n"
    command("watchers:import", file=io.BytesIO(sheet.encode()), workspace="red")
    answer(fleet[0], "dup", 309_100, posts=[post(rt.now(), 3), post(rt.now(), 9)])
    clock.advance(hours=1)
    read(rt, fleet[0], "ada", 309_200)
    clock.advance(days=1)
    read(rt, fleet[0], "dup", 309_300, title="Newest")
    ids = {"from_": id_of(rt, "dup"), "into": 1}
    with pytest.raises(PostboxError, match="Not confirmed"):
        command("profiles:merge", **ids)
    assert "readings: 2" in command("profiles:merge", dry_run=True, **ids).out
    assert scalar(rt.db, HANDLES) == ["ada", "dup"]

    command("profiles:merge", yes=True, **ids)
    assert history(rt, "ada") == [309_000, 309_200, 309_300]
    assert set_aside(rt) == [("rejected", None)]
    assert rt.db.execute(WATCHERS).fetchall() == [("red", 1)]
    fee = "select fields::text from watchers join creators c on c.id = creator_id"
    assert "500" in scalar(rt.db, fee)
    assert scalar(rt.db, "select count(*) from instagram_posts where social_profile_id = 1") == 2
    assert scalar(rt.db, "select array_agg(title) from social_profiles") == ["Newest"]
    assert scalar(rt.db, "select profile_id_by_any_handle('instagram', 'dup')") == 1


def test_a_merge_keeps_the_handle_that_is_still_found(rt, fleet):
    add_jobs(rt, "ada")
    fleet[0].fail(fleet[0].lease(), "not_found")
    new = add_profile(rt, "ada.new")
    assert "is @ada.new" in Client.of(rt).change(f"/profiles/{new}/merge", into=1)["message"]


def test_only_two_profiles_that_can_be_one_account_are_merged(rt, fleet):
    read(rt, fleet[0], "bob", external_id="22")
    admin, erased = Client.of(rt), add_profile(rt, "gone")
    admin.change(f"/profiles/{erased}/erase", confirm="gone")
    for into, reason in (
        (1, "itself"),
        (id_of(rt, "bob"), "different account ids"),
        (add_profile(rt, "tube", platform="youtube"), "different platforms"),
        (erased, "erased"),
        (999, "no such profile"),
    ):
        reply = admin.post("/api/admin/profiles/1/merge", into=into)
        assert 400 <= reply.status < 500 and reason in reply.json["message"]


def test_new_handle_offers_the_merge_when_the_handle_is_taken(rt, fleet):
    add_profile(rt, "ada.new", "blue", {0: 310_000})
    reply = Client.of(rt).post("/api/admin/profiles/1/handle", handle="ada.new")
    assert (reply.status, reply.json["code"]) == (409, "handle_taken")
    browser, form = Client.of(rt).sign_in(), "/admin/do/profiles/1/handle"
    assert "Merge them" in browser.submit(form, handle="@Ada.new").text
    assert scalar(rt.db, HANDLES) == ["ada", "ada.new"]
    assert browser.submit(form, handle="ada.new", merge="True").status == 303
    assert scalar(rt.db, HANDLES) == ["ada.new"] and history(rt, 1) == [309_000, 310_000]
