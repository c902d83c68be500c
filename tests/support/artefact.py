"""Builds the Lambda package with the newer Python of `make aws`, and runs handlers from it."""

import json
import os
import platform
import shutil
import subprocess
from pathlib import Path
from types import SimpleNamespace

from tests.support import lambda_bootstrap

ROOT = Path(__file__).parent.parent.parent
PYTHON = ROOT / ".venv-aws" / "bin" / "python"
ARCHITECTURE = "arm64" if platform.machine() == "aarch64" else "x86_64"


def python(*arguments, cwd=None, input=None, env=None):
    done = subprocess.run(
        [PYTHON, *arguments], cwd=cwd, input=input, env=env, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr[-3000:]
    return done


def package(folder, **variables):
    """Write the release to folder/out, and return where it is unzipped."""
    main = ("-P", "-c", "from chalicelib.cli import main; main()")
    arguments = ("aws:package", "--out", folder / "out", "--architecture", ARCHITECTURE)
    home = {"POSTBOX_HOME": str(PYTHON.parent.parent / "home")}  # Keeps the downloaded wheels.
    python(*main, *arguments, cwd=folder, env=os.environ | home | variables)
    shutil.unpack_archive(folder / "out" / "deployment.zip", folder / "code")
    return folder / "code"


def invoke(code, handler, variables, events, seconds=900, record=True):
    """Start a new instance of a function and hand it the events."""
    job = {
        "code": str(code),
        "handler": handler,
        "events": events,
        "seconds": seconds,
        "record": record,
    }
    isolated = ("-I", "-S", "-B", lambda_bootstrap.__file__)
    done = python(*isolated, cwd=code, input=json.dumps(job), env=variables)
    *printed, report = done.stdout.splitlines()
    return SimpleNamespace(**json.loads(report), log=printed + done.stderr.splitlines())
