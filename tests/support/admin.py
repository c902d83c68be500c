"""Calls the admin routes as API Gateway does, behind a stage prefix."""

import base64
import json
import re
from dataclasses import dataclass
from urllib.parse import parse_qs, urlencode, urlsplit

from chalice.local import RouteMatcher

from chalicelib.access import tokens
from chalicelib.profiles.workspaces import ensure_workspace, find_workspace
from chalicelib.web.application import create_app
from tests.support.collector import gateway_event

STAGE = "/live"
HOST = "api.example.test"


@dataclass
class Reply:
    status: int
    headers: dict
    text: str

    @property
    def json(self):
        return json.loads(self.text)

    @property
    def location(self):
        return self.headers.get("Location")


class Client:
    """Sends its token as a bearer until it signs in, and its cookie from then on."""

    def __init__(self, rt, token=None):
        self.app = create_app(lambda: rt)
        self.token, self.cookie, self.csrf = token, None, ""
        self.address = "203.0.113.7"
        self._routes = RouteMatcher(list(self.app.routes))

    @classmethod
    def of(cls, rt, ability="admin", workspace=None, **limits):
        workspace_id = workspace and ensure_workspace(rt, workspace)
        name = f"{ability} user"
        return cls(rt, tokens.issue(rt, name, ability, workspace_id=workspace_id, **limits))

    @property
    def token_id(self):
        return int(self.token.partition("|")[0])

    def request(self, method, link, body=None, headers=()):
        path, query = urlsplit(link.removeprefix(STAGE))[2:4]
        match = self._routes.match_route(path)
        sent = {"Host": HOST, "X-Forwarded-Proto": "https", "Accept": "*/*", **dict(headers)}
        sent |= {"Cookie": self.cookie} if self.cookie else {}
        token = None if self.cookie else self.token
        binary = isinstance(body, bytes)
        body = base64.b64encode(body).decode() if binary else body
        event = gateway_event(
            method, match.route, token, body, self.address, sent, **match.captured
        )
        event["requestContext"]["path"] = STAGE + path
        event["multiValueQueryStringParameters"] = parse_qs(query, keep_blank_values=True) or None
        reply = self.app(event | {"isBase64Encoded": binary}, None)
        return Reply(reply["statusCode"], reply["headers"], reply["body"])

    def get(self, link, /, **query):
        return self.request("GET", f"{link}?{urlencode(query)}" if query else link)

    def post(self, link, /, **body):
        return self.request("POST", link, body)

    def change(self, path, /, **body):
        reply = self.post(f"/api/admin{path}", **body)
        assert reply.status == 200, reply.text
        return reply.json

    def rows(self, link, /, **query):
        """Every page of a list."""
        rows, after = [], ""
        while after is not None:
            reply = self.get(link, **query, after=after)
            assert reply.status == 200, reply.text
            rows, after = rows + reply.json["data"], reply.json["next"]
        return rows

    def submit(self, link, /, headers=(), **fields):
        kind = {"Content-Type": "application/x-www-form-urlencoded", **dict(headers)}
        return self.request("POST", link, urlencode({"csrf": self.csrf} | fields), kind)

    def sign_in(self):
        reply = self.submit("/admin/sign-in", token=self.token)
        assert reply.status == 303, reply.text
        self.cookie = reply.headers["Set-Cookie"].partition(";")[0]
        self.csrf = re.search(r'name="csrf" value="(\w+)"', self.get("/admin/compare").text)[1]
        return self


def add_profile(rt, handle, workspace=None, followers=None, platform="instagram", title=None):
    """`followers` has the counts by how many days ago they were read."""
    channel_id = f"UC{handle:_<22}" if platform == "youtube" else None
    ((profile_id,),) = rt.db.execute(
        "insert into social_profiles (platform, handle, external_id, title, created_at)"
        " values (%s, %s, %s, %s, %s) returning id",
        [platform, handle, channel_id, title, rt.now()],
    )
    if workspace:
        ensure_workspace(rt, workspace)
        rt.db.execute(
            "insert into watchers (workspace_id, social_profile_id, created_at)"
            " values (%s, %s, %s)",
            [find_workspace(rt, workspace), profile_id, rt.now()],
        )
    for age, count in (followers or {}).items():
        rt.db.execute(
            "select store_reading(%s, %s - make_interval(days => %s), null, %s,"
            " null, null, null, null, null)",
            [profile_id, rt.now(), age, count],
        )
    return profile_id


def add_video(rt, profile_id, video_id, title=None, views=100, thumbnail=None):
    rt.db.execute(
        "insert into youtube_videos (social_profile_id, video_id, title, view_count,"
        " thumbnail_path, duration_seconds, published_at, created_at)"
        " values (%s, %s, %s, %s, %s, 600, %s, %s)",
        [profile_id, video_id, title, views, thumbnail, rt.now(), rt.now()],
    )


def all_stored_text(rt):
    tables = rt.db.execute("select tablename from pg_tables where schemaname = 'public'").fetchall()
    return str([rt.db.execute(f"select t::text from {name} t").fetchall() for (name,) in tables])
