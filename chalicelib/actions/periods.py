"""The days that a report, a feed or a comparison covers."""

from datetime import date, timedelta
from typing import Annotated, Any

from pydantic import Field, create_model

from chalicelib.core.errors import UsageError
from chalicelib.core.fields import Model

Day = Annotated[date, Field(ge=date(1990, 1, 1), le=date(2200, 1, 1))]

# `from` is a keyword, so a class could not declare it.
_DAYS: dict[str, Any] = {
    "from": (Day | None, Field(None, description="The first day (UTC).")),
    "to": (Day | None, Field(None, description="The last day; by default today.")),
}
_Days: Any = create_model("Days", __base__=Model, **_DAYS)


class Period(_Days):  # type: ignore[misc]
    def days_covered(self, today: date, usual_days: int) -> tuple[date, date]:
        last = self.to or today
        first = getattr(self, "from") or last - timedelta(days=usual_days)
        if first > last:
            raise UsageError(f"The period ends on {last}, before it starts on {first}.")
        return first, last
