"""The five endpoints that browser extensions call."""

import json
from functools import partial

from chalice.app import Response

from chalicelib.collectors import models, queue
from chalicelib.core.errors import Refusal
from chalicelib.platforms.instagram import results
from chalicelib.platforms.instagram.models import (
    SOURCE,
    CompleteReply,
    CompleteRequest,
    LeaseRequest,
)
from chalicelib.web.bodies import read_json, read_model
from chalicelib.web.routes import Call, Route, json_reply


def lease(call: Call) -> Response:
    job = queue.lease(call.caller, read_model(call.request, LeaseRequest).source)
    return json_reply(f'{{"job":{job or "null"}}}')


def stats(call: Call) -> Response:
    return json_reply(json.dumps({"stats": queue.stats(call.caller)}))


def complete(call: Call, job: str) -> Response:
    try:
        request = read_model(call.request, CompleteRequest)
    except Refusal as refusal:
        if refusal.status == 422:
            queue.reject_result(call.caller, job, str(refusal))
        raise
    result, next_job = results.complete(call.caller, job, request)
    return _report_reply(job, f'"status":"completed","result":{result}', request, next_job)


def fail(call: Call, job: str) -> Response:
    request = read_model(call.request, models.FailRequest)
    status, next_job = queue.fail(call.caller, job, request, SOURCE)
    return _report_reply(job, f'"status":"{status}"', request, next_job)


def heartbeat(call: Call) -> Response:
    read_json(call.request)
    call.caller.run()  # The guard notes the contact.
    return json_reply('{"message":"ok"}')


def _report_reply(
    job: str, members: str, request: models.ReportRequest, next_job: str | None
) -> Response:
    # By now `job` has matched a stored id, so it is safe inside the JSON.
    following = f',"next_job":{next_job or "null"}' if request.lease_next else ""
    return json_reply(f'{{"job":{{"id":"{job.lower()}",{members}}}{following}}}')


_JOBS = "/api/collector/jobs"
_route = partial(Route, ability="collector", cors=True, guard_in_view=True)

ROUTES = (
    _route(
        "POST",
        f"{_JOBS}/lease",
        lease,
        summary="Lease the next job: highest priority first, then oldest",
        request=LeaseRequest,
        reply=models.LeaseReply,
    ),
    _route("GET", f"{_JOBS}/stats", stats, summary="Count open jobs", reply=models.StatsReply),
    _route(
        "POST",
        _JOBS + "/{job}/complete",
        complete,
        summary="Hand in a leased job's result",
        request=CompleteRequest,
        reply=CompleteReply,
        refusals=(404, 409),
    ),
    _route(
        "POST",
        _JOBS + "/{job}/fail",
        fail,
        summary="Report that a leased job failed",
        request=models.FailRequest,
        reply=models.FailReply,
        refusals=(404, 409),
    ),
    _route(
        "POST",
        "/api/collectors/heartbeat",
        heartbeat,
        summary="Show that the collector is alive",
        reply=models.HeartbeatReply,
    ),
)
