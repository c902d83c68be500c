from typing import Literal

from pydantic import Field

from chalicelib.core.fields import Model

State = Literal["ok", "warning", "failing"]


class Check(Model):
    name: str
    state: State
    message: str


class StatusReply(Model):
    status: Literal["ok", "failing"]
    checks: list[Check] | None = Field(None, description="Only with an admin token.")
