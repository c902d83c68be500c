import shutil

import pytest

from chalicelib.core import schema


@pytest.fixture
def release(tmp_path, monkeypatch):
    """A copy of the .sql files, which `migrate` now reads. Write into it to make a next release."""
    copy = tmp_path / "release"
    for path in schema._PACKAGE.rglob("*.sql"):
        target = copy / path.relative_to(schema._PACKAGE)
        target.parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(path, target)
    monkeypatch.setattr(schema, "_PACKAGE", copy)
    return copy
