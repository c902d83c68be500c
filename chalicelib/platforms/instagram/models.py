from typing import Annotated, Literal
from uuid import UUID

from pydantic import Field, StringConstraints, ValidationInfo, field_validator
from pydantic_core import PydanticCustomError

from chalicelib.collectors.models import ReportReply, ReportRequest
from chalicelib.core.fields import Count, FreeJson, Model, StorableText, Text
from chalicelib.platforms.instagram.posts import AccountId, Posts
from chalicelib.profiles.columns import Platform

SOURCE: Platform = "instagram"


class LeaseRequest(Model):
    source: Platform = SOURCE


class InstagramResult(Model):
    handle: Annotated[str, StringConstraints(min_length=1, max_length=100), StorableText]
    canonical_url: Annotated[str, StringConstraints(min_length=1, max_length=2048), StorableText]
    followers_count: Count
    title: Annotated[str, StringConstraints(max_length=1000), StorableText]
    is_private: bool
    is_verified: bool
    profile_type: Literal["creator", "business", "private", "personal"]
    following_count: Count | None = Field(
        None, validate_default=True, description="Required unless `is_private`."
    )
    post_count: Count | None = Field(
        None, validate_default=True, description="Required unless `is_private`."
    )
    thumbnail_url: Text | None = None
    profile_data: FreeJson = None
    daily_raw: FreeJson = None
    external_id: AccountId = Field(None, description="The numeric id that Instagram's pages use.")
    posts: Posts = Field(None, exclude=True, description="The newest 12 or more, and at most 100.")

    @field_validator("following_count", "post_count")
    @classmethod
    def _required_when_public(cls, count: int | None, info: ValidationInfo) -> int | None:
        if count is None and info.data.get("is_private") is False:
            raise PydanticCustomError("missing", "Field required for a public profile")
        return count


class CompleteRequest(ReportRequest):
    result: InstagramResult


class StoredResult(InstagramResult):
    posts_stored: int = Field(0, description="Present, in place of `posts`, if any were sent.")
    posts_skipped: int = Field(0, description="Malformed, or those of a private profile.")


class CompletedJob(Model):
    id: UUID
    status: Literal["completed"]
    result: StoredResult


class CompleteReply(ReportReply):
    job: CompletedJob
