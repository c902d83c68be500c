"""Keeps the demo and the tests away from the user's own database, AWS account and keys."""

import os

from chalicelib.core.settings import Settings
from chalicelib.core.settings.secrets import Secrets


def forget_own_settings() -> None:
    """Drop the user's settings from the environment, and put dummy AWS credentials there."""
    settings = {*Settings.model_fields, *Secrets.model_fields}
    for name in list(os.environ):
        if name.lower() in settings or name.startswith(("AWS_", "PG")):
            del os.environ[name]
    os.environ.update(
        AWS_ACCESS_KEY_ID="testing",
        AWS_SECRET_ACCESS_KEY="testing",
        AWS_CONFIG_FILE=os.devnull,
        AWS_SHARED_CREDENTIALS_FILE=os.devnull,
        AWS_EC2_METADATA_DISABLED="true",
    )
