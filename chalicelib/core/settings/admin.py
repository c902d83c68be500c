from pydantic import BaseModel, Field


class AdminSettings(BaseModel):
    """Admin pages and the read API"""

    admin_session_hours: int = Field(
        168, ge=1, le=8760, description="How long a browser stays signed in."
    )
    admin_refresh_seconds: int = Field(
        10, ge=1, description="How often a page that is in view renews its figures."
    )
    audit_retention_days: int = Field(
        730, ge=1, le=36500, description="How long the audit log is kept."
    )
    export_inline_rows: int = Field(
        20_000, ge=1, description="A longer CSV file, or one over 4 MB, goes through storage."
    )
    export_retention_hours: int = Field(
        24, ge=1, le=8760, description="How long such a file can be downloaded."
    )
