from pathlib import Path

from pydantic import BaseModel, Field

from chalicelib.core.settings.kinds import ADDRESS, CommaSeparated


class InstallationSettings(BaseModel):
    """Installation"""

    postbox_home: Path = Field(
        Path("~/.postbox"), description="Folder for the embedded database and local thumbnails."
    )
    database_url: str | None = Field(
        None, repr=False, description="Use this Postgres (15 or newer) instead of the embedded one."
    )
    public_url: str | None = Field(
        None, pattern=ADDRESS, description="Where the outside reaches the API."
    )
    storage_bucket: str | None = Field(
        None, description="Keep files in this S3 bucket instead of `POSTBOX_HOME/files`."
    )
    storage_endpoint_url: str | None = Field(
        None, description="Address of an S3-compatible store, such as R2."
    )
    storage_region: str | None = Field(None, description="Region of that store; R2 takes `auto`.")
    disk_reserve_mb: int = Field(
        1024, ge=0, description="Pictures and exports leave this much of the disk to the database."
    )
    thumbnail_hosts: CommaSeparated = Field(
        (
            "*.cdninstagram.com",
            "*.fbcdn.net",
            "*.ytimg.com",
            "*.ggpht.com",
            "*.googleusercontent.com",
        ),
        description="The only hosts that pictures are fetched from.",
    )
    thumbnail_max_bytes: int = Field(5_000_000, ge=1, description="Larger pictures are refused.")
    history_retention_days: int = Field(
        30, ge=8, le=36500, description="How long command runs and cleared alerts are kept."
    )
    import_retention_days: int = Field(
        90, ge=1, le=36500, description="How long finished imports and their items are kept."
    )
    database_secret_arn: str | None = Field(
        None, description="Secret with the database's `username` and `password`. Set by deploy."
    )
    settings_secret_arn: str | None = Field(
        None, description="Secret whose JSON object holds the secret settings. Set by deploy."
    )
    queue_url_prefix: str | None = Field(
        None, description="A queue's name appended to this is its SQS address. Set by deploy."
    )
    queue_max_in_flight: int = Field(
        50_000, ge=1, description="The most tasks sent to one SQS queue and not yet started."
    )
    alert_topic_arn: str | None = Field(
        None, description="SNS topic for critical alerts. Set by deploy."
    )
    postbox_stage: str | None = Field(
        None, description="The deployed stage, named in alerts and metrics. Set by deploy."
    )
