"""What many actions take or return."""

from typing import Annotated

from pydantic import Field

from chalicelib.core.fields import Model

Id = Annotated[int, Field(ge=1, lt=2**63)]


class Done(Model):
    message: str = Field(description="What happened, as the audit log keeps it.")
