"""Real Chromium, which can reach nothing but this machine's loopback address."""

import os
import shutil

import pytest

_QUIET = [
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--no-proxy-server",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]


@pytest.fixture(scope="session")
def playwright():
    from playwright.sync_api import sync_playwright  # `make test` does not install it.

    with sync_playwright() as running:
        yield running


def launch_options(*arguments, stand_ins=None):
    """`stand_ins` maps host names to the loopback ports that answer for them."""
    names = (os.environ.get("CHROMIUM", "chromium"), "chromium-browser", "google-chrome")
    program = next(filter(None, map(shutil.which, names)), None)
    assert program, "Install Chromium, or name it in CHROMIUM."
    rules = [f"MAP {host} 127.0.0.1:{port}" for host, port in (stand_ins or {}).items()]
    rules += ["MAP * ~NOTFOUND", "EXCLUDE 127.0.0.1"]
    resolver = f"--host-resolver-rules={', '.join(rules)}"
    return {"executable_path": program, "args": [*_QUIET, resolver, *arguments]}
