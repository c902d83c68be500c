import http.client
import json
import socket
import subprocess
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import psutil
import pytest
import requests

from tests.support.collector import JOBS, drain_over_http
from tests.support.http_stand_in import stand_in
from tests.support.processes import Installation, eventually

JPEG = b"\xff\xd8\xff\xe0" + bytes(100)


@pytest.fixture
def installation(tmp_path):
    return Installation(tmp_path)


def postgres_of(installation):
    pid = (installation.home / "postgres/data/postmaster.pid").read_text().split()[0]
    return psutil.Process(int(pid))


def test_import_drain_kill_restart_and_export(installation):
    links = "".join(f"instagram.com/user{n}\n" for n in range(60))
    with stand_in() as cdn:
        cdn.replies["/a.jpg"] = (200, {}, JPEG)
        with installation.serving() as server:
            token = installation.first_token("Collector")
            installation.output("watchers:import", "-", input=links)
            with ThreadPoolExecutor(4) as pool:
                picture = f"{cdn.url}/a.jpg"
                list(
                    pool.map(
                        lambda _: drain_over_http(server.url, token, thumbnail_url=picture),
                        range(4),
                    )
                )
            postgres = postgres_of(installation)
            for process in (server, *postgres.children(), postgres):
                with suppress(psutil.NoSuchProcess):
                    process.kill()

        with installation.serving() as server:
            assert token not in installation.log.read_text()
            # A task that was running at the kill waits out its time limit; all others go at once.
            pictures = installation.home / "files/thumbnails/profiles"
            eventually(lambda: len(list(pictures.glob("*.jpg"))) >= 58)
            started = psutil.Process(server.pid).children(recursive=True)
    assert server.returncode == 0
    assert started and not any(process.is_running() for process in started)

    exported = json.loads(installation.output("profiles:export", "--format", "json"))
    assert [row["followers_count"] for row in exported] == [15420] * 60
    assert not (installation.home / "postgres/data/postmaster.pid").exists()


def test_a_killed_database_comes_back_and_an_orphaned_one_is_adopted(installation):
    token = installation.output("collector:token", "a").strip()
    with installation.serving("--no-schedule") as server:

        def heartbeat():
            headers = {"Authorization": f"Bearer {token}"}
            status = requests.post(f"{server.url}/api/collectors/heartbeat", headers=headers)
            assert status.status_code in (200, 503)
            return status.ok

        killed = postgres_of(installation)
        killed.kill()
        eventually(lambda: not killed.is_running() and heartbeat())
        server.kill()
    orphan = postgres_of(installation)
    assert "tasks:dispatch" not in installation.output("runs:list")
    assert not orphan.is_running() or orphan.status() == psutil.STATUS_ZOMBIE


def test_a_taken_port_is_named_before_anything_starts(installation):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        done = installation.run("serve", "--port", port)
    assert (done.returncode, done.stdout) == (1, "")
    assert f"Port {port} is already in use" in done.stderr
    assert not installation.home.exists()


def test_http_as_an_extension_and_a_stranger_see_it(tmp_path, new_database):
    installation = Installation(tmp_path, DATABASE_URL=new_database("template0"))
    assert "db:migrate" in installation.run("tokens:list").stderr
    with installation.serving("--no-schedule") as server:
        token = installation.output("collector:token", "a", "--allow-ip", "127.0.0.2").strip()

        def call(method, path, body=None, source="127.0.0.2"):
            address = server.url.removeprefix("http://")
            connection = http.client.HTTPConnection(address, source_address=(source, 0))
            connection.request(method, path, body, {"Authorization": f"Bearer {token}"})
            reply = connection.getresponse()
            return reply.status, reply.headers, reply.read()

        status, headers, _ = call("OPTIONS", f"{JOBS}/1/complete")
        assert (status, headers["Access-Control-Allow-Origin"]) == (200, "*")
        assert "Authorization" in headers["Access-Control-Allow-Headers"]
        assert json.loads(call("GET", "/openapi.json")[2])["openapi"] == "3.1.0"
        refusals = {
            "address_not_allowed": call("GET", f"{JOBS}/stats", source="127.0.0.1"),
            "not_found": call("GET", "/nowhere"),
            "method_not_allowed": call("GET", f"{JOBS}/lease"),
            "malformed_json": call("POST", f"{JOBS}/lease", b'{"source": "\xff"}'),
            "body_too_large": call("POST", f"{JOBS}/lease", bytes(7_000_000)),
            "job_not_found": call("POST", f"{JOBS}/%00%ff/fail", '{"error_code": "x"}'),
        }
    assert {code: json.loads(reply[2])["code"] for code, reply in refusals.items()} == {
        code: code for code in refusals
    }
    assert [file.name for file in installation.home.iterdir()] == ["first-tokens.txt"]


@pytest.mark.parametrize(
    ("variables", "status", "message"),
    [
        ({"COLLECTOR_LEASE_SECONDS": "soon"}, 2, "COLLECTOR_LEASE_SECONDS"),
        ({"YOUTUBE_DAILY_QUOTA": "10.000"}, 2, "YOUTUBE_DAILY_QUOTA"),
        ({"PUBLIC_URL": "postbox.example.org"}, 2, "PUBLIC_URL"),
        ({"POSTBOX_HOME": "~nosuchuser/x"}, 2, "POSTBOX_HOME"),
        ({"DATABASE_URL": "hunter2"}, 2, "DATABASE_URL"),
        ({"DATABASE_URL": "postgresql://u:p@hunter2@/x?host=/nowhere"}, 2, "%40"),
        ({"DATABASE_URL": "postgresql://u:hunter2/p@/x?host=/nowhere"}, 2, "%2F"),
        ({"DATABASE_URL": "postgresql://u:hunter2@/x?host=/nowhere"}, 1, "not available"),
    ],
)
def test_a_bad_setting_gets_one_line_without_its_secret(tmp_path, variables, status, message):
    done = Installation(tmp_path, **variables).run("tokens:list")
    assert (done.returncode, done.stderr.count("\n")) == (status, 1)
    assert message in done.stderr and "hunter2" not in done.stderr


def test_a_closed_standard_input_is_an_empty_one(installation):
    command = ["sh", "-c", 'exec "$0" watchers:import - <&-', installation.program]
    done = subprocess.run(command, env=installation.environment, capture_output=True, text=True)
    assert done.returncode == 1
    assert done.stderr.endswith("Error: The file has no usable row. Nothing was imported.\n")
