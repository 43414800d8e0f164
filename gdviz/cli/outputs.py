"""Writing a command's output files: all of them whole, or none."""

import errno
import os
import secrets
import shutil
import stat
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from gdviz.errors import InputError

STANDARD_STREAM = Path("-")
REASONS = {
    errno.ELOOP: "it is a link that leads back to itself",
    errno.EACCES: "it is protected, or open in another program",
}


def is_standard_output(path: Path) -> bool:
    """Whether this is `-`, or another name for wherever standard output goes."""
    try:
        return path == STANDARD_STREAM or os.path.samestat(path.stat(), os.fstat(sys.stdout.fileno()))
    except (OSError, ValueError, AttributeError):  # no such file, or no real standard output
        return False


def check(source: Path | None, outputs: Iterable[Path]) -> None:
    """Refuse, before any work is done, an output that would fail or would destroy something."""
    taken = [Path("/dev/stdin") if source == STANDARD_STREAM else source] if source else []
    for path in outputs:
        with _explaining(path):
            if not _is_stream(path):
                _check_replaceable(path)
            if any(_same_file(path, other) for other in taken):
                raise InputError(f"That would overwrite {path}. Choose another name for the output.")
        taken.append(path)


def write(contents: dict[Path, bytes]) -> None:
    """No file is replaced until everything else has been written."""
    files = [path for path in contents if not _is_stream(path)]
    drafts = {path: path.resolve().with_name(f".gdviz-{secrets.token_hex(8)}") for path in files}
    try:
        for path, draft in drafts.items():
            with _explaining(path):
                draft.write_bytes(contents[path])
                if path.exists():
                    shutil.copymode(path, draft)
        for path, content in contents.items():
            if path not in drafts:
                with _explaining(path):
                    _append(path, content)
        for path, draft in drafts.items():
            with _explaining(path):
                draft.replace(path.resolve())
    finally:
        for draft in filter(Path.exists, drafts.values()):
            draft.unlink()


def drop_unwritable_output() -> None:
    """Python would try a full standard output again at exit, and print an exception."""
    try:
        print(end="", flush=True)
    except OSError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())


def _is_stream(path: Path) -> bool:
    """A pipe, a device or a descriptor that the shell opened. These are added to, never replaced."""
    if is_standard_output(path):
        return True
    try:
        is_regular = stat.S_ISREG(path.stat().st_mode)
    except (FileNotFoundError, NotADirectoryError):
        return False
    return not is_regular or _is_descriptor(path)


def _is_descriptor(path: Path) -> bool:
    if path.parent.resolve() == Path("/dev/fd").resolve():
        return True
    return path.is_symlink() and _is_descriptor(path.parent / path.readlink())


def _check_replaceable(path: Path) -> None:
    if not path.parent.is_dir():
        raise InputError(f"There is no folder {path.parent}. Make it, or write {path.name} elsewhere.")
    if not path.exists():
        return
    # Renaming a draft over the file would ignore the file's own protection.
    if not path.stat().st_mode & (stat.S_IWUSR | stat.S_IWGRP | stat.S_IWOTH):
        raise InputError(f"{path} is write-protected. Choose another name, or allow writing to it.")
    path.open("ab").close()


def _same_file(first: Path, second: Path) -> bool:
    if first.exists() and second.exists():
        return first.samefile(second) and not first.is_char_device()
    return first.resolve() == second.resolve()


def _append(path: Path, content: bytes) -> None:
    if is_standard_output(path):
        sys.stdout.buffer.write(content)
        sys.stdout.buffer.flush()
    else:
        with path.open("ab") as stream:
            stream.write(content)


@contextmanager
def _explaining(path: Path) -> Iterator[None]:
    try:
        yield
    except BrokenPipeError:
        raise  # the reader has all that it wants, so the command ends quietly
    except OSError as error:
        raise InputError(f"Cannot write {path}: {reason(error)}.") from None


def reason(error: OSError) -> str:
    return REASONS.get(error.errno or 0) or str(error.strerror or error).lower()
