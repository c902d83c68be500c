"""A channel's video tracking as one choice of three."""

from typing import Literal

from chalicelib.core.runtime import Runtime
from chalicelib.platforms.youtube.channels import switches
from chalicelib.platforms.youtube.videos.sync import request_sync

Mode = Literal["off", "standard", "pro"]


def set_mode(rt: Runtime, profile_id: int, mode: Mode, requested_by: int) -> None:
    if mode == "off":
        switches.disable_sync(rt, profile_id)
        return
    with rt.db.transaction():
        request_sync(rt, switches.enable_sync(rt, [profile_id], requested_by, pro=mode == "pro"))
        if mode == "standard":
            # With the lock, or auto-PRO would undo it.
            rt.db.execute(
                "update social_profiles set pro_enabled = false,"
                " pro_auto_activation_blocked_at = %s where id = %s and pro_enabled",
                [rt.now(), profile_id],
            )
