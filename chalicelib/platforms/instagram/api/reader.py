"""Works off Instagram's jobs through Meta's API, as one more collector on the queue."""

from collections import Counter
from collections.abc import Callable
from datetime import timedelta
from uuid import UUID

from chalicelib.access import clients
from chalicelib.collectors import built_in
from chalicelib.collectors.built_in import Lease
from chalicelib.core.database import scalar
from chalicelib.core.errors import Refusal
from chalicelib.core.runtime import Runtime
from chalicelib.platforms.instagram import results
from chalicelib.platforms.instagram.api import allowance, checkup, discovery, state, unseen
from chalicelib.platforms.instagram.api.allowance import Allowance, AllowanceSpent
from chalicelib.platforms.instagram.api.client import Api, why_off
from chalicelib.platforms.instagram.api.state import Trouble
from chalicelib.platforms.instagram.models import SOURCE

CLIENT = UUID("6d657461-0000-4000-8000-000000000001")
NAME = "Meta API"

_SPENT_MIDWAY = "The allowance ran out during a profile that needs several calls."
_LONGEST_RUN = timedelta(minutes=15)


class _Stopped(Exception):
    def __init__(self, trouble: Trouble) -> None:
        self.trouble = trouble


def read_waiting_jobs(
    rt: Runtime, counts: Counter[str], is_out_of_time: Callable[[], bool]
) -> None:
    """Read until the jobs, the allowance or the time run out, or Meta says to stop."""
    if why_off(rt):
        if not is_running(rt) and clients.switch_off_built_in(rt, CLIENT):
            state.resume(rt, None)
        return
    clients.switch_on_built_in(rt, CLIENT, NAME)
    unseen.forget_old(rt)
    api = Api(rt)
    try:
        _Reader(api, counts).work(is_out_of_time)
    except _Stopped as stopped:
        state.stop(rt, api.credentials, stopped.trouble)
    except AllowanceSpent:
        # Starting over with each call that comes free would spend them all on this one profile.
        state.stop(rt, api.credentials, Trouble("throttled", _SPENT_MIDWAY))
    except Refusal:
        pass  # It is paused or suspended, which its status tells.
    finally:
        counts["calls"] += api.calls


def is_running(rt: Runtime) -> bool:
    """Whether any process runs the reader. Another terminal may lack the server's settings."""
    query = "select last_seen_at > %s from collector_clients where id = %s"
    return bool(scalar(rt.db, query, [rt.now() - _LONGEST_RUN, CLIENT]))


def may_call(calls: Allowance) -> bool:
    """A hundredth stays free, so that `instagram:check` works while there is a backlog."""
    return calls.left > min(checkup.CALLS, calls.limit // 100)


class _Reader:
    def __init__(self, api: Api, counts: Counter[str]) -> None:
        self._api, self._rt, self._counts = api, api.rt, counts
        known = state.load(api.rt)
        is_new = known.credentials != api.credentials
        self._resume_at = None if is_new else known.resume_at
        self._is_confirmed = not is_new and known.stop is None
        # With a wrong account id every profile might look unseen, so the settings are tried first.
        self._needs_checkup = is_new or known.stop in ("broken", "unavailable")
        self._refused = frozenset(known.refused_fields)
        # Meta's no may be about one profile. It holds for all once two in a row have had it.
        self._previous: discovery.Discovered | None = None

    def work(self, is_out_of_time: Callable[[], bool]) -> None:
        if self._resume_at and self._resume_at > self._rt.now():
            return
        while may_call(allowance.current(self._rt)) and not is_out_of_time():
            held = built_in.lease(self._rt, CLIENT, SOURCE)
            if held is None:
                self._check_up_if_needed()
                self._confirm()
                return
            try:
                self._check_up_if_needed()
                self._counts[self._read(held)] += 1
            except (_Stopped, AllowanceSpent):
                built_in.give_back(self._rt, held)
                raise
            if usage := self._api.high_usage:
                reason = f"Meta says that this app has used {usage:.0f}% of its hourly limit."
                raise _Stopped(Trouble("throttled", reason))

    def _check_up_if_needed(self) -> None:
        if self._needs_checkup:
            finding = checkup.check_up(self._api)
            if isinstance(finding, Trouble):
                raise _Stopped(finding)
            self._needs_checkup = False

    def _confirm(self) -> None:
        """End a stop and its alert. A check-up alone does not, while jobs could still fail."""
        if not self._is_confirmed:
            state.resume(self._rt, self._api.credentials)
            self._is_confirmed = True

    def _read(self, held: Lease) -> str:
        """Settle one job, and return the name of the count that it adds to."""
        rt = self._rt
        if until := unseen.until(rt, held.handle):
            built_in.leave_to_browsers(rt, held, until, unseen.REASON)
            return "left_to_browsers"
        found = discovery.discover(self._api, held.handle, self._refused)
        answer, previous, self._previous = found.answer, self._previous, found
        is_repeated = previous is not None and previous.answer.verdict == answer.verdict
        if answer.verdict in ("throttled", "bad_token"):
            raise _Stopped(checkup.trouble_from(answer))
        if answer.verdict not in ("ok", "unseen"):
            self._fail(held, "api_error", f"Meta's API answered with {answer.summary}.")
            if answer.verdict == "no_permission" and is_repeated:
                raise _Stopped(checkup.trouble_from(answer))
            return "failed"
        self._confirm()
        if answer.verdict == "unseen":
            built_in.leave_to_browsers(rt, held, unseen.remember(rt, held.handle), unseen.REASON)
            return "left_to_browsers"
        if is_repeated and previous and previous.refused == found.refused != self._refused:
            self._refused = found.refused
            state.remember_refused(rt, found.refused)
        return self._store(held, found)

    def _store(self, held: Lease, found: discovery.Discovered) -> str:
        try:
            result, posts = discovery.result_of(held.handle, found)
        except discovery.UnexpectedReply as error:
            self._fail(held, "parse_error", str(error))
            return "failed"
        return "read" if results.complete_built_in(self._rt, held, result, posts) else "too_late"

    def _fail(self, held: Lease, code: str, message: str) -> None:
        # The job is to blame only if other calls work. So an outage costs no job an attempt, and
        # one odd profile does not stop the reader.
        self._needs_checkup = True
        self._check_up_if_needed()
        built_in.fail(self._rt, held, code, message)
