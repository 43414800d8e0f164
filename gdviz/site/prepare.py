"""The step of the build that runs in Pyodide. It computes the opening pictures and leaves bytecode."""

import compileall
import json
import sys
from pathlib import Path
from py_compile import PycInvalidationMode

from gdviz.session.session import Action
from gdviz.site.worker import Worker

# Whatever these import is compiled on the way. Other modules are shipped as source.
USUAL_ACTIONS: list[Action] = [
    {"do": "set", "id": "file", "value": ("points.csv", b"x,y\n1,2\n2,3\n3,5\n4,6\n")},
    {"do": "set", "id": "run.solver", "value": "sgd"},
    {"do": "set", "id": "source", "value": "own formula"},
    {"do": "change", "model": {"text": "sin(x)^2 + exp(y)/2 + abs(x*y)"}},
]


def prepare(scratch: str) -> None:
    folder = Path(scratch)
    for name, query in json.loads((folder / "queries.json").read_bytes()).items():
        worker = Worker(query)
        worker.session.hurry = False
        (folder / "openings" / name).write_bytes(worker.answer())

    worker = Worker("")
    for action in USUAL_ACTIONS:
        worker.session.act(action)
        worker.answer()

    for module in list(sys.modules.values()):
        archive, _, path = (getattr(module, "__file__", None) or "").partition(".zip/")
        if archive and path.endswith(".py"):
            compileall.compile_file(folder / "stdlib" / path, quiet=1)
    # gdviz keeps its source, which exported scripts quote. Unpacking changes its dates, so none is checked.
    compileall.compile_dir(
        folder / "own", quiet=1, force=True, invalidation_mode=PycInvalidationMode.UNCHECKED_HASH
    )
