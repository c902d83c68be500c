import json

import pytest

from chalicelib.core.errors import PostboxError
from chalicelib.imports.subscriptions import MAX_EXPORT_SIZE
from tests.support.lists import ONE, TWO, Read, zipped

TAKEOUT = (
    "チャンネル ID,チャンネルの URL,チャンネルのタイトル\n"
    f'{ONE},http://www.youtube.com/channel/{ONE},"Cooks, instagram.com/cooks"\n'
    f"{TWO},http://www.youtube.com/channel/{TWO},@two\n\n"
)
FEED = "https://www.youtube.com/feeds/videos.xml?"


def read(content):
    result = Read(content)
    return result.accounts, result.bad


def opml(*outlines):
    return (
        f'<?xml version="1.0"?>\n<opml><head><title/></head><body>{"".join(outlines)}</body></opml>'
    )


def test_takeout_is_read_in_any_language_and_titles_stay_titles():
    assert read(TAKEOUT) == ([ONE, TWO], [])


def test_of_an_archive_only_the_subscriptions_are_read():
    comments = f"Id,Channel,Text\n1,UC{'c' * 22},youtube.com/@other\n"
    assert read(zipped({"Kommentare.csv": comments, "YouTube/Abos.csv": TAKEOUT})) == read(TAKEOUT)


def test_takeouts_json_names_channels_and_not_the_links_in_their_descriptions():
    about = {"channelId": "UC" + "z" * 22, "description": "instagram.com/sponsor"}
    items = [
        {"kind": "youtube#subscription", "snippet": about | {"resourceId": {"channelId": channel}}}
        for channel in (ONE, TWO)
    ]
    assert read(json.dumps(items, indent=1)) == ([ONE, TWO], [])


def test_opml_nests_and_repeats():
    feed = f'<outline xmlUrl="{FEED}channel_id={{}}"/>'.format
    folder = f'<outline text="é">{feed(ONE)}<outline>{feed(TWO)}{feed(ONE)}</outline></outline>'
    document = opml(folder, '<outline xmlUrl="https://blog.invalid/feed"/>')
    assert read(document.encode("utf-16")) == ([ONE, TWO, ONE], [4])


@pytest.mark.parametrize("title", ["Salt & Tar", "We <3 kilns", "a > b", 'The "Best"', '12" mixes'])
def test_opml_may_leave_its_titles_unescaped(title):
    feeds = (f'<outline text="{title}" xmlUrl="{FEED}a=1&channel_id={c}"/>' for c in (ONE, TWO))
    assert read(opml(*feeds)) == ([ONE, TWO], [])


def test_an_uploads_playlist_names_its_channel():
    playlists = (f"UUSH{ONE[2:]}", f"UU{TWO[2:]}", f"PL{TWO[2:]}")
    feeds = (f'<outline xmlUrl="{FEED}playlist_id={playlist}"/>' for playlist in playlists)
    assert read(opml(*feeds)) == ([ONE, TWO], [3])


@pytest.mark.parametrize("indent", [None, 2])
def test_newpipe_keeps_other_services_out(indent):
    entries = [
        {"service_id": 1, "url": "https://music.invalid/a"},
        {"service_id": 0, "url": f"https://www.youtube.com/channel/{ONE}", "name": "youtu.be/x"},
        {"service_id": 0},
    ]
    assert read(json.dumps({"subscriptions": entries}, indent=indent)) == ([ONE], [1, 3])


def test_freetube_gives_the_newest_state_of_each_profile():
    log = [("all", ["UC" + "c" * 22]), ("music", [TWO]), ("all", [ONE, TWO])]
    lines = [json.dumps({"_id": id, "subscriptions": [{"id": c} for c in cs]}) for id, cs in log]
    assert read("\n".join(lines)) == ([ONE, TWO, TWO], [])
    assert read(lines[2]) == ([ONE, TWO], [])


def test_instagrams_export_is_read_alone_or_in_its_archive():
    names = ("_u/uma", "vic", "_u/__deleted__bhiebeaabcdefghij")
    items = [{"string_list_data": [{"href": f"https://www.instagram.com/{n}"}]} for n in names]
    following = json.dumps({"relationships_following": items})
    archive = zipped({"followers_1.json": json.dumps(items[:1]), "following.json": following})
    assert read(following) == read(archive) == read(json.dumps(items)) == (["uma", "vic"], [3])


def test_instagrams_own_pages_are_no_profiles():
    pages = ("invites/contact/?i=1", "web/lite", "privacy/checks", "_n/shop", "new_page/x", "uma")
    assert read("\n".join(f"instagram.com/{page}" for page in pages)) == (["uma"], [1, 2, 3, 4, 5])


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("<opml><body>", "cut short"),
        (opml('<outline text="a xmlUrl=1"/>'), "stray quote"),
        ('<?xml version="1.0"?><feed/>', "not OPML"),
        ('<html><a href="https://instagram.com/a">a</a></html>', "format JSON"),
        ('{"subscriptions": [' + "[" * 10_000, "JSON is damaged"),
        ('```json\n[{"bio": "instagram.com/a"}]\n```', "JSON is damaged"),
        ('[{"bio": "instagram.com/a"}]', "not an export"),
        ('[{"kind": "youtube#subscription"}]', "not an export"),
        (zipped({"Abos.csv": TAKEOUT})[:-30], "zip file that can be read"),
        (zipped({"Other.csv": "a,b"}), "Takeout archive"),
        (zipped({"Abos.csv": TAKEOUT + "\n" * MAX_EXPORT_SIZE}), "larger than 20 MB"),
    ],
    ids=range(11),
)
def test_an_unusable_export_is_refused_with_its_cause(content, cause):
    with pytest.raises(PostboxError, match=cause):
        read(content)
