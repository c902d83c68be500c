"""What every feature is handed: settings, the clock, the database and outside services."""

import time
from datetime import date, datetime
from functools import cache, cached_property
from typing import Any

from chalicelib.core import aws
from chalicelib.core.clock import Clock, system_clock
from chalicelib.core.database import Connection, Database
from chalicelib.core.disk import MEGABYTE
from chalicelib.core.errors import UsageError
from chalicelib.core.settings import Settings, from_environment
from chalicelib.core.settings.secrets import Secrets
from chalicelib.core.storage import BucketStorage, FolderStorage, Storage

_SECRETS_CACHE_SECONDS = 300


class Runtime:
    def __init__(
        self, settings: Settings, clock: Clock = system_clock, for_requests: bool = False
    ) -> None:
        """`for_requests` limits how long its statements run and wait for locks."""
        if settings.database_url is None:
            raise UsageError("DATABASE_URL is not set.")
        self.settings = settings
        self.clock = clock
        self.database = Database(settings.database_url, self._database_credentials, for_requests)
        self.clients: dict[str, Any] = {}
        self._stored_secrets: tuple[float, dict[str, str]] = (0.0, {})

    @property
    def db(self) -> Connection:
        return self.database.connection

    def now(self) -> datetime:
        return self.clock()

    def today(self) -> date:
        return self.clock().date()

    def aws(self, service: str) -> Any:
        if service not in self.clients:
            self.clients[service] = aws.client(service)
        return self.clients[service]

    @property
    def secrets(self) -> Secrets:
        """From Secrets Manager on AWS, from the environment elsewhere."""
        arn = self.settings.settings_secret_arn
        if arn and self._stored_secrets[0] <= time.monotonic():
            stored = aws.read_secret(self.aws("secretsmanager"), arn)
            values = {name.lower(): value for name, value in stored.items() if value}
            self._stored_secrets = (time.monotonic() + _SECRETS_CACHE_SECONDS, values)
        return from_environment(Secrets, **self._stored_secrets[1])

    @cached_property
    def storage(self) -> Storage:
        settings = self.settings
        # No database shares a Lambda's disk.
        reserve = 0 if settings.postbox_stage else settings.disk_reserve_mb * MEGABYTE
        if settings.storage_bucket is None:
            return FolderStorage(settings.postbox_home.expanduser() / "files", reserve)
        if settings.storage_endpoint_url is None:
            return BucketStorage(self.aws("s3"), settings.storage_bucket, reserve)
        secrets = self.secrets
        s3 = aws.client(
            "s3",
            endpoint_url=settings.storage_endpoint_url,
            region_name=settings.storage_region,
            aws_access_key_id=secrets.storage_access_key_id,
            aws_secret_access_key=secrets.storage_secret_access_key,
        )
        return BucketStorage(s3, settings.storage_bucket, reserve)

    def _database_credentials(self) -> dict[str, str]:
        arn = self.settings.database_secret_arn
        if arn is None:
            return {}
        secret = aws.read_secret(self.aws("secretsmanager"), arn)
        return {"user": secret["username"], "password": secret["password"]}


@cache
def lambda_runtime(for_requests: bool = False) -> Runtime:
    """The runtime of this Lambda instance, made on first use so that packaging needs none."""
    return Runtime(from_environment(Settings), for_requests=for_requests)
