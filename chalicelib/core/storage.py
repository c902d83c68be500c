"""Files by key: a folder on one machine, S3 or a compatible store otherwise."""

import os
import tempfile
import time
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, suppress
from pathlib import Path
from typing import Any, BinaryIO, Protocol

from chalicelib.core import disk

_KEYS_PER_DELETE = 1000
_DRAFT_SECONDS = 1000  # Longer than any task may run.


class Storage(Protocol):
    """Writing raises NoRoom rather than leave less than the reserve free on this machine's disk."""

    def put(self, key: str, content: bytes, content_type: str) -> None: ...

    def writing(self, key: str, content_type: str) -> AbstractContextManager[BinaryIO]:
        """A file to fill, which is stored unless the block fails."""

    def require_room(self) -> None:
        """Raise NoRoom if `put` would, before the content is fetched in vain."""

    def has(self, key: str) -> bool: ...

    def get(self, key: str) -> bytes | None: ...

    def locate(self, key: str, disposition: str) -> Path | str:
        """Where to download a file from: its path, or a link that works for five minutes."""

    def delete(self, keys: Sequence[str]) -> list[str]:
        """Return the keys that could not be deleted. An absent key counts as deleted."""


class FolderStorage:
    def __init__(self, root: Path, reserve: int = 0) -> None:
        self._root = root.resolve()
        self._reserve = reserve

    def put(self, key: str, content: bytes, content_type: str) -> None:
        with self.writing(key, content_type) as file:
            file.write(content)

    @contextmanager
    def writing(self, key: str, content_type: str) -> Iterator[BinaryIO]:
        path, drafts = self._path(key), self._root / "drafts"
        self.require_room()
        drafts.mkdir(parents=True, exist_ok=True)
        # Written aside and renamed, so a crash never leaves half a file under the key.
        descriptor, draft = tempfile.mkstemp(dir=drafts)
        try:
            with os.fdopen(descriptor), disk.sparing(descriptor, drafts, self._reserve) as file:
                yield file
                file.flush()
                os.fsync(descriptor)
            path.parent.mkdir(parents=True, exist_ok=True)
            Path(draft).replace(path)
        finally:
            Path(draft).unlink(missing_ok=True)

    def delete_abandoned_drafts(self) -> None:
        """A killed process leaves its draft. Earlier releases kept theirs in `exports/`."""
        for draft in self._root.glob("*/tmp*"):
            with suppress(FileNotFoundError):
                if draft.stat().st_mtime < time.time() - _DRAFT_SECONDS:
                    draft.unlink()

    def require_room(self) -> None:
        disk.require_room(self._root, self._reserve)

    def has(self, key: str) -> bool:
        return (self._root / key).is_file()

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
    def __init__(self, s3: Any, bucket: str, reserve: int = 0) -> None:
        self._s3 = s3
        self._bucket = bucket
        self._reserve = reserve

    def put(self, key: str, content: bytes | BinaryIO, content_type: str) -> None:
        self._s3.put_object(Bucket=self._bucket, Key=key, Body=content, ContentType=content_type)

    @contextmanager
    def writing(self, key: str, content_type: str) -> Iterator[BinaryIO]:
        folder = Path(tempfile.gettempdir())
        with (
            tempfile.TemporaryFile() as draft,
            disk.sparing(draft.fileno(), folder, self._reserve) as file,
        ):
            yield file
            file.seek(0)
            self.put(key, file, content_type)

    def require_room(self) -> None:
        """A bucket always has room."""

    def has(self, key: str) -> bool:
        try:
            self._s3.head_object(Bucket=self._bucket, Key=key)
        except self._s3.exceptions.ClientError as error:
            if error.response["Error"]["Code"] != "404":
                raise
            return False
        return True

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
