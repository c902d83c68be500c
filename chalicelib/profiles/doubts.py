"""The settings that the functions in doubts.sql take."""

from chalicelib.core.settings import Settings

_LIMITS = [name for name in Settings.model_fields if name.startswith("doubt_")]


def doubt_limits(settings: Settings) -> dict[str, float]:
    return {name: getattr(settings, name) for name in _LIMITS}
