"""Reports and events"""

from datetime import date

from chalicelib.commands.definitions import FORMAT, WHOSE, Command, Option

_TO = Option("--to", "The last day; by default today.", date)

COMMANDS = (
    Command(
        "reports:show",
        "commands.reports:show_report",
        "Show each profile's start, end and change in a period.",
        (
            *WHOSE,
            Option("--from", "The first day (UTC); by default 30 days before the last.", date),
            _TO,
            Option(
                "--order", "By handle, or the largest gain first.", ("handle", "change"), "handle"
            ),
            FORMAT,
        ),
        exclusive=False,
        requestable=False,
    ),
    Command(
        "events:list",
        "commands.reports:list_events",
        "List what has happened to creators, the newest first.",
        (
            Option("--workspace", "Only this workspace."),
            Option("--profile-id", "Only this profile.", int),
            Option("--kind", "Only this kind, such as `surge` or `renamed`."),
            Option("--from", "The first day (UTC); by default the earliest.", date),
            _TO,
            Option("--limit", "At most this many.", int),
            FORMAT,
        ),
        exclusive=False,
        requestable=False,
    ),
    Command(
        "events:detect",
        "commands.reports:detect_events",
        "Find new events, and queue the webhook messages that are due.",
        schedule="*/5 * * * *",
        heartbeat="event_detection",
    ),
)

TASKS = {"send_events": "analytics.events.webhooks:send_events"}
