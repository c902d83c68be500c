"""Plays Lambda's runtime in a new process: loads one handler, gives it events and reports.

Run with `python -I -S -B`, so that it sees only the standard library and the unzipped artefact.
"""

import importlib
import json
import sys
import time
from pathlib import Path
from types import SimpleNamespace

REQUEST_ID = "8f5b0c1e-3d42-4c7a-9b1d-5e6f7a8b9c0d"


def context(seconds):
    end = time.monotonic() + seconds
    return SimpleNamespace(
        aws_request_id=REQUEST_ID,
        get_remaining_time_in_millis=lambda: int((end - time.monotonic()) * 1000),
    )


def record_aws_calls(calls):
    from botocore.client import BaseClient

    original = BaseClient._make_api_call

    def recording(client, operation, parameters):
        names = {key: value for key, value in parameters.items() if isinstance(value, str)}
        calls.append([client.meta.service_model.service_name, operation, names])
        return original(client, operation, parameters)

    BaseClient._make_api_call = recording


def peak_megabytes():
    """Of this program alone; getrusage() would include the parent's peak."""
    status = Path("/proc/self/status").read_text()
    return int(status.partition("VmHWM:")[2].split()[0]) / 1024


if __name__ == "__main__":
    job, calls = json.load(sys.stdin), []
    sys.path.insert(0, job["code"])
    if job["record"]:
        record_aws_calls(calls)
    module, _, name = job["handler"].rpartition(".")
    handler = getattr(importlib.import_module(module), name)
    replies = [handler(event, context(job["seconds"])) for event in job["events"]]
    report = {
        "answered_at": time.time(),
        "replies": replies,
        "calls": calls,
        "peak": peak_megabytes(),
    }
    print(json.dumps(report | {"modules": list(sys.modules)}))
