"""The Data API. Every call, a repeated one too, is entered in the ledger before it is made."""

import time
from collections import deque
from collections.abc import Iterator, Sequence
from functools import cached_property, partial
from typing import Any

from chalicelib.core.errors import PostboxError
from chalicelib.core.http import prepare, send
from chalicelib.core.runtime import Runtime
from chalicelib.platforms.youtube.api import outages, quota
from chalicelib.platforms.youtube.api.keys import Key, configured_keys, disable_key, note_working
from chalicelib.platforms.youtube.api.replies import Answer, interpret
from chalicelib.platforms.youtube.api.reserve import duty_reserve
from chalicelib.platforms.youtube.batches import batches
from chalicelib.platforms.youtube.parallel import in_parallel
from chalicelib.work.tasks import Defer

Query = dict[str, Any]

BATCH_GET_STATS = "videos:batchGetStats"

_BUCKETS: dict[str, quota.Bucket] = {"search": "search", BATCH_GET_STATS: "stats"}
_TRIES = 3
_TASK_SECONDS = 60  # Of a queue's 120: the rest is for the calls that are then under way.

# Each probe asks for an id that does not exist, which a working method answers with no items or
# 404. That tells an outage from an item that YouTube always fails on.
_NOBODY = "0" * 22
_PROBES: dict[str, Query] = {
    "channels": {"part": "id", "id": f"UC{_NOBODY}"},
    "channelSections": {"part": "id", "channelId": f"UC{_NOBODY}"},
    "playlistItems": {"part": "id", "playlistId": f"UU{_NOBODY}"},
    "videos": {"part": "id", "id": _NOBODY[:11]},
    BATCH_GET_STATS: {"part": "id", "id": _NOBODY[:11]},
    "search": {"part": "snippet", "type": "channel", "q": _NOBODY},
}
_PROBES_AT_ONCE = 3  # A method that fails only some of its calls is down, too.


class ApiFailure(PostboxError):
    """YouTube gave no usable answer."""


class Api:
    """One task's use of the API. Call it outside transactions.

    A call raises QuotaWait when no key may make it or the method is down, and Defer when the
    task's time is up.
    """

    def __init__(self, rt: Runtime, seconds: float = _TASK_SECONDS) -> None:
        self.rt = rt
        self._keys = configured_keys(rt)
        self._seconds, self._deadline = seconds, time.monotonic() + seconds
        self._working: set[Key] = set()

    @cached_property
    def reserve(self) -> int:
        """Work that is not duty passes this as `keep`."""
        return duty_reserve(self.rt)

    @property
    def is_half_spent(self) -> bool:
        return time.monotonic() >= self._deadline - self._seconds / 2

    def call(self, method: str, query: Query, keep: int = 0) -> Answer:
        ((_, answer),) = self.call_each(method, [query], keep)
        return answer

    def by_id(
        self, method: str, ids: Sequence[str], query: Query, keep: int = 0
    ) -> Iterator[tuple[list[str], list[dict[str, Any]]]]:
        """Ask in full calls. Yield each call's ids with the items that match one of them.

        A call that YouTube refuses raises ApiFailure only after the others have been yielded.
        """
        unique_ids = list(dict.fromkeys(ids))
        queries = [query | {"id": ",".join(batch)} for batch in batches(unique_ids)]
        refused = []
        for sent, answer in self.call_each(method, queries, keep):
            if answer.verdict != "ok":
                refused.append(answer)
                continue
            asked = sent["id"].split(",")
            matches = {item["id"]: item for item in answer.items if item.get("id") in asked}
            yield asked, list(matches.values())
        for answer in refused:
            accepted(method, answer)

    def call_each(
        self, method: str, queries: Sequence[Query], keep: int = 0
    ) -> Iterator[tuple[Query, Answer]]:
        """Yield each query with its answer, in no fixed order.

        The answer is "ok", "rejected", or "retry" for a query that keeps failing while its method
        works. Whatever stops the calls, the answers that were paid for have been yielded first.
        """
        rt, waiting = self.rt, deque((query, 1) for query in queries)
        was_down = bool(waiting) and outages.is_due_for_a_try(rt, method)
        while waiting:
            if time.monotonic() >= self._deadline:
                raise Defer(rt.now())
            asked = [query for query, _ in waiting]
            answers = self._wave(method, asked[:1] if was_down else asked, keep)
            wave = [waiting.popleft() for _ in answers]
            failed_tries, given_up = 0, []
            for (query, tries), answer in zip(wave, answers, strict=True):
                if answer.verdict in ("ok", "rejected"):
                    yield query, answer
                elif answer.verdict != "retry":
                    waiting.append((query, tries))
                elif tries == _TRIES:
                    given_up.append((query, answer))
                else:
                    # Retries go first, so that an outage shows after three calls and not after all.
                    waiting.appendleft((query, tries + 1))
                    failed_tries = max(failed_tries, tries)
            if given_up or (was_down and failed_tries):
                self._probe(method, keep)
            if was_down:
                outages.note_up(rt, method)
                was_down = False
            yield from given_up
            if failed_tries:
                time.sleep(rt.settings.youtube_retry_wait_seconds * 2 ** (failed_tries - 1))

    def _probe(self, method: str, keep: int) -> None:
        times = 1 if method == "search" else _PROBES_AT_ONCE  # Searches are scarce.
        for answer in self._wave(method, [_PROBES[method]] * times, keep):
            if answer.verdict == "retry":
                raise outages.note_down(self.rt, method, answer.reason)

    def _wave(self, method: str, queries: list[Query], keep: int) -> list[Answer]:
        """Ask the first few queries at once: at least one, and as many as the quota allows."""
        rt, bucket = self.rt, _BUCKETS.get(method, "shared")
        asked_at, wanted = rt.now(), min(len(queries), rt.settings.youtube_http_concurrency)
        key, granted = quota.spend(rt, self._keys, bucket, wanted, keep)
        answers = in_parallel(rt, partial(self._ask, key, method), queries[:granted])
        for answer in answers:
            if answer.verdict == "exhausted":
                quota.mark_exhausted(rt, key.project, bucket, asked_at)
            elif answer.verdict == "bad_key":
                disable_key(rt, key, answer.reason)
            elif answer.verdict == "ok" and key not in self._working:
                self._working.add(key)
                note_working(rt, key, self._keys)
        return answers

    def _ask(self, key: Key, method: str, query: Query) -> Answer:
        settings = self.rt.settings
        url = f"{settings.youtube_api_url.rstrip('/')}/{method}"
        request = prepare("GET", url, {"x-goog-api-key": key.secret}, params=query)
        return interpret(send(request, settings.youtube_timeout_seconds))


def accepted(method: str, answer: Answer) -> Answer:
    if answer.verdict != "ok":
        raise ApiFailure(f"YouTube refused {method} with {answer.reason}.")
    return answer
