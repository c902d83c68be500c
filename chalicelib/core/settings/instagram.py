from pydantic import BaseModel, Field

from chalicelib.core.settings.kinds import ADDRESS


class InstagramSettings(BaseModel):
    """Meta's API for Instagram"""

    instagram_user_id: str | None = Field(
        None,
        pattern=r"^[0-9]{1,30}$",
        description="The id of your own professional account, which begins with 17841.",
    )
    instagram_api_url: str = Field(
        "https://graph.facebook.com/v25.0",
        pattern=ADDRESS,
        description="Meta's address with its version.",
    )
    instagram_calls_per_hour: int = Field(
        200, ge=5, le=1_000_000, description="The most calls in any hour."
    )
    instagram_timeout_seconds: float = Field(
        10, gt=0, le=20, description="How long to wait for an answer."
    )
    instagram_unseen_days: int = Field(
        30, ge=1, le=365, description="How long a profile that the API did not show is not asked."
    )
