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
        "commands.tokens:collector_token",
        "Print a new token for a collector. Tokens of one name share a client.",
        (Option("NAME", "The collector's name."), *_TOKEN_LIMITS),
        exclusive=False,
        requestable=False,
    ),
    Command(
        "admin:token",
        "commands.tokens:admin_token",
        "Print a new admin token.",
        (Option("NAME", "The user that the token belongs to."), *_TOKEN_LIMITS),
        exclusive=False,
        requestable=False,
    ),
    Command(
        "read:token",
        "commands.tokens:read_token",
        "Print a new token that reads profiles, videos and leaderboards, and changes nothing.",
        (
            Option("NAME", "The user that the token belongs to."),
            Option("--workspace", "The only workspace that it sees; all of them by default."),
            *_TOKEN_LIMITS,
        ),
        exclusive=False,
        requestable=False,
    ),
    Command(
        "tokens:list",
        "commands.tokens:list_tokens",
        "List tokens with their state and their requests in the last 24 hours.",
        (FORMAT,),
        exclusive=False,
    ),
    Command(
        "tokens:revoke",
        "commands.tokens:revoke_token",
        "Stop a token from working, from its next request on.",
        (Option("ID", "The number before the token's `|`.", int),),
        exclusive=False,
    ),
    Command(
        "collectors:list",
        "commands.tokens:list_collectors",
        "List collectors with their health, last contact, successes and errors.",
        (Option("--hours", "How far back to count.", int, 24), FORMAT),
        exclusive=False,
    ),
    Command(
        "collectors:pause",
        "commands.tokens:pause_collector",
        "Give a collector no more jobs, and queue those that it holds again.",
        (Option("NAME", "The collector's name."),),
        exclusive=False,
    ),
    Command(
        "collectors:reinstate",
        "commands.tokens:reinstate_collector",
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
        "commands.upkeep:prune_admin",
        "Delete expired sessions and CSV files, old command output and old audit entries.",
        schedule="45 * * * *",
        heartbeat="admin_prune",
        aws_access=("storage",),
    ),
    Command(
        "social:queue-daily-instagram",
        "commands.planners:daily_instagram",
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
    "write_export": "web.csv_files:write_export",
}
