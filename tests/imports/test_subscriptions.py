import io
import json
import zipfile

import pytest

from chalicelib.core.errors import PostboxError
from chalicelib.imports.lists import read_list
from chalicelib.imports.subscriptions import MAX_EXPORT_SIZE, unpacked
from chalicelib.imports.tables import text_lines

ONE, TWO = "UC" + "a" * 22, "UC" + "b" * 22
TAKEOUT = (
    "チャンネル ID,チャンネルの URL,チャンネルのタイトル\n"
    f'{ONE},http://www.youtube.com/channel/{ONE},"Cooks, instagram.com/cooks"\n'
    f"{TWO},http://www.youtube.com/channel/{TWO},@two\n\n"
)


class Pipe(io.BytesIO):
    def seekable(self):
        return False


def read(content, platform=None):
    with unpacked(Pipe(content.encode() if isinstance(content, str) else content)) as file:
        profiles = read_list(text_lines(file), platform)
    return [link.reference for link in profiles.lines], [row.line for row in profiles.bad_rows]


def zipped(**files):
    archive = io.BytesIO()
    with zipfile.ZipFile(archive, "w", zipfile.ZIP_DEFLATED) as writer:
        for name, content in files.items():
            writer.writestr(f"Takeout/YouTube/{name}.csv", content)
    return archive.getvalue()


def test_takeout_is_read_in_any_language_and_titles_stay_titles():
    assert read(TAKEOUT) == ([ONE, TWO], [])


def test_of_an_archive_only_the_subscriptions_are_read():
    comments = f"Id,Channel,Text\n1,UC{'c' * 22},youtube.com/@other\n"
    assert read(zipped(Kommentare=comments, Abos=TAKEOUT)) == ([ONE, TWO], [])


def test_opml_nests_and_repeats():
    feed = '<outline xmlUrl="https://www.youtube.com/feeds/videos.xml?channel_id={}"/>'.format
    other = '<outline xmlUrl="https://blog.invalid/feed"/>'
    body = (
        f'<outline text="é">{feed(ONE)}<outline>{feed(TWO)}{feed(ONE)}</outline></outline>{other}'
    )
    document = f'<?xml version="1.0" encoding="UTF-16"?>\n<opml><body>{body}</body></opml>'
    assert read(document.encode("utf-16")) == ([ONE, TWO], [4])


@pytest.mark.parametrize("indent", [None, 2])
def test_newpipe_keeps_other_services_out(indent):
    entries = [
        {"service_id": 1, "url": "https://music.invalid/a"},
        {"service_id": 0, "url": f"https://www.youtube.com/channel/{ONE}", "name": "youtu.be/x"},
        {"service_id": 0},
    ]
    assert read(json.dumps({"subscriptions": entries}, indent=indent)) == ([ONE], [1, 3])


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ('<?xml version="1.0"?><!DOCTYPE opml [<!ENTITY a "b">]><opml>&a;</opml>', "entities"),
        ("<opml><body>", "well-formed"),
        ("<opml>" + "<a>" * 300_000, "too large"),
        ('<?xml version="1.0"?><feed/>', "not OPML"),
        ('{"subscriptions": [' + "[" * 10_000, "not a NewPipe export"),
        (zipped(Abos=TAKEOUT)[:-30], "zip file that can be read"),
        (zipped(Other="a,b"), "Takeout archive"),
        (zipped(Abos=TAKEOUT + "\n" * (MAX_EXPORT_SIZE + 5000)), "larger than 20 MB"),
    ],
    ids=range(8),
)
def test_an_unusable_export_is_refused_with_its_cause(content, cause):
    with pytest.raises(PostboxError, match=cause):
        read(content)


@pytest.mark.parametrize(
    ("content", "platform", "expected"),
    [
        (
            "Name,Instagram,YouTube\nAnn,ann,@Ann\nBob,,bob\nCy,cy,",
            None,
            ["@ann", "ann", "@bob", "cy"],
        ),
        (f"instagram.com/ann,{ONE}\n{TWO}", None, ["ann", ONE, TWO]),
        (f"platform,handle\nyoutube,@a\ninstagram,b\nyoutube,{ONE}", None, ["@a", "b", ONE]),
        ("YouTube\n@a\nb", None, ["@a", "@b"]),
        ("youtube\n@a", "youtube", ["@youtube", "@a"]),
        (f"Título,URL del canal,Notas\nA,youtube.com/channel/{ONE},b", None, [ONE]),
        (f"频道 ID,频道网址,频道标题\n{ONE},youtube.com/channel/{ONE},b", None, [ONE]),
        (f"Channel ID\n{ONE}", None, [ONE]),
    ],
)
def test_bare_channels_are_found_beside_instagram(content, platform, expected):
    assert read(content, platform) == (expected, [])
