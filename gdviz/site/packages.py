"""The pinned packages that the site is built from. pip and npm fetch them once, into a cache."""

import hashlib
import os
import shutil
import subprocess
import sys
import tempfile
import tomllib
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from importlib.util import find_spec
from pathlib import Path

from gdviz.errors import InputError
from gdviz.text import listing

PINS = tomllib.loads(Path(__file__).with_name("packages.toml").read_text(encoding="utf-8"))
QUOTED_LINES = 6  # of a program's output, when it fails


@dataclass(frozen=True)
class Package:
    client: str  # "pip" or "npm"
    file: str
    sha256: str

    @property
    def name_and_version(self) -> tuple[str, str]:
        if self.client == "npm":
            name, version = self.file.removesuffix(".tgz").rsplit("-", 1)
        else:
            name, version, *_ = self.file.split("-")
        return name, version

    def is_in(self, folder: Path) -> bool:
        path = folder / self.file
        return path.is_file() and hashlib.sha256(path.read_bytes()).hexdigest() == self.sha256


PACKAGES = [
    Package(client, file, sha256) for client in ("npm", "pip") for file, sha256 in PINS[client].items()
]


def cache_folder() -> Path:
    return Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "gdviz"


def fetch(packages: Sequence[Package], cache: Path, say: Callable[[str], object]) -> dict[str, Path]:
    """Each package's file, by the package's name. A cached file is used only if its hash is right."""
    cache.mkdir(parents=True, exist_ok=True)
    for client, download in (("npm", _npm_pack), ("pip", _pip_download)):
        wanted = [package for package in packages if package.client == client and not package.is_in(cache)]
        if not wanted:
            continue
        say(f"Fetching {_named(wanted)} with {client}…")
        with tempfile.TemporaryDirectory(dir=cache) as scratch:
            try:
                download(wanted, Path(scratch))
            except InputError as error:
                files = "".join(f"\n  {package.file}" for package in wanted)
                raise InputError(f"{error}\nThese files are missing from {cache}:{files}") from None
            if wrong := [package for package in wanted if not package.is_in(Path(scratch))]:
                raise InputError(f"What {client} fetched for {_named(wrong)} does not have the pinned hash.")
            for package in wanted:
                Path(scratch, package.file).replace(cache / package.file)
    return {package.name_and_version[0]: cache / package.file for package in packages}


def node_program(name: str) -> str:
    """The path of `node` or `npm`."""
    if path := shutil.which(name):
        return path
    raise InputError(f"Building the site needs Node.js 20 or later, with npm, but {name} is not on the PATH.")


def run(command: Sequence[str], folder: Path, failure: str) -> None:
    """Run a program in a folder. If it fails, the error quotes its last lines."""
    ended = subprocess.run(command, cwd=folder, capture_output=True, text=True, errors="replace")
    if ended.returncode:
        lines = [line[:300] for line in (ended.stderr or ended.stdout).splitlines() if line.strip()]
        raise InputError("\n  ".join([f"{failure} It said:", *lines[-QUOTED_LINES:]]))


def _named(packages: Sequence[Package]) -> str:
    return listing(" ".join(package.name_and_version) for package in packages)


def _npm_pack(packages: Sequence[Package], folder: Path) -> None:
    names = ["@".join(package.name_and_version) for package in packages]
    command = [node_program("npm"), "pack", "--ignore-scripts", "--loglevel=error", *names]
    run(command, folder, "npm could not fetch its packages.")


def _pip_download(packages: Sequence[Package], folder: Path) -> None:
    if not find_spec("pip"):
        raise InputError("Building the site needs pip. Add it with: python -m ensurepip")
    lines = [f"{'=='.join(each.name_and_version)} --hash=sha256:{each.sha256}\n" for each in packages]
    (folder / "pins.txt").write_text("".join(lines), encoding="utf-8")
    command = [sys.executable, "-m", "pip", "download", "--quiet", "--no-deps", "--only-binary=:all:"]
    target = [f"--platform={PINS['platform']}", f"--python-version={PINS['python']}"]
    run([*command, *target, "--requirement=pins.txt"], folder, "pip could not fetch its packages.")
