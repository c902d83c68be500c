"""What profiles can be filtered and sorted by. The names are those of the address's parameters."""

from typing import Annotated, Any, ClassVar, Literal

from pydantic import ConfigDict, Field, model_validator

from chalicelib.core.fields import Count, Model, ShortText, StorableText
from chalicelib.profiles.columns import Platform

State = Literal["tracked", "missing", "untracked", "blocked", "erased"]

# The columns of roster_figures, by what follows `min_` and `max_` in a parameter.
RANGES = {
    "followers": "followers_count",
    "growth_7d": "followers_growth_7d",
    "growth_7d_percent": "followers_growth_7d_percent",
    "growth_30d": "followers_growth_30d",
    "growth_30d_percent": "followers_growth_30d_percent",
    "engagement": "engagement_rate",
    "typical_views": "typical_views",
}
FIELD_TESTS = {"field.": "=", "min_field.": ">=", "max_field.": "<="}

Bound = Annotated[float, Field(allow_inf_nan=False)]
Countries = Annotated[str, Field(pattern="^[A-Za-z]{2}(, ?[A-Za-z]{2})*$", max_length=1000)]
Sort = Annotated[
    str,
    Field(pattern=rf"^-?(handle|{'|'.join(RANGES.values())}|field\..+)$", max_length=1000),
    StorableText,
]


class ProfileCriteria(Model):
    """Which profiles. Tests of fields, such as `field.Niche`, are the model's extra values."""

    model_config = ConfigDict(extra="allow")
    __pydantic_extra__: dict[str, ShortText]
    prefixes: ClassVar[tuple[str, ...]] = tuple(FIELD_TESTS)

    q: ShortText | None = Field(
        None,
        description="The start of a handle or an earlier one, a link, a channel id, or parts of a"
        " name, whatever their accents.",
    )
    name: ShortText | None = Field(None, description="Text anywhere in the title.")
    platform: Platform | None = None
    state: Literal[State, "pro"] | None = None
    workspace: ShortText | None = None
    country: Countries | None = Field(None, description="As the platform gives it: DE, or DE,AT.")
    private: bool | None = Field(None, description="False includes those that are not known to be.")
    verified: bool | None = Field(None, description="As for `private`.")
    min_followers: Count | None = None
    max_followers: Count | None = None
    min_growth_7d: Bound | None = None
    max_growth_7d: Bound | None = None
    min_growth_7d_percent: Bound | None = None
    max_growth_7d_percent: Bound | None = None
    min_growth_30d: Bound | None = None
    max_growth_30d: Bound | None = None
    min_growth_30d_percent: Bound | None = None
    max_growth_30d_percent: Bound | None = None
    min_engagement: Bound | None = Field(None, description="In percent.")
    max_engagement: Bound | None = None
    min_typical_views: Count | None = None
    max_typical_views: Count | None = None

    @model_validator(mode="before")
    @classmethod
    def _without_others(cls, values: Any) -> Any:
        """A page's address also has values for paging and the like."""
        if not isinstance(values, dict):
            return values
        return {
            name: value
            for name, value in values.items()
            if name in cls.model_fields or name.startswith(cls.prefixes)
        }

    def criteria(self) -> dict[str, Any]:
        """The parameters that choose these profiles, without those that a subclass adds."""
        given = self.model_dump(include=set(ProfileCriteria.model_fields), exclude_none=True)
        return given | (self.model_extra or {})


class ProfileFilter(ProfileCriteria):
    sort: Sort | None = Field(
        None,
        description="`handle` (the default), a figure's column or `field.NAME`. A leading minus"
        " puts the largest first. Unknown values come last.",
    )
