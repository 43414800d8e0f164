"""Writes the site: index.html, a service worker, and two folders that are named after their content."""

import hashlib
import html
import json
import posixpath
import re
import shutil
import tarfile
import tempfile
import zipfile
from collections.abc import Callable, Sequence
from pathlib import Path
from string import Template
from urllib.parse import urlencode

from gdviz import lessons
from gdviz.errors import InputError
from gdviz.lessons.lesson import from_file
from gdviz.site import archives, packages
from gdviz.site.archives import Files
from gdviz.views import STYLES, WEB, plotly_script

HERE = Path(__file__).parent
GDVIZ = HERE.parent
SIGNATURE = b"Written by gdviz site"  # in each file that a later build may replace
PAGES = ("index.html", "service-worker.js")
HASHED_FOLDER = re.compile(r"(gdviz|runtime)-[0-9a-f]{12}")
ON_DEMAND = ("sympy", "mpmath")
PYODIDE = ("pyodide.mjs", "pyodide.asm.mjs", "pyodide.asm.wasm", "pyodide-lock.json", "python_stdlib.zip")
FONT = {"font.woff2": "WOFF2/VF/SourceSans3VF-Upright.ttf.woff2", "font-licence.md": "LICENSE.md"}


def build(
    folder: Path, lesson_files: Sequence[tuple[str, bytes]] = (), say: Callable[[str], object] = print
) -> None:
    """Write the dashboard as static files. An earlier site in the folder is replaced, and other files stay.

    Parameters:
        folder: where to write. It is made if need be.
        lesson_files: the name and content of each lesson file to add to the menu.
        say: is given each line of the report.

    Example:
        build(Path("public"), [("week3.toml", Path("week3.toml").read_bytes())])
    """
    own_lessons = _named_lessons(lesson_files)
    try:
        _check_replaceable(folder)
        node = packages.node_program("node")
        fetched = packages.fetch(packages.PACKAGES, packages.cache_folder(), say)
        say("Compiling, and computing the opening picture…")
        with tempfile.TemporaryDirectory() as scratch:
            site = _site(Path(scratch), node, fetched, own_lessons)
        _write(folder, site)
    except OSError as error:
        raise InputError(f"Cannot write {error.filename or folder}: {error.strerror or error}.") from None
    say(f"Wrote the site to {folder} ({sum(map(len, site.values())) / 2**20:.0f} MB).")
    for name in own_lessons:
        say(f"To open your lesson, end the site's address with ?{_query(name)}")
    say(f'To try it, run: python -m http.server --bind 127.0.0.1 --directory "{folder}"')


def _named_lessons(lesson_files: Sequence[tuple[str, bytes]]) -> Files:
    """Each lesson by its name in links, which comes from its file's name."""
    named: Files = {}
    for file, content in lesson_files:
        try:
            from_file(content)
        except InputError as error:
            raise InputError(f"{file}: {error}") from None
        name = "-".join(re.findall(r"\w+", Path(file).stem.lower())) or "lesson"
        if name in named or name in lessons.lessons():
            raise InputError(f"There is already a lesson called {name}. Give {file} another name.")
        named[name] = content
    return named


def _query(lesson: str) -> str:
    return urlencode({"lesson": lesson})


def _check_replaceable(folder: Path) -> None:
    for path in (folder / name for name in PAGES):
        if path.exists() and SIGNATURE not in path.read_bytes():
            raise InputError(
                f"That would overwrite {path}. Choose another folder, such as {folder / 'gdviz'}."
            )


def _site(scratch: Path, node: str, fetched: dict[str, Path], own_lessons: Files) -> Files:
    queries = {f"opening-{i}.json": query for i, query in enumerate(["", *map(_query, own_lessons)])}
    pyodide = _from_npm(fetched["pyodide"], {name: name for name in PYODIDE})
    _lay_out(scratch, pyodide, fetched, own_lessons)
    (scratch / "queries.json").write_text(json.dumps(queries), encoding="utf-8")
    packages.run([node, "prepare.mjs"], scratch, "Node.js could not run gdviz in Pyodide.")

    runtime = {name.replace(".mjs", ".js"): content for name, content in pyodide.items()}  # a known file type
    runtime |= _from_npm(fetched["source-sans"], FONT)
    runtime |= {
        "python_stdlib.zip": archives.zipped(archives.with_bytecode(scratch / "stdlib")),
        "libraries.zip": archives.zipped(archives.with_bytecode(scratch / "libraries")),
        "sympy.zip": archives.zipped(archives.with_bytecode(scratch / "sympy")),
        "plotly.min.js": plotly_script(),
    }
    openings = archives.files_in(scratch / "openings")
    app = _under("views/web", archives.files_in(WEB)) | _under("site/web", archives.files_in(HERE / "web"))
    app |= openings | {"gdviz.zip": archives.zipped(archives.files_in(scratch / "own"))}

    # Python writes a longer address for the same picture, and that is the one that a reload opens.
    by_query = {query: name for name, query in queries.items()}
    by_query |= {json.loads(content)["message"]["head"]["query"]: name for name, content in openings.items()}
    return _with_pages(runtime, app, by_query)


def _lay_out(scratch: Path, pyodide: Files, fetched: dict[str, Path], own_lessons: Files) -> None:
    """Unpack all that prepare.js needs."""
    _write_files(scratch / "pyodide", pyodide)
    with zipfile.ZipFile(scratch / "pyodide/python_stdlib.zip") as stdlib:
        stdlib.extractall(scratch / "stdlib")
    for name, path in fetched.items():
        if path.suffix == ".whl":
            archives.unpack(path, scratch / ("sympy" if name in ON_DEMAND else "libraries"))
    # Of Plotly, only the JavaScript is needed, for HTML exports. The worker puts it into this package.
    _write_files(scratch / "libraries", {"plotly/__init__.py": b""})
    shutil.copytree(GDVIZ, scratch / "own/gdviz", ignore=shutil.ignore_patterns("__pycache__", "ui", "cli"))
    numbered = {f"99{i:03}-{name}.toml": content for i, (name, content) in enumerate(own_lessons.items())}
    _write_files(scratch / "own/gdviz/lessons", numbered)
    shutil.copy(HERE / "prepare.js", scratch / "prepare.mjs")
    (scratch / "openings").mkdir()


def _from_npm(archive: Path, paths: dict[str, str]) -> Files:
    with tarfile.open(archive) as package:
        members = {name: package.extractfile(f"package/{path}") for name, path in paths.items()}
        return {name: member.read() for name, member in members.items() if member}


def _with_pages(runtime: Files, app: Files, openings: dict[str, str]) -> Files:
    """A changed file gets a new address, so that a browser never mixes two builds."""
    runtime_folder, app_folder = f"runtime-{_digest(runtime)}", f"gdviz-{_digest(app)}"
    site = _under(runtime_folder, runtime) | _under(app_folder, app)
    styles = [*(f"views/web/{name}" for name in STYLES), "site/web/page.css", "site/web/sidebar.css"]
    links = [f'<link rel="stylesheet" href="{app_folder}/{path}" />' for path in styles]
    links += [f'<link rel="modulepreload" href="{app_folder}/{path}" />' for path in _imported(app)]
    page = Template((HERE / "index.html").read_text(encoding="utf-8")).substitute(
        runtime=runtime_folder,
        app=app_folder,
        links="\n    ".join(links),
        openings=html.escape(json.dumps(openings)),
    )
    listed = f"const FILES = {json.dumps(sorted(site), indent=2)};\n".encode()
    return site | {
        "service-worker.js": listed + (HERE / "service-worker.js").read_bytes(),
        "index.html": page.encode(),
    }


def _imported(app: Files) -> list[str]:
    """The page's modules. Named in advance, they are fetched together and not one after another."""
    modules = ["site/web/main.js"]
    for module in modules:
        for relative in re.findall(r'from "(\.[^"]+)"', app[module].decode()):
            path = posixpath.normpath(posixpath.join(posixpath.dirname(module), relative))
            if path not in modules:
                modules.append(path)
    return modules


def _under(folder: str, files: Files) -> Files:
    return {f"{folder}/{path}": content for path, content in files.items()}


def _digest(files: Files) -> str:
    digest = hashlib.sha256()
    for path, content in sorted(files.items()):
        digest.update(path.encode() + hashlib.sha256(content).digest())
    return digest.hexdigest()[:12]


def _write_files(folder: Path, files: Files) -> None:
    for path, content in files.items():
        (folder / path).parent.mkdir(parents=True, exist_ok=True)
        (folder / path).write_bytes(content)


def _write(folder: Path, site: Files) -> None:
    """index.html comes last, so an earlier site works until the new one is whole."""
    _write_files(folder, site)
    in_use = {path.partition("/")[0] for path in site}
    for path in folder.iterdir():
        if HASHED_FOLDER.fullmatch(path.name) and path.name not in in_use:
            shutil.rmtree(path)
