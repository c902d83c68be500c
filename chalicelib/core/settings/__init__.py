"""Every setting. A field is read from the environment variable of the same name in capitals."""

from typing import Any, TypeVar

from pydantic import ValidationError, model_validator
from pydantic_settings import BaseSettings, SettingsConfigDict

from chalicelib.core.errors import UsageError
from chalicelib.core.settings.admin import AdminSettings
from chalicelib.core.settings.collectors import CollectorSettings
from chalicelib.core.settings.daily import DailySettings
from chalicelib.core.settings.events import EventSettings
from chalicelib.core.settings.health import HealthSettings
from chalicelib.core.settings.instagram import InstagramSettings
from chalicelib.core.settings.installation import InstallationSettings
from chalicelib.core.settings.videos import VideoSettings
from chalicelib.core.settings.youtube import YouTubeSettings

_S = TypeVar("_S", bound=BaseSettings)


class Settings(
    BaseSettings,
    AdminSettings,
    EventSettings,
    DailySettings,
    VideoSettings,
    YouTubeSettings,
    InstagramSettings,
    HealthSettings,
    CollectorSettings,
    InstallationSettings,
):
    model_config = SettingsConfigDict(env_ignore_empty=True, enable_decoding=False)

    @model_validator(mode="before")
    @classmethod
    def _no_grouped_numbers(cls, given: dict[str, Any]) -> dict[str, Any]:
        """pydantic would take the German 10.000 for 10."""
        for name, value in given.items():
            field = cls.model_fields.get(name)
            if field and field.annotation in (int, int | None) and str(value).endswith(".000"):
                raise UsageError(f"Bad setting. {name.upper()}: Write the number without a dot.")
        return given

    def policy(self) -> str:
        """The settings that the job queue's stored functions read by name, as JSON."""
        names = {*CollectorSettings.model_fields, *HealthSettings.model_fields}
        return self.model_dump_json(include=names)


def from_environment(kind: type[_S], **values: str) -> _S:
    """Load settings, naming each bad variable but never its value, which may be a secret."""
    try:
        return kind(**values)  # type: ignore[arg-type]
    except ValidationError as error:
        problems = (f"{str(e['loc'][0]).upper()}: {e['msg']}" for e in error.errors())
        raise UsageError("Bad setting. " + "; ".join(problems)) from None
