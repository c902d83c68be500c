from pydantic import Field
from pydantic_settings import BaseSettings, SettingsConfigDict

from chalicelib.core.settings.kinds import CommaSeparated


class Secrets(BaseSettings):
    """Secrets"""

    model_config = SettingsConfigDict(env_ignore_empty=True, enable_decoding=False, extra="ignore")

    youtube_api_keys: CommaSeparated = Field(
        (), repr=False, description="Data API keys, comma-separated. One is enough."
    )
    instagram_access_token: str | None = Field(
        None, repr=False, description="A token for Meta's API, from Facebook Login."
    )
    alert_webhook_url: str | None = Field(
        None, repr=False, description="Critical alerts are also posted here, in Slack's form."
    )
    storage_access_key_id: str | None = Field(
        None, repr=False, description="Key for an S3-compatible store."
    )
    storage_secret_access_key: str | None = Field(None, repr=False, description="Its secret.")
