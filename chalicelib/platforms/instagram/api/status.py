"""How the API reader is doing, in words for the pages and the command line."""

from datetime import datetime
from typing import Literal

from pydantic import Field

from chalicelib.core.database import scalar
from chalicelib.core.fields import Model
from chalicelib.core.runtime import Runtime
from chalicelib.platforms.instagram.api import allowance, reader, state
from chalicelib.platforms.instagram.api.client import Api, why_off

ApiState = Literal["off", "untried", "ready", "spent", "paused", "suspended", state.Stop]

_HELD_BACK = """
    select collector_state(c) from collector_clients c
    where id = %s and collector_state(c) in ('paused', 'suspended')
"""


class ApiStatus(Model):
    state: ApiState
    message: str
    limit: int = Field(description="Calls in any hour.")
    left: int
    resumes_at: datetime | None = Field(description="When a reader that waits tries again.")

    @property
    def is_throttled(self) -> bool:
        return self.state == "throttled" and self.resumes_at is not None

    @property
    def can_read(self) -> bool:
        """Whether it reads, or goes on soon without anybody's help."""
        return self.state in ("untried", "ready", "spent", "throttled")


def api_status(rt: Runtime) -> ApiStatus:
    calls = allowance.current(rt)
    api_state, message, resumes_at = _judge(rt, calls)
    if resumes_at is not None and resumes_at <= rt.now():
        resumes_at = None
    if resumes_at is not None:
        message += f" The reader tries again at {resumes_at:%H:%M} UTC."
    return ApiStatus(
        state=api_state, message=message, limit=calls.limit, left=calls.left, resumes_at=resumes_at
    )


def _judge(rt: Runtime, calls: allowance.Allowance) -> tuple[ApiState, str, datetime | None]:
    off = why_off(rt)
    if off and not reader.is_running(rt):
        return "off", off, None
    if held_back := scalar(rt.db, _HELD_BACK, [reader.CLIENT]):
        return held_back, f"The collector {reader.NAME} is {held_back}.", None
    known = state.load(rt)
    is_tried = bool(off) or known.credentials == Api(rt).credentials
    if is_tried and known.stop and known.reason:
        return known.stop, known.reason, known.resume_at
    if not reader.may_call(calls):
        return "spent", f"{calls.used} of this hour's {calls.limit} calls are used.", calls.frees_at
    if not is_tried:
        return "untried", "The reader has not tried these settings yet.", None
    message = f"{calls.left} of this hour's {calls.limit} calls are left."
    if known.refused_fields:
        message += f" Meta refuses these fields: {', '.join(known.refused_fields)}."
    return "ready", message, None
