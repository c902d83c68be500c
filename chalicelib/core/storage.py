"""Files by key: a folder on one machine, S3 or a compatible store otherwise."""

import io
import os
import shutil
import tempfile
from collections.abc import Sequence
from pathlib import Path
from typing import Any, BinaryIO, Protocol

_KEYS_PER_DELETE = 1000


class Storage(Protocol):
    def put(self, key: str, content: bytes | BinaryIO, content_type: str) -> None: ...

    def get(self, key: str) -> bytes | None: ...

    def locate(self, key: str, disposition: str) -> Path | str:
        """Where to download a file from: its path, or a link that works for five minutes."""

    def delete(self, keys: Sequence[str]) -> list[str]:
        """Return the keys that could not be deleted. An absent key counts as deleted."""


class FolderStorage:
    def __init__(self, root: Path) -> None:
        self._root = root.resolve()

    def put(self, key: str, content: bytes | BinaryIO, content_type: str) -> None:
        path = self._path(key)
        path.parent.mkdir(parents=True, exist_ok=True)
        # Written aside and renamed, so a crash never leaves half a file under the key.
        with tempfile.NamedTemporaryFile(dir=path.parent, delete=False) as draft:
            shutil.copyfileobj(
                io.BytesIO(content) if isinstance(content, bytes) else content, draft
            )
            draft.flush()
            os.fsync(draft.fileno())
        Path(draft.name).replace(path)

    def get(self, key: str) -> bytes | None:
        path = self._path(key)
        return path.read_bytes() if path.is_file() else None

    def locate(self, key: str, disposition: str) -> Path:
        return self._path(key)

    def delete(self, keys: Sequence[str]) -> list[str]:
        failed = []
        for key in keys:
            try:
                self._path(key).unlink(missing_ok=True)
            except OSError:
                failed.append(key)
        return failed

    def _path(self, key: str) -> Path:
        path = (self._root / key).resolve()
        if not path.is_relative_to(self._root):
            raise ValueError(f"The key {key!r} leaves the storage folder.")
        return path


class BucketStorage:
    def __init__(self, s3: Any, bucket: str) -> None:
        self._s3 = s3
        self._bucket = bucket

    def put(self, key: str, content: bytes | BinaryIO, content_type: str) -> None:
        self._s3.put_object(Bucket=self._bucket, Key=key, Body=content, ContentType=content_type)

    def get(self, key: str) -> bytes | None:
        try:
            content: bytes = self._s3.get_object(Bucket=self._bucket, Key=key)["Body"].read()
        except self._s3.exceptions.NoSuchKey:
            return None
        return content

    def locate(self, key: str, disposition: str) -> str:
        wanted = {"Bucket": self._bucket, "Key": key, "ResponseContentDisposition": disposition}
        return str(self._s3.generate_presigned_url("get_object", wanted, ExpiresIn=300))

    def delete(self, keys: Sequence[str]) -> list[str]:
        failed: list[str] = []
        for start in range(0, len(keys), _KEYS_PER_DELETE):
            objects = [{"Key": key} for key in keys[start : start + _KEYS_PER_DELETE]]
            reply = self._s3.delete_objects(
                Bucket=self._bucket, Delete={"Objects": objects, "Quiet": True}
            )
            failed += [error["Key"] for error in reply.get("Errors", [])]
        return failed
