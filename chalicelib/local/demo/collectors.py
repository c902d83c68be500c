"""Stands where a browser extension does: leases and reports through the real HTTP API."""

import random
import time
from typing import Any

import requests

from chalicelib.core.clock import system_clock
from chalicelib.local.demo import creators

_FAULTS = (
    ("scrape_error", "Login required - session expired"),
    ("tab_closed", "The tab was closed before the page had loaded"),
    ("parse_error", "No follower count on the page"),
)


class SimulatedCollector:
    def __init__(self, url: str, token: str, seconds_a_job: float, failure_rate: float) -> None:
        self._url, self._seconds, self._failure_rate = url, seconds_a_job, failure_rate
        self._http = requests.Session()
        self._http.headers["Authorization"] = f"Bearer {token}"

    def work(self) -> None:
        """One job, or the wait for one."""
        job = self._post("lease", {"source": "instagram"}).get("job")
        time.sleep(self._seconds * random.uniform(0.5, 1.5))
        if not job:
            return
        handle = job["payload"]["input_url"].split("/")[3]
        if handle.startswith("gone"):
            self._fail(job, "not_found", "User not found")
        elif random.random() < self._failure_rate:
            self._fail(job, *random.choice(_FAULTS))
        else:
            result = creators.instagram_result(handle, system_clock())
            self._post(f"{job['id']}/complete", {"result": result})

    def _fail(self, job: dict[str, Any], code: str, message: str) -> None:
        self._post(f"{job['id']}/fail", {"error_code": code, "error_message": message})

    def _post(self, path: str, body: dict[str, Any]) -> Any:
        url = f"{self._url}/api/collector/jobs/{path}"
        return self._http.post(url, json=body, timeout=30).json()
