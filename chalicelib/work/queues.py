"""The queues that tasks wait in, with their workers' limits."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Queue:
    name: str
    seconds: int
    tries: int
    batch_size: int = 1  # Messages for one Lambda call, which must all fit into `seconds`.
    disk_mb: int = 512  # Of a worker's /tmp on Lambda.
    concurrency: int = 2  # Workers at once; each holds a database connection.
    aws_access: tuple[str, ...] = ()

    @property
    def visibility_seconds(self) -> int:
        return 6 * self.seconds

    @property
    def dead_letter_name(self) -> str:
        return f"{self.name}-dead"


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
