import os

from chalicelib.core.settings import Settings
from chalicelib.core.settings.secrets import Secrets


def isolate_environment():
    """Forget the developer's own settings and AWS account, in this process and its children."""
    settings = {name.upper() for name in (*Settings.model_fields, *Secrets.model_fields)}
    for name in list(os.environ):
        if name.upper() in settings or name.startswith(("AWS_", "PG")):
            del os.environ[name]
    os.environ.update(
        AWS_ACCESS_KEY_ID="testing",
        AWS_SECRET_ACCESS_KEY="testing",
        AWS_DEFAULT_REGION="us-east-1",
        AWS_EC2_METADATA_DISABLED="true",
        AWS_CONFIG_FILE=os.devnull,
        AWS_SHARED_CREDENTIALS_FILE=os.devnull,
        THUMBNAIL_HOSTS="127.0.0.1",
        YOUTUBE_API_URL="http://127.0.0.1:9/youtube/v3",
        YOUTUBE_FEED_URL="http://127.0.0.1:9/feeds/videos.xml",
        YOUTUBE_HUB_URL="http://127.0.0.1:9/subscribe",
    )
