import json

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from chalicelib.core.database import scalar
from tests.support.collector import JOBS, Collector, add_jobs, result_for

COMPLETE = JOBS + "/{job}/complete"


@pytest.fixture
def held(rt):
    add_jobs(rt, "a")
    collector = Collector(rt)
    return collector, collector.lease()


def body_with(field, raw_json):
    return json.dumps({"result": result_for("a", **{field: "@@"})}).replace('"@@"', raw_json)


BAD = {
    "cut off": ('{"result": {', 400, "EOF"),
    "form": ("result=1", 400, "not valid JSON"),
    "NaN": (body_with("daily_raw", '{"x": NaN}'), 400, "NaN"),
    "infinity": (body_with("followers_count", "-Infinity"), 400, "Infinity"),
    "escaped surrogate": (body_with("title", '"\\ud83d"'), 400, "surrogate"),
    "trailing surrogate": (body_with("title", '"\\ude00"'), 400, "surrogate"),
    "raw surrogate": (body_with("title", '"\ud83d"'), 400, "surrogate"),
    "endless nesting": ("[" * 100_000, 400, "nested too deeply"),
    "endless digits": (body_with("followers_count", "9" * 5000), 400, "out of range"),
    "oversize": (body_with("title", '"' + "x" * 262_144 + '"'), 413, "256 KB"),
    "array": ("[]", 422, "should be an object"),
    "no result": ("", 422, "result: Field required"),
    "NUL": (body_with("title", '"a\\u0000"'), 422, "NUL"),
    "NUL in a key": (body_with("profile_data", '{"a": [{"\\u0000": 1}]}'), 422, "NUL"),
    "deep": (body_with("profile_data", "[" * 40 + "]" * 40), 422, "nested deeper"),
    "huge float": (body_with("daily_raw", "[1e999]"), 422, "too large"),
    "huge count": (body_with("post_count", str(2**63)), 422, "result.post_count"),
    "negative": (body_with("followers_count", "-1"), 422, "result.followers_count"),
    "grouped": (body_with("followers_count", '"15.000"'), 422, "result.followers_count"),
    "fraction": (body_with("followers_count", "1.5"), 422, "result.followers_count"),
    "boolean": (body_with("followers_count", "true"), 422, "result.followers_count"),
    "public without posts": (body_with("post_count", "null"), 422, "public profile"),
    "unknown type": (body_with("profile_type", '"robot"'), 422, "result.profile_type"),
    "wrong tab": (body_with("handle", '"b"'), 422, "handle"),
}


@pytest.mark.parametrize("case", BAD)
def test_a_bad_result_names_its_cause_and_leaves_the_lease_standing(rt, held, case):
    (collector, job), (body, status, cause) = held, BAD[case]
    reply = collector.call("POST", COMPLETE, body, job=job["id"])
    assert reply.status == status
    assert cause in reply.json["message"]
    assert ("errors" in reply.json) == (status == 422)
    assert "X-RateLimit-Remaining" in reply.headers
    failures = rt.db.execute("select error_code from collector_failures").fetchall()
    assert failures == [("invalid_result",)] * (status == 422)
    assert scalar(rt.db, "select count(*) from social_profile_daily_metrics") == 0
    assert collector.complete(job).status == 200


def test_errors_are_listed_by_field(held):
    collector, job = held
    result = result_for("a")
    del result["title"], result["following_count"]
    reply = collector.call("POST", COMPLETE, {"result": result}, job=job["id"])
    assert reply.json == {
        "message": "result.title: Field required. (and 1 more)",
        "code": "validation_failed",
        "errors": {
            "result.title": ["result.title: Field required."],
            "result.following_count": [
                "result.following_count: Field required for a public profile."
            ],
        },
    }


def test_a_bad_result_for_anothers_job_is_409_and_counts_for_nobody(rt, held):
    assert Collector(rt, "other").complete(held[1], title=None).status == 409
    assert scalar(rt.db, "select count(*) from collector_failures") == 0


@pytest.mark.parametrize("content_type", ["text/plain;charset=UTF-8", "Application/JSON", ""])
def test_the_content_type_and_unknown_fields_do_not_matter(held, content_type):
    collector, job = held
    body = {"result": result_for("a", extra="\0"), "version": 3}
    headers = {"Content-Type": content_type}
    assert collector.call("POST", COMPLETE, body, headers=headers, job=job["id"]).status == 200


ANY_JSON = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(st.characters()),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text(), inner, max_size=3),
)
FIELDS = [*result_for("a"), "source", "error_code", "error_message", "lease_next", "result"]


@settings(max_examples=200, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(action=st.sampled_from(["complete", "fail"]), field=st.sampled_from(FIELDS), value=ANY_JSON)
def test_no_value_in_any_field_is_a_server_error(rt, held, action, field, value):
    collector, job = held
    body = {"result": result_for("a") | {field: value}, "error_code": "x", field: value}
    with rt.db.transaction(force_rollback=True):
        leased = collector.call("POST", f"{JOBS}/lease", body)
        reported = collector.call("POST", JOBS + "/{job}/" + action, body, job=job["id"])
    assert {leased.status, reported.status} <= {200, 400, 422}
