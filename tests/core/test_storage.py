import errno
import os

import boto3
import pytest
from moto import mock_aws

from chalicelib.core.disk import NoRoom
from chalicelib.core.storage import BucketStorage, FolderStorage


@pytest.fixture(params=["folder", "bucket"])
def storage(request, tmp_path):
    if request.param == "folder":
        yield FolderStorage(tmp_path)
        return
    with mock_aws():
        s3 = boto3.client("s3")
        s3.create_bucket(Bucket="files")

        def at_most_a_thousand(params, **_):  # S3 enforces this; moto does not.
            assert len(params["Delete"]["Objects"]) <= 1000

        s3.meta.events.register("provide-client-params.s3.DeleteObjects", at_most_a_thousand)
        yield BucketStorage(s3, "files")


def test_a_file_is_stored_replaced_and_deleted(storage):
    storage.put("a/b.jpg", b"old", "image/jpeg")
    storage.put("a/b.jpg", b"new", "image/jpeg")
    assert storage.get("a/b.jpg") == b"new"
    assert storage.delete([*(f"absent/{n}" for n in range(1000)), "a/b.jpg"]) == []
    assert storage.get("a/b.jpg") is None


def test_a_key_cannot_leave_the_folder(tmp_path):
    with pytest.raises(ValueError, match="leaves"):
        FolderStorage(tmp_path / "files").get("../postgres.log")


def test_a_file_that_is_not_finished_leaves_nothing(storage, tmp_path):
    with pytest.raises(NoRoom), storage.writing("a/b.csv", "text/csv") as file:
        file.write(b"half")
        raise OSError(errno.ENOSPC, "No space left on device")
    assert not storage.has("a/b.csv") and not list(tmp_path.glob("*/*"))
    with storage.writing("a/b.csv", "text/csv") as file:
        file.write(b"whole")
    assert storage.has("a/b.csv") and storage.get("a/b.csv") == b"whole"


def test_only_abandoned_drafts_are_deleted(tmp_path):
    storage = FolderStorage(tmp_path)
    for key in ("exports/tmpold", "exports/kept.csv"):
        storage.put(key, b"", "text/csv")
        os.utime(tmp_path / key, (0, 0))
    with storage.writing("exports/new.csv", "text/csv"):
        storage.delete_abandoned_drafts()
    assert {file.name for file in tmp_path.glob("*/*")} == {"kept.csv", "new.csv"}
