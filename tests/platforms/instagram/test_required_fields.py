from tests.support.collector import JOBS, Collector, add_jobs, result_for

ALWAYS = {
    *("handle", "canonical_url", "followers_count", "title"),
    *("is_private", "is_verified", "profile_type"),
}


def fields_whose_absence_is_refused(rt, **changes):
    collector, refused = Collector(rt), set()
    for field in result_for("any"):
        add_jobs(rt, field)
        result = result_for(field, **changes)
        del result[field]
        job = collector.lease()["id"]
        reply = collector.call("POST", JOBS + "/{job}/complete", {"result": result}, job=job)
        if reply.status != 200:
            assert (reply.status, list(reply.json["errors"])) == (422, [f"result.{field}"])
            refused.add(field)
    return refused


def test_a_public_profile_also_needs_its_following_and_post_counts(rt):
    assert fields_whose_absence_is_refused(rt) == ALWAYS | {"following_count", "post_count"}


def test_a_private_profile_needs_seven_fields(rt):
    assert fields_whose_absence_is_refused(rt, is_private=True) == ALWAYS


def test_each_of_the_four_profile_types_is_accepted(rt):
    collector = Collector(rt)
    for kind in ("creator", "business", "private", "personal"):
        add_jobs(rt, kind)
        assert collector.complete(collector.lease(), profile_type=kind).status == 200
