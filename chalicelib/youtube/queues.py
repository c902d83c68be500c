VIDEO_QUEUE = "imports-youtube-video"  # Scheduled syncs.
PRIORITY_VIDEO_QUEUE = "imports-youtube-video-priority"  # First and manual syncs, and new videos.
