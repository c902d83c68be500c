from typing import Annotated

from pydantic import BaseModel, BeforeValidator, Field, IPvAnyNetwork

from chalicelib.core.fields import split_words


class EventSettings(BaseModel):
    """Events and webhooks"""

    event_surge_factor: float = Field(
        6, gt=0, description="How many times its usual wobble a profile must move to surge or drop."
    )
    event_surge_min_percent: float = Field(
        1, ge=0, description="A smaller change of followers is never a surge or a drop."
    )
    event_surge_min_followers: int = Field(50, ge=1, description="Nor is one of fewer followers.")
    webhook_digest_hour: int = Field(
        8,
        ge=0,
        le=23,
        description="The hour (UTC) of daily digests, and on Mondays of weekly ones.",
    )
    webhook_allowed_networks: Annotated[tuple[IPvAnyNetwork, ...], BeforeValidator(split_words)] = (
        Field(
            (),
            description="Addresses or CIDR ranges that a workspace's webhook may reach although"
            " they are not public, by HTTPS or plain HTTP.",
        )
    )
