"""Stands where a browser extension does: leases and reports through the real HTTP API."""

import random
import time
from datetime import datetime
from typing import Any

import requests

from chalicelib.core.clock import system_clock
from chalicelib.local.instagram import accounts

_FAULTS = (
    ("scrape_error", "Login required - session expired"),
    ("tab_closed", "The tab was closed before the page had loaded"),
    ("parse_error", "No follower count on the page"),
)
_KINDS = {"IMAGE": "image", "CAROUSEL_ALBUM": "carousel", "VIDEO": "reel"}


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
            self._post(f"{job['id']}/complete", {"result": result_of(handle, system_clock())})

    def _fail(self, job: dict[str, Any], code: str, message: str) -> None:
        self._post(f"{job['id']}/fail", {"error_code": code, "error_message": message})

    def _post(self, path: str, body: dict[str, Any]) -> Any:
        url = f"{self._url}/api/collector/jobs/{path}"
        return self._http.post(url, json=body, timeout=30).json()


def result_of(handle: str, read_at: datetime) -> dict[str, Any]:
    """The account that Meta's stand-in shows, as the extension would report it."""
    account = accounts.invent(handle, read_at, posts=12)
    return {
        "handle": handle,
        "canonical_url": f"https://www.instagram.com/{handle}/",
        "external_id": account["ig_id"],
        "title": account["name"],
        "followers_count": account["followers_count"],
        "following_count": account["follows_count"],
        "post_count": account["media_count"],
        "is_private": False,
        "is_verified": account["followers_count"] > 500_000,
        "profile_type": "personal" if handle.startswith("personal") else "creator",
        "profile_data": {"biography": account["biography"], "website": account["website"]},
        "posts": [
            {
                "shortcode": post["permalink"].split("/")[4],
                "published_at": post["timestamp"],
                "kind": _KINDS[post["media_type"]],
                "caption": post["caption"],
                "like_count": post["like_count"],
                "comment_count": post["comments_count"],
                "view_count": post.get("view_count"),
            }
            for post in account["media"]
        ],
    }
