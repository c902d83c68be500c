"""Repairs"""

from chalicelib.commands.definitions import YES, Command

COMMANDS = (
    Command(
        "storage:repair",
        "commands.lost_files:repair",
        "Look for every stored picture, and fetch again those whose file is gone.",
        aws_access=("storage",),
    ),
    Command(
        "clock:accept",
        "commands.clock_repair:accept",
        "Declare the clock right, and take back what is dated after it.",
        (YES,),
    ),
)

# The status counts the tasks whose kind begins with "refetch".
TASKS = {
    "refetch_profile_picture": "profiles.pictures:copy_profile_picture",
    "refetch_video_thumbnails": "platforms.youtube.lost_thumbnails:refetch_video_thumbnails",
}
