"""What a wrong clock leaves in this package's tables."""

from chalicelib.core.runtime import Runtime
from chalicelib.work.clock_jumps import Jump


def take_back(rt: Runtime, jump: Jump) -> None:
    jump.move_back(rt, "instagram_api_calls", "made_at")
    jump.move_back(rt, "instagram_api_state", "stopped_at", "resume_at", "refused_at")
    jump.move_back(rt, "instagram_api_unseen", "asked_at")
    jump.move_back(rt, "instagram_posts", "read_at", "views_read_at")
