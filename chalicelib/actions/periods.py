"""The days that a report, a feed or a comparison covers."""

from datetime import date, timedelta
from typing import TYPE_CHECKING, Annotated, Any

from pydantic import Field, create_model

from chalicelib.core.errors import UsageError
from chalicelib.core.fields import Model

Day = Annotated[date, Field(ge=date(1990, 1, 1), le=date(2200, 1, 1))]

# `from` is a keyword, so a class could not declare it.
_FROM: dict[str, Any] = {"from": (Day | None, Field(None, description="The first day (UTC)."))}
if TYPE_CHECKING:
    _Start = Model
else:
    _Start = create_model("Start", __base__=Model, **_FROM)


class Period(_Start):
    to: Day | None = Field(None, description="The last day; by default today.")

    def days_covered(self, today: date, usual_days: int) -> tuple[date, date]:
        last = self.to or today
        first = getattr(self, "from") or last - timedelta(days=usual_days)
        if first > last:
            raise UsageError(f"The period ends on {last}, before it starts on {first}.")
        return first, last
