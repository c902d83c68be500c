"""The one table of commands, queues and tasks, a section to a file.

The command line, the Lambda functions, the templates, the local scheduler and the command
reference all derive from it.
"""

from chalicelib.commands.definitions import Queue
from chalicelib.commands.table import (
    collecting,
    daily,
    importing,
    instagram,
    operating,
    videos,
    youtube,
)

SECTIONS = (collecting, importing, instagram, youtube, daily, videos, operating)

COMMANDS = {command.name: command for section in SECTIONS for command in section.COMMANDS}

# A task's kind, and its handler.
TASKS: dict[str, str] = {
    kind: handler for section in SECTIONS for kind, handler in section.TASKS.items()
}

QUEUES = {
    queue.name: queue
    for queue in (
        Queue("imports-youtube", seconds=120, tries=3),
        Queue("imports-youtube-priority", seconds=120, tries=3),
        Queue("imports-youtube-video", seconds=120, tries=3),
        Queue("imports-youtube-video-priority", seconds=120, tries=3),
        Queue("youtube-related-channels", seconds=300, tries=2),
        # Seven tries span eleven hours, which outlasts an outage of the picture hosts.
        Queue("thumbnails", seconds=120, tries=7, batch_size=5, aws_access=("storage",)),
        Queue("admin", seconds=900, tries=2, disk_mb=5120, aws_access=("storage", "alert_topic")),
    )
}
