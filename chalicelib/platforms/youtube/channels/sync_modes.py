"""A channel's video tracking as one choice of three."""

from typing import Literal

from chalicelib.core.runtime import Runtime
from chalicelib.platforms.youtube.channels import switches
from chalicelib.platforms.youtube.videos.sync import request_sync
from chalicelib.profiles.pro import end_pro_and_lock

Mode = Literal["off", "standard", "pro"]


def set_mode(rt: Runtime, profile_id: int, mode: Mode, requested_by: int) -> None:
    if mode == "off":
        switches.disable_sync(rt, profile_id)
        return
    with rt.db.transaction():
        request_sync(rt, switches.enable_sync(rt, [profile_id], requested_by, pro=mode == "pro"))
        if mode == "standard":
            end_pro_and_lock(rt, profile_id)  # Without the lock, auto-PRO would undo the choice.
