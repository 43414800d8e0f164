"""Python's files as the zip archives that the browser loads."""

import io
import zipfile
from pathlib import Path, PurePosixPath

Files = dict[str, bytes]  # contents by path

# Nothing in a browser uses these, and each file costs time to download and to unpack.
UNUSED_FOLDERS = {"tests", "benchmarks", "f2py", "include", "_examples", "_pyinstaller"}
UNUSED_SUFFIXES = {".pyi", ".pxd", ".a", ".pc", ".ini"}


def unpack(archive: Path, folder: Path) -> None:
    """Unpack the parts of a wheel that the browser can use. Its licences stay with it."""
    with zipfile.ZipFile(archive) as wheel:
        wheel.extractall(folder, [name for name in wheel.namelist() if _is_used(PurePosixPath(name))])


def _is_used(path: PurePosixPath) -> bool:
    return path.suffix not in UNUSED_SUFFIXES and UNUSED_FOLDERS.isdisjoint(path.parts)


def files_in(folder: Path) -> Files:
    paths = sorted(path for path in folder.rglob("*") if path.is_file())
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in paths}


def with_bytecode(folder: Path) -> Files:
    """A folder's files, with bytecode in the place of each module that has been compiled."""
    files = files_in(folder)
    for path in [path for path in map(PurePosixPath, files) if path.parent.name == "__pycache__"]:
        module = path.parent.parent / path.name.partition(".")[0]
        content = files.pop(str(path))
        del files[f"{module}.py"]
        # The source's date is dropped, so that another build gives the same bytes and browsers keep them.
        files[f"{module}.pyc"] = content[:8] + bytes(8) + content[16:]
    return files


def zipped(files: Files) -> bytes:
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for path, content in sorted(files.items()):
            archive.writestr(zipfile.ZipInfo(path), content, zipfile.ZIP_DEFLATED)
    return buffer.getvalue()
