"""Profiles that an import settles from what is stored."""

from typing import NamedTuple

REFUSALS = {"blocked": "this profile is blocked", "sanitized": "this profile was erased"}


class Known(NamedTuple):
    profile_id: int
    refusal: str | None  # A key of REFUSALS; None for a profile read within its rotation.
