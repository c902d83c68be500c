import pytest
from hypothesis import given
from hypothesis import strategies as st

from chalicelib.platforms.links import Link, Unusable, find_links, parse_handle

CHANNEL = "UCabcdefghijklmnopqrs_-1"


@pytest.mark.parametrize(
    "text",
    [
        "https://www.instagram.com/Some.One_1/",
        "HTTP://INSTAGRAM.COM/some.one_1",
        "instagram.com/some.one_1?igsh=abc==&x=1",
        "m.instagram.com/some.one_1#top",
        "https://instagr.am/_u/some.one_1",
        "https://instagram.com/@some.one_1",
        "https://instagram.com/%40some.one%5F1",
        "https://instagram.com/some.one_1/reels",
        "https://instagram.com/some.one_1/tagged/",
        "https://instagram.com/some.one_1/profilecard/?igsh=1",
        "https://instagram.com/some.one_1/p/CODE/",
        "https://instagram.com/stories/some.one_1/123/",
        "Have a look at instagram.com/some.one_1.",
        "[Someone](https://instagram.com/some.one_1)",
        '=HYPERLINK("https://instagram.com/some.one_1";"Someone")',
    ],
)
def test_every_instagram_form_names_the_handle(text):
    assert find_links(text) == [Link("instagram", "some.one_1")]


@pytest.mark.parametrize(
    "path",
    [
        *("", "p/CODE", "reel/CODE", "reels/CODE", "tv/CODE", "share/CODE", "explore/tags/x"),
        *("s/abc", "stories/highlights/1", "stories", "_u", "accounts/login/?next=/x"),
        *("a" * 31, "with-dash", "o'brien", "müller", "\u212aelvin", "..", "a%00b", "a%0A"),
    ],
)
def test_other_instagram_links_are_unusable(path):
    (found,) = find_links(f"https://www.instagram.com/{path}")
    assert isinstance(found, Unusable)


@pytest.mark.parametrize(
    "text",
    [
        "https://notinstagram.com/name",
        "https://instagram.com.example.org/name",
        "https://example.org/instagram.com/name",
        "https://instagram.com@example.org/name",
        "press@instagram.com",
        "https://İnstagram.com/name",
    ],
)
def test_other_sites_are_not_mistaken_for_instagram(text):
    assert find_links(text) == []


def test_channel_ids_keep_their_letter_case():
    link = Link("youtube", CHANNEL)
    assert find_links(f"m.youtube.com/channel/{CHANNEL}/videos?si=1") == [link]
    assert parse_handle(CHANNEL, None) == link


def test_a_bare_handle_needs_a_platform():
    assert "--platform" in parse_handle("@Name", None).reason
    assert parse_handle("@Name", "instagram") == Link("instagram", "name")


@given(st.from_regex(r"x[A-Za-z0-9._]{0,29}", fullmatch=True), st.sampled_from(["", "/", "/?a=b"]))
def test_any_handle_is_read_back_from_its_link(handle, ending):
    assert find_links(f"instagram.com/{handle}{ending}") == [Link("instagram", handle.lower())]


@given(st.text())
def test_any_path_gives_a_clean_handle_or_a_reason(path):
    for link in find_links(f"https://instagram.com/{path}"):
        if isinstance(link, Link):
            assert set(link.reference) <= set("abcdefghijklmnopqrstuvwxyz0123456789._")
        else:
            assert link.reason
