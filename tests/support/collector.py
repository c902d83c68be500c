"""Calls the Lambda handler with events shaped like API Gateway's."""

import json
from dataclasses import dataclass

import requests

from chalicelib.access import tokens
from chalicelib.collectors.jobs import queue_profiles
from chalicelib.web.application import create_app

JOBS = "/api/collector/jobs"


def gateway_event(method, route, token=None, body=None, address="203.0.113.7", headers=(), **path):
    sent = {"Accept": "application/json", "Content-Type": "application/json", **dict(headers)}
    if token is not None:
        sent["Authorization"] = f"Bearer {token}"
    return {
        "resource": route,
        "path": route.format(**path),
        "httpMethod": method,
        "headers": sent,
        "multiValueQueryStringParameters": None,
        "pathParameters": path or None,
        "stageVariables": None,
        "requestContext": {
            "resourcePath": route,
            "httpMethod": method,
            "path": route.format(**path),
            "requestId": "c6af9ac6-7b61-11e6-9a41-93e8deadbeef",
            "identity": {"sourceIp": address},
        },
        "body": body if body is None or isinstance(body, str) else json.dumps(body),
        "isBase64Encoded": False,
    }


def result_for(handle, /, **changes):
    """A full, synthetic result for a public profile."""
    return {
        "handle": handle,
        "canonical_url": f"https://www.instagram.com/{handle}/",
        "followers_count": 15420,
        "title": "Example Creator",
        "is_private": False,
        "is_verified": True,
        "profile_type": "creator",
        "following_count": 312,
        "post_count": 847,
        "thumbnail_url": f"https://scontent.cdn.invalid/v/t51.2885-19/{handle}_n.jpg?oe=65C1",
        "profile_data": {"is_private": False},
        "daily_raw": {"post_count": 847},
    } | changes


def handle_of(job):
    return job["payload"]["input_url"].split("/")[3]


@dataclass
class Reply:
    status: int
    headers: dict
    json: dict

    @property
    def refusal(self):
        return self.status, self.json.get("code")


class Collector:
    def __init__(self, rt, name="collector", token=None, **limits):
        self.app = create_app(lambda: rt)
        self.token = token or tokens.issue(rt, name, "collector", **limits)

    def call(self, method, route, body=None, **event):
        reply = self.app(gateway_event(method, route, self.token, body, **event), None)
        return Reply(reply["statusCode"], reply["headers"], json.loads(reply["body"]))

    def lease(self):
        """The leased job, or None."""
        reply = self.call("POST", f"{JOBS}/lease", {"source": "instagram"})
        assert reply.status == 200, reply
        return reply.json["job"]

    def complete(self, job, lease_next=False, **changes):
        body = {"result": result_for(handle_of(job), **changes), "lease_next": lease_next}
        return self.call("POST", JOBS + "/{job}/complete", body, job=job["id"])

    def fail(self, job, code="scrape_error", message="Login required", lease_next=False):
        body = {"error_code": code, "error_message": message, "lease_next": lease_next}
        return self.call("POST", JOBS + "/{job}/fail", body, job=job["id"])

    def heartbeat(self, **event):
        return self.call("POST", "/api/collectors/heartbeat", **event)

    def stats(self):
        return self.call("GET", f"{JOBS}/stats").json["stats"]["instagram"]

    def drain(self, **changes):
        """Complete every job, and return the handles in the order leased."""
        handles = []
        while job := self.lease():
            assert self.complete(job, **changes).status == 200
            handles.append(handle_of(job))
        return handles


def drain_over_http(url, token, **changes):
    with requests.Session() as session:
        session.headers["Authorization"] = f"Bearer {token}"
        while job := session.post(f"{url}{JOBS}/lease", json={"source": "instagram"}).json()["job"]:
            result = result_for(handle_of(job), **changes)
            reply = session.post(f"{url}{JOBS}/{job['id']}/complete", json={"result": result})
            assert reply.status_code == 200


def add_profiles(rt, *handles, last_scraped_at=None):
    """Store Instagram profiles and return their ids."""
    rows = rt.db.execute(
        "insert into social_profiles (platform, handle, last_scraped_at, created_at)"
        " select 'instagram', unnest(%s::text[]), %s, %s on conflict do nothing returning id",
        [list(handles), last_scraped_at, rt.now()],
    )
    return [profile_id for (profile_id,) in rows]


def add_jobs(rt, *handles, priority=10, job_type="daily_scrape"):
    """Store Instagram profiles and queue a job for each, in this order."""
    add_profiles(rt, *handles)
    query = "select handle, id from social_profiles where platform = 'instagram'"
    ids = dict(rt.db.execute(f"{query} and handle = any(%s)", [list(handles)]).fetchall())
    queue_profiles(rt, [ids[handle] for handle in handles], priority, job_type)
