from urllib.parse import quote

import pytest
from hypothesis import given
from hypothesis import strategies as st

from chalicelib.platforms.links import Link, find_links

CHANNEL, VIDEO = "UCabcdefghijklmnopqrst-_", "aB3_-xYz012"


@pytest.mark.parametrize(
    ("text", "reference"),
    [
        (f"music.youtube.com/channel/{CHANNEL}", CHANNEL),
        (f"https://www.youtube.com/feeds/videos.xml?channel_id={CHANNEL}", CHANNEL),
        ("https://m.youtube.com/@Some.Name-1/videos?si=x", "@some.name-1"),
        ("see youtube.com/@name.", "@name"),
        ("youtube.com/%40name", "@name"),
        ("youtube.com/@हिंदी", "@हिंदी"),
        ("youtube.com/@" + quote("ช่องไทย"), "@ช่องไทย"),
        ("YouTube.com/user/OldName/about", "user/oldname"),
        (f"youtube.com/watch?app=desktop&v={VIDEO}&t=3#top", f"video/{VIDEO}"),
        (f'<a href="https://youtube.com/watch?t=1&amp;v={VIDEO}">', f"video/{VIDEO}"),
        (f"Watch youtube.com/watch?v={VIDEO}!", f"video/{VIDEO}"),
        (f"https://youtu.be/{VIDEO}?si=1", f"video/{VIDEO}"),
        (f"https://youtu.be/{VIDEO}&t=30", f"video/{VIDEO}"),
        (f"youtube.com/watch?v={VIDEO}?t=30", f"video/{VIDEO}"),
        (f"youtube.com/xml/feeds/videos.xml?channel_id={CHANNEL}", CHANNEL),
        (f"youtube.com/shorts/{VIDEO}", f"video/{VIDEO}"),
        (f"youtube.com/live/{VIDEO}?feature=share", f"video/{VIDEO}"),
        (f"www.youtube-nocookie.com/embed/{VIDEO}", f"video/{VIDEO}"),
    ],
)
def test_each_form_gives_its_reference(text, reference):
    assert find_links(text) == [Link("youtube", reference)]


@pytest.mark.parametrize(
    ("path", "reason"),
    [
        ("c/name", "@handle"),
        ("name", "@handle"),
        ("", "names no channel"),
        ("playlist?list=PL1", "names no channel"),
        ("embed/videoseries?list=PL1", "names no channel"),
        ("channel/UCshort", "22 more"),
        ("watch?v=short", "11 letters"),
        ("@a%20b", "only letters"),
        ("@", "only letters"),
    ],
)
def test_other_pages_are_explained_and_never_guessed_at(path, reason):
    (unusable,) = find_links(f"youtube.com/{path}")
    assert reason in unusable.reason


@given(st.sampled_from(["@", "user/", "watch?v=", "feeds/videos.xml?user="]), st.text())
def test_a_reference_is_always_one_printable_word(page, text):
    for link in find_links(f"youtube.com/{page}{quote(text)}"):
        if isinstance(link, Link):
            assert link.reference.isprintable() and " " not in link.reference
