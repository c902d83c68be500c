"""The Data API. Every call, a repeated one too, is entered in the ledger before it is made."""

import time
from collections import deque
from collections.abc import Iterator, Sequence
from functools import cached_property, partial
from typing import Any

from chalicelib.core.errors import PostboxError
from chalicelib.core.runtime import Runtime
from chalicelib.core.tasks import Defer
from chalicelib.youtube import quota
from chalicelib.youtube.batches import batches
from chalicelib.youtube.keys import Key, configured_keys, disable_key, note_working
from chalicelib.youtube.replies import Answer, interpret
from chalicelib.youtube.transport import in_parallel, send

Query = dict[str, Any]

BATCH_GET_STATS = "videos:batchGetStats"

_BUCKETS: dict[str, quota.Bucket] = {"search": "search", BATCH_GET_STATS: "stats"}
_TRIES = 3
_TASK_SECONDS = 60  # Of a queue's 120: the rest is for the calls that are then under way.


class ApiFailure(PostboxError):
    """YouTube gave no usable answer."""


class Api:
    """One task's use of the API. Call it outside transactions.

    A call raises QuotaWait when no key may make it, and Defer when the task's time is up.
    """

    def __init__(self, rt: Runtime, seconds: float = _TASK_SECONDS) -> None:
        self.rt = rt
        self._keys = configured_keys(rt)
        self._seconds, self._deadline = seconds, time.monotonic() + seconds
        self._working: set[Key] = set()

    @cached_property
    def reserve(self) -> int:
        """Work that is not duty passes this as `keep`."""
        return quota.duty_reserve(self.rt)

    @property
    def is_half_spent(self) -> bool:
        return time.monotonic() >= self._deadline - self._seconds / 2

    def call(self, method: str, query: Query, keep: int = 0) -> Answer:
        ((_, answer),) = self.call_each(method, [query], keep)
        return answer

    def by_id(
        self, method: str, ids: Sequence[str], query: Query, keep: int = 0
    ) -> Iterator[tuple[list[str], list[dict[str, Any]]]]:
        """Ask in full calls. Yield each call's ids with the items that match one of them."""
        queries = [query | {"id": ",".join(batch)} for batch in batches([*dict.fromkeys(ids)])]
        for sent, answer in self.call_each(method, queries, keep):
            asked = sent["id"].split(",")
            items = accepted(method, answer).items
            yield asked, [*{item["id"]: item for item in items if item.get("id") in asked}.values()]

    def call_each(
        self, method: str, queries: Sequence[Query], keep: int = 0
    ) -> Iterator[tuple[Query, Answer]]:
        """Yield each query with its answer, "ok" or "rejected", in no fixed order.

        Whatever stops the calls, the answers that were paid for have been yielded first.
        """
        rt, bucket = self.rt, _BUCKETS.get(method, "shared")
        waiting = deque((query, 1) for query in queries)
        while waiting:
            if time.monotonic() >= self._deadline:
                raise Defer(rt.now())
            asked_at, wanted = rt.now(), min(len(waiting), rt.settings.youtube_http_concurrency)
            key, granted = quota.spend(rt, self._keys, bucket, wanted, keep)
            wave = [waiting.popleft() for _ in range(granted)]
            answers = in_parallel(rt, partial(self._ask, key, method), [query for query, _ in wave])
            failed_tries, failure = 0, ""
            for (query, tries), answer in zip(wave, answers, strict=True):
                if answer.verdict in ("ok", "rejected"):
                    self._note_working(key, answer)
                    yield query, answer
                    continue
                if answer.verdict == "exhausted":
                    quota.mark_exhausted(rt, key.project, bucket, asked_at)
                elif answer.verdict == "bad_key":
                    disable_key(rt, key, answer.reason)
                else:
                    failed_tries, failure = max(failed_tries, tries), answer.reason
                waiting.append((query, tries + (answer.verdict == "retry")))
            if failed_tries == _TRIES:
                raise ApiFailure(f"YouTube's {method} failed {_TRIES} times, with {failure}.")
            if failed_tries:
                # Retries go first, so that an outage shows after three calls and not after all.
                waiting = deque(sorted(waiting, key=lambda call: -call[1]))
                time.sleep(rt.settings.youtube_retry_wait_seconds * 2 ** (failed_tries - 1))

    def _ask(self, key: Key, method: str, query: Query) -> Answer:
        settings = self.rt.settings
        url = f"{settings.youtube_api_url.rstrip('/')}/{method}"
        headers = {"x-goog-api-key": key.secret}
        return interpret(send("GET", url, settings.youtube_timeout_seconds, headers, params=query))

    def _note_working(self, key: Key, answer: Answer) -> None:
        if answer.verdict == "ok" and key not in self._working:
            self._working.add(key)
            note_working(self.rt, key, self._keys)


def accepted(method: str, answer: Answer) -> Answer:
    if answer.verdict != "ok":
        raise ApiFailure(f"YouTube refused {method} with {answer.reason}.")
    return answer
