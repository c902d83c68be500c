"""A profile's growth and its next milestone, as the API and the pages show them."""

from datetime import date
from typing import Annotated

from pydantic import Field

from chalicelib.analytics import milestones
from chalicelib.analytics.boards.growth import Change
from chalicelib.core.fields import Model

Estimated = Annotated[
    bool, Field(description="The change starts on a day without a reading, between two others.")
]
WithinRounding = Annotated[
    bool, Field(description="The change is at most one step of a count that the platform rounds.")
]


class Growth(Model):
    days: int
    followers: float | None = Field(description="Null if unknown, or not read for a week.")
    percent: float | None
    estimated: Estimated
    within_rounding: WithinRounding
    rounding: int | None = Field(description="The step in which followers move. Null if exact.")
    views: float | None = Field(description="Views gained, which are never rounded.")
    views_estimated: Estimated


class Milestone(Model):
    followers_count: int
    projected_date: date | None = Field(description="At the pace of the longest known growth.")


def growth_of(days: int, followers: Change, views: Change) -> Growth:
    return Growth(
        days=days,
        followers=followers.amount,
        percent=followers.percent,
        estimated=followers.estimated,
        within_rounding=followers.within_rounding,
        rounding=followers.rounding,
        views=views.amount,
        views_estimated=views.estimated,
    )


def milestone_of(
    followers: int | None, read_on: date | None, changes: dict[int, Change], today: date
) -> Milestone | None:
    """`changes` is by days, the shortest first. One within the rounding gives no pace."""
    if followers is None or read_on is None:
        return None
    reached = None
    for days, change in reversed(changes.items()):
        if change.amount is not None:
            if not change.within_rounding:
                reached = milestones.projected_date(followers, read_on, change.amount, days)
            break
    return Milestone(
        followers_count=milestones.next_milestone(followers),
        projected_date=reached if reached and reached >= today else None,
    )
