"""AWS clients. botocore is imported on first use: most collector requests never need it."""

import json
import threading
from functools import cache
from typing import Any

_session_lock = threading.Lock()  # Clients are thread-safe; creating them is not.


@cache
def _session() -> Any:
    import botocore.session

    return botocore.session.get_session()


def client(service: str, proxies: dict[str, str] | None = None, **options: Any) -> Any:
    from botocore.config import Config

    # Left alone, botocore makes S3 links for the global address, which newer regions refuse.
    addressing = "auto" if options.get("endpoint_url") else "virtual"
    config = Config(
        connect_timeout=5,
        read_timeout=30,
        retries={"mode": "standard"},
        proxies=proxies,
        max_pool_connections=32,
        # Left alone, botocore signs S3 links with version 2, which new buckets refuse.
        signature_version="s3v4" if service == "s3" else None,
        s3={"addressing_style": addressing},
    )
    with _session_lock:
        return _session().create_client(service, config=config, **options)


def read_secret(secrets_manager: Any, arn: str) -> dict[str, str]:
    secret: dict[str, str] = json.loads(
        secrets_manager.get_secret_value(SecretId=arn)["SecretString"]
    )
    return secret
