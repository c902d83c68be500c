"""Builds a release: the zip that all functions run, and the three templates."""

import json
import os
import shutil
import subprocess
import sys
import tempfile
import zipfile
from pathlib import Path

from chalicelib.aws import roles, templates
from chalicelib.aws.project import LIBRARY, PROJECT, Template
from chalicelib.core.console import Console
from chalicelib.core.errors import PostboxError

ZIP = "deployment.zip"

_OLDEST_PYTHON = (3, 12)
_LAMBDA_GLIBC_MINOR = 34  # Amazon Linux 2023, which runs Python 3.12 and newer.
_PROCESSORS = {"x86_64": "x86_64", "arm64": "aarch64"}


def require_new_python() -> None:
    if sys.version_info < _OLDEST_PYTHON:
        raise PostboxError(
            "Packaging needs Python 3.12 or newer, because Lambda gets the version that packages,"
            f" and this is {sys.version.split()[0]}. Install Postbox on a newer Python."
            " In a checkout, `make aws` does that and gives you .venv-aws/bin/postbox."
        )


def build(out: Path, architecture: str, wheels: Path, console: Console) -> None:
    """Write the release to `out`. Libraries are downloaded to `wheels` unless they are there."""
    require_new_python()
    out.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory() as scratch:
        code = Path(scratch, "code")
        console.note("Packaging the application ...")
        stacks = package_application(Path(scratch), code, architecture)
        console.note("Adding its libraries ...")
        _add_libraries(code, architecture, wheels)
        # Lambda cannot write bytecode, so without this each cold start would compile everything.
        compiling = ("-qf", "-j0", "--invalidation-mode=unchecked-hash", "-d", "/var/task")
        _python("-m", "compileall", *compiling, code)
        _zip(code, Path(scratch, ZIP))
        shutil.move(Path(scratch, ZIP), out / ZIP)
    for name, template in stacks.items():
        (out / f"{name}.json").write_text(json.dumps(template, indent=1) + "\n", "utf-8")


def package_application(scratch: Path, code: Path, architecture: str) -> dict[str, Template]:
    """Put our own code into `code`, and return the templates by stack."""
    # A fresh copy without requirements.txt: Chalice would silently drop a library that has no
    # wheel for Lambda, reuse a stale zip, and ship stray files such as .env.
    project = scratch / "project"
    strays = shutil.ignore_patterns(".*", "*.env", "*~", "__pycache__")
    shutil.copytree(LIBRARY, project / LIBRARY.name, ignore=strays)
    (project / ".chalice").mkdir()
    for name in ("app.py", ".chalice/config.json"):
        shutil.copyfile(PROJECT / name, project / name)

    runtime = f"python{sys.version_info.major}.{sys.version_info.minor}"
    additions = scratch / "additions.json"
    additions.write_text(json.dumps(templates.application_additions(runtime, architecture)))
    packaged = scratch / "packaged"
    chalice = ["-c", "import sys, chalice.cli; sys.exit(chalice.cli.main())"]
    package = ["--project-dir", str(project), "package", "--merge-template", str(additions)]
    # Chalice wants a region, though nothing in the template depends on it.
    _python(*chalice, *package, packaged, AWS_DEFAULT_REGION="us-east-1")
    shutil.unpack_archive(packaged / ZIP, code)
    return {
        "foundation": templates.foundation(),
        "migration": templates.migration(runtime, architecture),
        "application": templates.application(json.loads((packaged / "sam.json").read_bytes())),
    }


def _add_libraries(code: Path, architecture: str, wheels: Path) -> None:
    tags = ["2014", *(f"_2_{minor}" for minor in range(17, _LAMBDA_GLIBC_MINOR + 1))]
    wanted = (
        *(f"--platform=manylinux{tag}_{_PROCESSORS[architecture]}" for tag in reversed(tags)),
        "--only-binary=:all:",
        f"--requirement={PROJECT / 'requirements.txt'}",
        f"--find-links={wheels}",
    )
    install = ("-m", "pip", "install", *wanted, "--no-index", "--no-compile", f"--target={code}")
    try:
        _python(*install)
    except PostboxError:
        _python("-m", "pip", "download", *wanted, f"--dest={wheels}")
        _python(*install)
    # Scripts, and the lists that hold their digests, name this machine's Python.
    shutil.rmtree(code / "bin", ignore_errors=True)
    for record in code.glob("*.dist-info/RECORD"):
        record.unlink()
    for model in (code / "botocore" / "data").iterdir():
        if model.is_dir() and model.name not in roles.SERVICES:
            shutil.rmtree(model)


def _zip(folder: Path, target: Path) -> None:
    """Without times or owners, so that the same code gives the same release."""
    with zipfile.ZipFile(target, "w") as archive:
        for path in sorted(path for path in folder.rglob("*") if path.is_file()):
            entry = zipfile.ZipInfo(path.relative_to(folder).as_posix())
            entry.external_attr = 0o100644 << 16
            archive.writestr(entry, path.read_bytes(), zipfile.ZIP_DEFLATED)


def _python(*arguments: str | Path, **variables: str) -> None:
    done = subprocess.run(
        [sys.executable, "-B", "-P", *arguments],
        env=os.environ | variables,
        capture_output=True,
        text=True,
    )
    if done.returncode:
        last_lines = (done.stdout + done.stderr).strip().splitlines()[-3:]
        raise PostboxError(f"Packaging failed: {' '.join(last_lines)}")
