"""The real extension in real Chromium, against a real `postbox serve` and a stand-in Instagram."""

import json

import psycopg
import pytest
from psycopg.conninfo import make_conninfo
from psycopg.rows import namedtuple_row

from tests.platforms.instagram.extension.driver import Browser
from tests.platforms.instagram.extension.servers import Instagram, Road
from tests.support.processes import Installation


class Postbox(Installation):
    """The tests share one, so each uses handles of its own."""

    def track(self, *handles):
        links = "".join(f"https://www.instagram.com/{handle}/\n" for handle in handles)
        self.output("watchers:import", "-", input=links)

    def rows(self, command):
        return json.loads(self.output(command, "--format", "json"))

    def followers(self):
        return {row["handle"]: row["followers_count"] for row in self.rows("profiles:export")}

    def job(self, handle):
        """The handle's newest job."""
        query = "select * from collector_jobs where handle = %s order by position desc"
        return self.db.execute(query, [handle]).fetchone()


@pytest.fixture(scope="session")
def served_postbox(server_url, tmp_path_factory):
    with psycopg.connect(server_url, autocommit=True) as server:
        server.execute("create database extension template migrated")
    url = make_conninfo(server_url, dbname="extension")
    folder = tmp_path_factory.mktemp("postbox")
    postbox = Postbox(folder, DATABASE_URL=url, RATE_LIMITED_WAIT_MINUTES="0")
    with (
        postbox.serving("--no-schedule") as server,
        psycopg.connect(url, autocommit=True, row_factory=namedtuple_row) as postbox.db,
    ):
        postbox.url = server.url
        yield postbox


@pytest.fixture
def postbox(served_postbox):
    yield served_postbox
    served_postbox.db.execute("delete from collector_jobs")


@pytest.fixture(scope="session")
def extension(served_postbox, tmp_path_factory):
    folder = tmp_path_factory.mktemp("packaged") / "extension"
    served_postbox.output("extension:package", "--out", folder)
    return folder


@pytest.fixture
def instagram():
    with Instagram().running() as server:
        yield server


@pytest.fixture
def road(postbox):
    with Road(postbox.url).running() as server:
        yield server


@pytest.fixture
def collector_name(tmp_path):
    return tmp_path.name


@pytest.fixture
def token(postbox, collector_name):
    return postbox.output("collector:token", collector_name).strip()


@pytest.fixture
def new_browser(playwright, extension, instagram, road, tmp_path):
    """With the extension just installed. It closes before the servers that it talks to."""
    browser = Browser(playwright, extension, tmp_path / "profile", instagram)
    browser.open()
    yield browser
    browser.close()
    assert browser.errors == []


@pytest.fixture
def browser(new_browser, road, token):
    """Set up, and waiting for Start."""
    new_browser.enter(road.url, token)
    new_browser.set_limits()
    new_browser.store(termsAccepted=True)
    return new_browser
