"""The browser extension's files, as a folder or as a zip."""

import io
import shutil
import zipfile
from pathlib import Path

from chalicelib.core.errors import PostboxError

_FOLDER = Path(__file__).with_name("extension")
_MANIFEST = "manifest.json"


def write_folder(target: Path) -> None:
    """An earlier copy is overwritten, which is how the extension is updated."""
    if target.exists() and any(target.iterdir()) and not _holds_the_extension(target):
        raise PostboxError(f"{target} holds other files. Choose a new or empty folder.")
    shutil.copytree(_FOLDER, target, dirs_exist_ok=True, copy_function=shutil.copyfile)


def _holds_the_extension(folder: Path) -> bool:
    manifest = folder / _MANIFEST
    return manifest.is_file() and b"Postbox" in manifest.read_bytes()


def zipped() -> bytes:
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED, strict_timestamps=False) as archive:
        for path in sorted(_FOLDER.rglob("*")):
            archive.write(path, path.relative_to(_FOLDER))
    return content.getvalue()
