"""Postbox as an installed package, away from the checkout. It downloads the dependencies."""

import json
import subprocess
import sys
from pathlib import Path

import pytest
import requests

from tests.support.collector import drain_over_http
from tests.support.processes import Installation

CHECKOUT = Path(__file__).parent.parent

pytestmark = pytest.mark.package


@pytest.mark.parametrize("source", ["wheel", "git"])
def test_the_installed_command_runs_the_main_job(tmp_path, monkeypatch, source):
    monkeypatch.chdir(tmp_path)
    subprocess.run([sys.executable, "-m", "venv", "venv"], check=True)
    pip = ["venv/bin/pip", "--quiet", "--disable-pip-version-check"]
    package = f"git+{CHECKOUT.as_uri()}"
    if source == "wheel":
        subprocess.run([*pip, "wheel", "--no-deps", CHECKOUT], check=True)
        (package,) = tmp_path.glob("postbox-*.whl")
    subprocess.run([*pip, "install", "--no-compile", package], check=True)

    installation = Installation(tmp_path, program=tmp_path / "venv/bin/postbox")
    token = installation.output("collector:token", "a").strip()
    with installation.serving() as server:
        installation.output("watchers:import", "-", input="instagram.com/nasa\n")
        drain_over_http(server.url, token)
        assert requests.get(f"{server.url}/up_system").status_code == 200
        assert requests.get(f"{server.url}/admin").status_code == 200
    (row,) = json.loads(installation.output("profiles:export", "--format", "json"))
    assert (row["handle"], row["followers_count"]) == ("nasa", 15420)
