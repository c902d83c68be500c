"""Profiles that an import settles from what is stored."""

from typing import NamedTuple

REFUSALS = {"blocked": "this profile is blocked", "sanitized": "this profile was erased"}


class Known(NamedTuple):
    profile_id: int
    refusal: str | None  # A key of REFUSALS, or None if the profile may be watched.
