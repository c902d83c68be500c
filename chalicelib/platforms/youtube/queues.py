CHANNEL_QUEUE = "imports-youtube"  # The rotation, imports and bonus work.
PRIORITY_CHANNEL_QUEUE = "imports-youtube-priority"  # Leaders, PRO channels and rescrapes.
VIDEO_QUEUE = "imports-youtube-video"  # Scheduled syncs.
PRIORITY_VIDEO_QUEUE = "imports-youtube-video-priority"  # First and manual syncs, and new videos.
