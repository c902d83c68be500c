import os

from chalicelib.local.isolation import forget_own_settings


def isolate_environment():
    """Forget the developer's own settings and AWS account, in this process and its children."""
    forget_own_settings()
    os.environ.update(
        AWS_DEFAULT_REGION="us-east-1",
        THUMBNAIL_HOSTS="127.0.0.1",
        INSTAGRAM_API_URL="http://127.0.0.1:9/v25.0",
        YOUTUBE_API_URL="http://127.0.0.1:9/youtube/v3",
        YOUTUBE_FEED_URL="http://127.0.0.1:9/feeds/videos.xml",
        YOUTUBE_HUB_URL="http://127.0.0.1:9/subscribe",
    )
