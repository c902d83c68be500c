"""Content"""

from datetime import date

from chalicelib.commands.definitions import FORMAT, Command, Option

_KINDS = ("video", "short", "image", "carousel", "reel")
_ORDERS = ("views", "views_gained", "engagement", "score", "outlier", "newest")

COMMANDS = (
    Command(
        "content:list",
        "commands.content:list_content",
        "List videos and Instagram posts, the best first.",
        (
            Option("--workspace", "Only this workspace."),
            Option("--profile-id", "Only this profile.", int),
            Option("--since", "Published on this day (UTC) or later.", date),
            Option("--until", "Published on this day or earlier.", date),
            Option("--platform", "Only this platform.", ("instagram", "youtube")),
            Option("--kind", "Only this format.", _KINDS),
            Option("--order", "What to rank by.", _ORDERS, "views"),
            Option("--limit", "Rows to print. Unset: 50 in a table, and all in a file.", int),
            FORMAT,
        ),
        exclusive=False,
        requestable=False,
    ),
    Command(
        "content:refresh",
        "analytics.content.refresh:refresh_content",
        "Work out the figures that videos and posts are ranked by, where something has changed.",
        (Option("--force", "For every profile.", bool),),
        schedule="*/5 * * * *",
        heartbeat="content_refresh",
    ),
)

TASKS: dict[str, str] = {}
