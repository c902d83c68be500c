"""Tokens, collectors and jobs"""

from datetime import date

from chalicelib.commands.definitions import DRY_RUN, FORMAT, Command, Option

_TOKEN_LIMITS = (
    Option("--expires", "The last day on which the token works (UTC).", date),
    Option("--allow-ip", "An address or CIDR range that may use the token.", multiple=True),
)

COMMANDS = (
    Command(
        "collector:token",
        "access.token_commands:collector_token",
        "Print a new token for a collector. Tokens of one name share a client.",
        (Option("NAME", "The collector's name."), *_TOKEN_LIMITS),
        exclusive=False,
    ),
    Command(
        "admin:token",
        "access.token_commands:admin_token",
        "Print a new admin token.",
        (Option("NAME", "The user that the token belongs to."), *_TOKEN_LIMITS),
        exclusive=False,
    ),
    Command(
        "read:token",
        "profiles.read_tokens:read_token",
        "Print a new token that reads profiles, videos and leaderboards, and changes nothing.",
        (
            Option("NAME", "The user that the token belongs to."),
            Option("--workspace", "The only workspace that it sees; all of them by default."),
            *_TOKEN_LIMITS,
        ),
        exclusive=False,
    ),
    Command(
        "tokens:list",
        "access.token_commands:list_tokens",
        "List tokens with their state and their requests in the last 24 hours.",
        (FORMAT,),
        exclusive=False,
    ),
    Command(
        "tokens:revoke",
        "access.token_commands:revoke_token",
        "Stop a token from working, from its next request on.",
        (Option("ID", "The number before the token's `|`.", int),),
        exclusive=False,
    ),
    Command(
        "collectors:list",
        "collectors.outcomes:list_collectors",
        "List collectors with their health, last contact, successes and errors.",
        (Option("--hours", "How far back to count.", int, 24), FORMAT),
        exclusive=False,
    ),
    Command(
        "collectors:pause",
        "collectors.suspension:pause_command",
        "Give a collector no more jobs, and queue those that it holds again.",
        (Option("NAME", "The collector's name."),),
        exclusive=False,
    ),
    Command(
        "collectors:reinstate",
        "collectors.suspension:reinstate_command",
        "End a collector's pause or suspension.",
        (Option("NAME", "The collector's name."),),
        exclusive=False,
    ),
    Command(
        "collector:evaluate-token-health",
        "collectors.health:evaluate",
        "Judge each collector's error rate: warn, suspend, reinstate, or find a platform problem.",
        schedule="*/5 * * * *",
        heartbeat="collector_token_health",
        seconds=240,
    ),
    Command(
        "admin:prune",
        "web.upkeep:prune",
        "Delete expired sessions and CSV files, old command output and old audit entries.",
        schedule="45 * * * *",
        heartbeat="admin_prune",
        aws_access=("storage",),
    ),
    Command(
        "social:queue-daily-instagram",
        "planning.instagram:queue_daily",
        "Queue priority profiles, today's rotation bucket, overdue profiles and rate-limited work.",
        (DRY_RUN,),
        schedule="5 * * * *",
        heartbeat="instagram_daily_queue",
    ),
)

TASKS = {
    "copy_profile_picture": "profiles.pictures:copy_profile_picture",
    "change_selected_jobs": "actions.retries:change_selected",
    "run_requested_command": "commands.requested:run_requested_command",
    "write_export": "web.operations.exports:write_export",
}
