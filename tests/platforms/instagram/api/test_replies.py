import json

from hypothesis import given
from hypothesis import strategies as st

from chalicelib.core.http import Reply
from chalicelib.platforms.instagram.api import discovery, replies

KEYS = st.sampled_from(
    [
        "error",
        "code",
        "error_subcode",
        "message",
        "business_discovery",
        "username",
        "followers_count",
        "media",
        "data",
        "ig_id",
        "name",
        "permalink",
        "media_type",
        "call_count",
    ]
)
LEAVES = st.none() | st.booleans() | st.integers() | st.floats() | st.text() | st.just("nasa")
JSON = st.recursive(LEAVES, lambda inner: st.lists(inner) | st.dictionaries(KEYS, inner))


@given(st.sampled_from([0, 200, 302, 400, 429, 500]), JSON.map(json.dumps) | st.text())
def test_any_reply_gets_a_verdict_and_only_a_200_is_ok(status, body):
    reply = Reply(status, f"HTTP {status}", {"X-App-Usage": body}, body.encode())
    assert replies.interpret(reply).verdict != "ok" or status == 200
    assert isinstance(replies.usage_percent(reply), int | float)


@given(st.fixed_dictionaries({"followers_count": LEAVES}), st.dictionaries(KEYS, JSON))
def test_a_result_has_the_followers_that_were_sent_for_this_handle(followers, others):
    account = {"username": "nasa"} | others | followers
    answer = replies.Answer("ok", "HTTP 200", {"business_discovery": account})
    try:
        result, _ = discovery.result_of("nasa", discovery.Discovered(answer, frozenset()))
    except discovery.UnexpectedReply:
        count = account["followers_count"]
        assert not (account["username"] == "nasa" and type(count) is int and 0 <= count < 2**63)
    else:
        assert account["username"].lower() == "nasa"
        assert result["followers_count"] == int(account["followers_count"])
