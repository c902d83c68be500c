"""A stage's settings. Ordinary ones are kept in its bucket and become environment variables;
secret ones go from the operator straight to Secrets Manager."""

import json
from collections.abc import Mapping

from chalicelib.aws.stage import Stage
from chalicelib.core.aws import read_secret
from chalicelib.core.errors import UsageError
from chalicelib.core.settings import Settings, from_environment
from chalicelib.core.settings.secrets import Secrets
from chalicelib.core.storage import BucketStorage

_KEY = "settings.json"
_LONGEST_BYTES = 3000  # Lambda allows 4 KB, of which deploy's own variables take up to one.
_FIXED = (
    "ALERT_TOPIC_ARN",
    "DATABASE_SECRET_ARN",
    "DATABASE_URL",
    "POSTBOX_HOME",
    "POSTBOX_STAGE",
    "QUEUE_URL_PREFIX",
    "SETTINGS_SECRET_ARN",
)


def check(changes: Mapping[str, str]) -> None:
    """An empty value, which removes a setting, is always in order."""
    values = {name: value for name, value in changes.items() if value}
    for name in values:
        if name.lower() in Secrets.model_fields:
            raise UsageError(
                f"{name} is a secret. Store it with: postbox aws:secret {name} --stage S"
            )
        if name in _FIXED:
            raise UsageError(f"{name} is set by the deployment itself.")
        if name.lower() not in Settings.model_fields:
            raise UsageError(f"There is no setting {name}. See docs/settings.md.")
    if len(json.dumps(values)) > _LONGEST_BYTES:
        raise UsageError(f"Lambda has room for {_LONGEST_BYTES} bytes of settings.")
    from_environment(Settings, **{name.lower(): value for name, value in values.items()})


def update(stage: Stage, changes: Mapping[str, str]) -> dict[str, str]:
    """Store the changes and return all of the stage's ordinary settings."""
    storage = BucketStorage(stage.client("s3"), stage.bucket)
    stored = json.loads(storage.get(_KEY) or "{}")
    settings = {name: value for name, value in sorted((stored | dict(changes)).items()) if value}
    check(settings)
    storage.put(_KEY, json.dumps(settings).encode(), "application/json")
    return settings


def check_secret_name(name: str) -> None:
    if name.lower() not in Secrets.model_fields:
        # Not quoted: NAME=VALUE would put the value on the screen.
        names = ", ".join(field.upper() for field in Secrets.model_fields)
        raise UsageError(f"NAME must be one of {names}. The value is read from standard input.")


def update_secrets(stage: Stage, changes: Mapping[str, str]) -> None:
    """Also gives a new stage's secret its first, empty value."""
    from_environment(Secrets, **{name.lower(): value for name, value in changes.items() if value})
    client, arn = stage.client("secretsmanager"), stage.outputs["SettingsSecretArn"]
    try:
        stored = read_secret(client, arn)
    except client.exceptions.ResourceNotFoundException:
        stored = None
    secrets = {name: value for name, value in ((stored or {}) | dict(changes)).items() if value}
    if secrets != stored:
        client.put_secret_value(SecretId=arn, SecretString=json.dumps(secrets))
