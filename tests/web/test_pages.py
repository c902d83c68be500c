import base64
import html
import re
import subprocess
import sys
from datetime import date, timedelta

import pytest
from hypothesis import given
from hypothesis import strategies as st

from chalicelib.profiles.picture_download import _TYPES as PICTURE_TYPES
from chalicelib.web.application import ROUTES
from chalicelib.web.browser import charts
from chalicelib.work.alerts import raise_alert
from tests.support.admin import STAGE, Client, add_profile

PAGES = [route for route in ROUTES if route.function.startswith("web.browser.")]


def test_every_link_stays_behind_the_stage_and_outsiders_text_stays_text(admin, link_of):
    admin.sign_in()
    waiting, seen, shown = [STAGE + link_of(route) for route in PAGES], set(), 0
    while waiting:
        # One link of each kind: with these names in its query, whatever their values.
        kind = re.sub(r"=[^&]*", "", link := waiting.pop())
        if kind in seen:
            continue
        seen.add(kind)
        reply = admin.get(link)
        assert reply.status == 200, (link, reply.text)
        if reply.headers["Content-Type"].startswith("text/html"):
            assert "default-src 'none'" in reply.headers["Content-Security-Policy"]
            assert not re.search(r"<script>|<img src=x| style=", reply.text), link
            shown += "&lt;script&gt;alert(1)" in reply.text
            for attribute, target in re.findall(r' (href|src|action)="([^"#]+)', reply.text):
                assert target.startswith((f"{STAGE}/", "https://www.", "data:")), (link, target)
                if (
                    attribute != "action"
                    and target.startswith(f"{STAGE}/admin")
                    and len(seen) < 250
                ):
                    waiting.insert(0, html.unescape(target))
    assert shown > 20


@pytest.mark.parametrize("ability", ["admin", "read"])
def test_every_page_of_a_new_installation_opens(rt, ability):
    client = Client.of(rt, ability).sign_in()
    for route in PAGES:
        if "{" not in route.path and route.ability in (ability, "read"):
            assert client.get(route.path).status == 200, route.path
    assert "Nothing is tracked yet" in client.get("/admin").text


def test_coverage_without_any_video_says_what_to_do(admin, command):
    command("youtube:aggregate-video-stats-tracking")  # A new installation runs it at once.
    assert "Switch on a channel" in admin.sign_in().get("/admin/coverage").text


@pytest.mark.parametrize("kind", PICTURE_TYPES)
def test_every_kind_of_stored_picture_is_served(rt, admin, kind):
    profile, key = add_profile(rt, "pictured"), kind.replace("/", ".")
    rt.storage.put(key, b"\xff\xfe", kind)
    rt.db.execute("update social_profiles set thumbnail_path = %s", [key])
    reply = admin.sign_in().get(f"/admin/social-profiles/{profile}/picture")
    assert reply.headers["Content-Type"] == kind
    assert reply.text == base64.b64encode(b"\xff\xfe").decode()


def test_a_bad_value_in_a_pages_address_is_refused_plainly(admin, link_of):
    admin.sign_in()
    names = "after q ids days date status collector workspace metric period open order queue"
    for route in PAGES:
        for value in ("%00", "9" * 30, "0001-01-01"):
            for name in names.split():
                assert admin.get(f"{link_of(route)}?{name}={value}").status < 500, (
                    route.path,
                    name,
                )
            assert admin.get(route.path.replace("{id}", value)).status < 500, route.path


def test_the_cookie_is_out_of_scripts_reach_and_secure_on_https(admin):
    cookie = admin.submit("/admin/sign-in", token=f" {admin.token}\n").headers["Set-Cookie"]
    assert {"Secure", "HttpOnly", "SameSite=Lax", f"Path={STAGE}/admin"} <= set(cookie.split("; "))
    assert admin.token.partition("|")[2] not in cookie
    plain = admin.submit("/admin/sign-in", {"X-Forwarded-Proto": "http"}, token=admin.token)
    assert "Secure" not in plain.headers["Set-Cookie"]


@pytest.mark.parametrize(
    ("wanted", "reached"),
    [
        (f"{STAGE}/admin/queue?status=failed", f"{STAGE}/admin/queue?status=failed"),
        ("https://elsewhere.test/", f"{STAGE}/admin"),
        ("//elsewhere.test/live/admin/", f"{STAGE}/admin"),
        (f"{STAGE}/admin/a\r\nb", f"{STAGE}/admin/a%0D%0Ab"),
    ],
)
def test_signing_in_leads_only_to_the_own_pages(admin, wanted, reached):
    assert admin.submit("/admin/sign-in", token=admin.token, next=wanted).location == reached


def test_a_session_ends_on_signing_out_and_with_time(rt, clock, admin, command):
    other = Client(rt, admin.token).sign_in()
    admin.sign_in().submit("/admin/sign-out")
    assert (admin.get("/admin").status, other.get("/admin").status) == (303, 200)
    clock.advance(hours=rt.settings.admin_session_hours, seconds=1)
    assert other.get("/admin").status == 303
    assert command("admin:prune").counts["admin_sessions"] == 1


def test_a_new_alert_is_a_toast_once_and_only_for_admins(rt, admin):
    raise_alert(rt, "old", "warning", "Before the sign-in")
    reader = Client.of(rt, "read").sign_in()
    admin.sign_in()
    raise_alert(rt, "new", "warning", "After the sign-in")
    first, second = (admin.get("/admin/compare").text for _ in range(2))
    assert "After the sign-in" in first and "Before the sign-in" not in first
    assert "After the sign-in" not in second + reader.get("/admin").text


def test_the_history_chart_breaks_at_a_gap_but_not_between_rotation_days(rt, admin):
    profile = add_profile(rt, "a", followers={20: 10, 17: 11, 14: 12, 4: 20, 3: None, 2: 21, 1: 22})
    page = admin.sign_in().get(f"/admin/social-profiles/{profile}").text
    assert [len(line.split()) for line in re.findall(r'polyline points="(.*?)"', page)] == [3, 1, 2]


@given(st.lists(st.none() | st.integers(0, 2**63 - 1) | st.integers(0, 5), min_size=1, max_size=9))
def test_a_chart_holds_every_count_within_its_frame(counts):
    days = [date(2027, 1, 1) + timedelta(days=day) for day in range(len(counts))]
    chart = charts.line_chart([charts.Series("a", list(zip(days, counts, strict=True)))], days[-1])
    marks = [mark for stretch in chart.lines[0].stretches for mark in stretch] if chart else []
    assert len(marks) == len(counts) - counts.count(None)
    assert all(0 <= mark.x <= 100 and 0 <= mark.y <= 100 for mark in marks)
    assert not chart or len({text for _, text in chart.y_ticks}) == len(chart.y_ticks)


def test_a_page_says_so_when_the_database_is_down(rt, admin):
    admin.sign_in()
    rt.db.execute("alter table admin_sessions rename to gone")
    reply = admin.get("/admin")
    assert (reply.status, reply.headers["Retry-After"]) == (503, "5")
    assert "<h1>Service Unavailable" in reply.text


def test_the_collectors_cold_start_loads_none_of_this():
    script = "import app, sys; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True).stdout
    assert "chalicelib.web.collector_api" in loaded
    assert not re.search(
        r"\b(jinja2|werkzeug|requests|boto3|rich|chalicelib\.actions|chalicelib\.commands|web\.calling|web\.browser)\b",
        loaded,
    )
