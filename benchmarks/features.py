"""Every feature through each interface, at a usual size and at ten times that, with cold caches.

"Page" is all that the server computes for the stage, rate grid included. Each feature has its own process.
"""

import io
import multiprocessing
import re
import resource
import subprocess
import sys
import tempfile
from contextlib import chdir
from functools import partial
from pathlib import Path

import click
from click.testing import CliRunner
from threadpoolctl import threadpool_limits

import gdviz
from benchmarks.common import as_csv, made_up, ms, print_table, timed
from gdviz import cache, cli, lessons, storage
from gdviz.data.reader import read_bytes
from gdviz.exports import standalone
from gdviz.scene import replayed
from gdviz.session import editing
from gdviz.solvers import SOLVERS
from gdviz.views import panels, payload
from gdviz.views.stage import Stage
from tests.browser.harness import Server
from tests.hosting.client import Client

INTERFACES = ("page", "API", "CLI")
ROWS, STEPS, FILE_ROWS = 500, 200, 5000
HIMMELBLAU = "(x^2 + y - 11)^2 + (x + y^2 - 7)^2"
HOMEWORK = """
version = 2
title = "Homework"
seeded = true
scene = { data.example = "line", run = { start = [-4, -2], lr = 0.02 } }
steps = [{ ask = "Its limit?", goal.find = "limit" }, { ask = "Tune it.", goal.converge_in_under = 60 }]
"""


def draw(scene):
    return payload.picture(scene).message()


def command(*words):
    result = CliRunner().invoke(cli.main, list(map(str, words)), catch_exceptions=False)
    assert result.exit_code == 0, result.output


def flags(options):
    for name, value in options.items():
        yield from (f"--{name.replace('_', '-')}", *(value if isinstance(value, list) else [value]))


def opened(path, model, run):
    reading = read_bytes(path.read_bytes(), path.name)
    scene = editing.open_table(editing.opening(), reading.table)
    return editing.change(scene, model=model, run=run)


def explained(run):
    return run.summary(), run.cures()


def saved(content, name="data.csv"):
    Path(name).write_bytes(content)
    return Path(name)


def fit(path, kind="linear", run=None, **options):
    """From a file to a verdict and its cures."""
    options, run = {"x": ["x1"], "y": "y"} | options, run or {}
    model = {"kind": kind} | {"text" if name == "model" else name: value for name, value in options.items()}
    build = getattr(gdviz, kind)
    return {
        "page": lambda: draw(opened(path, model, run)),
        "API": lambda: explained(gdviz.descend(build(gdviz.read_table(path), **options), **run)),
        "CLI": lambda: command("run", path, *flags(options | run), *["--logistic"] * (kind == "logistic")),
    }


def solver(name, scale):
    return fit(saved(as_csv(made_up(ROWS))), run={"solver": name, "steps": STEPS * scale})


def problem(scale, features=1, **options):
    columns = [f"x{i + 1}" for i in range(features)]
    return fit(saved(as_csv(made_up(ROWS * scale, features))), x=columns, **options)


def typed_model(scale):
    table = made_up(ROWS * scale).eval("y = 3 * tanh(x1) + (y - 2 * x1) / 3")
    return fit(saved(as_csv(table)), "curve", model="w0 + w1*tanh(w2*x)")


def formula(text, scale, **run):
    run |= {"steps": STEPS * scale}
    return {
        "page": lambda: draw(editing.change(editing.open_formula(editing.opening(), text), run=run)),
        "API": lambda: explained(gdviz.descend(gdviz.formula(text), **run)),
        "CLI": lambda: command("run", "--formula", text, *flags(run)),
    }


def failing(scale, **run):
    return fit(saved(as_csv(made_up(ROWS))), run=run | {"steps": STEPS * scale})


def panel(name, scale):
    path = saved(as_csv(made_up(ROWS * scale)))
    scene = opened(path, {"x": ["x1"], "y": "y", "lasso": 0.1 if name == "penalty" else 0}, {})
    scene = editing.open_formula(scene, HIMMELBLAU) if name == "basins" else scene
    scene = editing.change(scene, run={"steps": STEPS * scale})
    scene = replayed.with_log_file(scene, logged(path, scale)[1], "log") if name == "code" else scene
    scene = editing.change(scene, view={"panel": name})
    return {"page": lambda: payload.parts(Stage.of(scene))["panel"].body()}


def workbook(table, engine):
    table.to_excel(file := io.BytesIO(), index=False, engine=engine)
    return file.getvalue()


FORMATS = {
    "CSV": as_csv,
    "semicolons, decimal commas": lambda table: table.to_csv(sep=";", decimal=",", index=False).encode(),
    "tabs in UTF-16": lambda table: table.to_csv(sep="\t", index=False).encode("utf-16"),
    "aligned with spaces": lambda table: table.to_string(index=False).encode(),
    "XLSX": partial(workbook, engine="openpyxl"),
    "ODS": partial(workbook, engine="odf"),
}


def file_format(name, scale):
    path = Path(f"{name} {scale}")
    return fit(path if path.exists() else saved(FORMATS[name](made_up(FILE_ROWS * scale)), path))


def scene_file(scale):
    path = saved(storage.to_file(opened(saved(as_csv(made_up(FILE_ROWS * scale))), {}, {})), "scene.json")
    return {"page": lambda: draw(storage.from_file(path.read_bytes())), "CLI": lambda: command("run", path)}


def export(name, scale):
    """The page's buttons call the same functions as the API."""
    path, steps = saved(as_csv(made_up(ROWS * scale))), STEPS * scale
    interfaces = (
        {"CLI": lambda: command("run", path, "--steps", steps, f"--{name}", "out")}
        if name != "figure"
        else {}
    )
    descend = partial(gdviz.descend, steps=steps)
    if name == "scene":
        return interfaces | {"page": lambda: storage.to_file(opened(path, {}, {"steps": steps}))}
    return interfaces | {
        "API": lambda: getattr(descend(gdviz.linear(gdviz.read_table(path), "x1", "y")), name)()
    }


def categories(scale):
    table = made_up(ROWS * scale, 2)
    table["x2"] = [f"group {int(abs(value) * 3)}" for value in table["x2"]]
    return fit(saved(as_csv(table)), x=["x1", "x2"])


def wide(solver, scale):
    columns = [f"x{i}" for i in range(1, 100)]
    return fit(saved(as_csv(made_up(ROWS, 99))), x=columns, run={"solver": solver, "steps": STEPS * scale})


def logged(path, scale):
    """The weights of a run on a file, and their print-out."""
    problem = gdviz.linear(gdviz.read_table(path), "x1", "y")
    weights = gdviz.descend(problem, "momentum", lr=0.001, steps=STEPS * scale).weights
    lines = (f"Iteration {step}: b={b:.5f}, w={w:.5f}" for step, (b, w) in enumerate(weights))
    return weights, "\n".join(lines).encode()


def replay(scale):
    path = saved(as_csv(made_up(ROWS)))
    weights, printed = logged(path, scale)
    log = saved(printed, "log.txt")
    return {
        "page": lambda: draw(replayed.with_log_file(opened(path, {"y": "y"}, {}), log.read_bytes(), "log")),
        "API": lambda: gdviz.replay(gdviz.linear(gdviz.read_table(path), "x1", "y"), weights).report(),
        "CLI": lambda: command("replay", log, path, "--x", "x1", "--y", "y"),
    }


def homework(scale):
    roster = saved("\n".join(f"s{number}" for number in range(30 * scale)).encode(), "roster.txt")
    lesson = saved(HOMEWORK.encode(), "homework.toml")
    return {"CLI": lambda: command("homework", lesson, "--roster", roster, "--key", "out")}


def deck(scale):
    names = list(lessons.lessons())[:scale]
    return {"CLI": lambda: command("lessons", *names, "--html", "out")}


def first_lessons(scale):
    chosen = list(lessons.lessons().items())[:scale]
    return {
        "page": lambda: [draw(lesson.scene_at(beat)) for _, lesson in chosen for beat in range(lesson.beats)],
        "API": lambda: [standalone.of_lesson(lesson) for _, lesson in chosen],
        "CLI": lambda: [command("lessons", name, "--html", "out") for name, _ in chosen],
    }


def first_picture():
    with Server() as server, Client(server.url) as client:
        client.fetch_player()


def start_up(scale):
    def python(*words):
        return lambda: subprocess.run([sys.executable, *words], check=True, capture_output=True)

    interfaces = (
        first_picture,
        python("-c", "from gdviz import *"),
        python("-m", "gdviz", "run", "--example", "five"),
    )
    return dict(zip(INTERFACES, interfaces, strict=True)) if scale == 1 else {}


# Each name ends with what grows tenfold.
FEATURES = {
    **{f"Solver {name} (steps)": partial(solver, name) for name in SOLVERS},
    "Line (rows)": problem,
    "20 features (rows)": partial(problem, features=20),
    "Polynomial of degree 9 (rows)": partial(problem, degree=9),
    "Logistic (rows)": partial(problem, kind="logistic", y="label"),
    "Logistic, 20 features (rows)": partial(problem, kind="logistic", y="label", features=20),
    "Huber (rows)": partial(problem, loss="huber"),
    "Absolute error (rows)": partial(problem, loss="mae"),
    "Lasso, 20 features (rows)": partial(problem, features=20, lasso=0.1, run={"solver": "proximal"}),
    "Clipping (steps)": partial(failing, lr=3, clip=1),
    "Change of rate (steps)": partial(failing, lr=2.1, rate_changes="10:0.5"),
    "Categories (rows)": categories,
    "100 weights, gd (steps)": partial(wide, "gd"),
    "100 weights, sequential (steps)": partial(wide, "sequential"),
    "Typed model (rows)": typed_model,
    "Typed quadratic (steps)": partial(formula, "x^2 + x*y + 3y^2"),
    "Typed landscape (steps)": partial(formula, HIMMELBLAU),
    "Line search on kinks (steps)": partial(formula, "abs(x - 1) + 3abs(y + x)", solver="line_search"),
    "Replay (steps)": replay,
    "Homework (30 students)": homework,
    "Cures for divergence (steps)": partial(failing, lr=2.1),
    "Cures for crawling (steps)": partial(failing, lr=1e-5),
    "Cures for noise (steps)": partial(failing, solver="sgd", lr=0.1),
    **{f"Panel {tab.title} (rows, steps)": partial(panel, name) for name, tab in panels.TABS.items()},
    **{f"File: {name} (rows)": partial(file_format, name) for name in FORMATS},
    "File: scene (rows)": scene_file,
    **{
        f"Export {name} (rows, steps)": partial(export, name)
        for name in ("html", "csv", "script", "scene", "figure")
    },
    "Lessons, every step (1, 10)": first_lessons,
    "Deck (1, 10 lessons)": deck,
    "Start-up": start_up,
}


def write_files(name):
    """Beforehand, since writing a workbook takes more memory than reading it."""
    for scale in (1, 10):
        FEATURES[name](scale)


def measure(name):
    threadpool_limits(1)  # as in the server

    def cold(work):
        cache.clear_all()
        return ms(timed(work))

    interfaces = FEATURES[name](1)
    for work in interfaces.values():  # the late imports
        work()
    usual = {interface: cold(work) for interface, work in interfaces.items()}
    large = {interface: cold(work) for interface, work in FEATURES[name](10).items()}
    peak = max(resource.getrusage(who).ru_maxrss for who in (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN))
    megabytes = peak >> (20 if sys.platform == "darwin" else 10)
    return (
        name,
        *(times.get(interface, "") for interface in INTERFACES for times in (usual, large)),
        f"{megabytes} MB",
    )


@click.command(help=__doc__)
@click.argument("pattern", default="")
def main(pattern):
    names = [name for name in FEATURES if re.search(pattern, name, re.IGNORECASE)]
    heads = [
        "Feature (what grows)",
        *(head for interface in INTERFACES for head in (interface, "×10")),
        "Peak memory",
    ]
    with (
        tempfile.TemporaryDirectory() as folder,
        chdir(folder),
        multiprocessing.get_context("fork").Pool(1, maxtasksperchild=1) as pool,
    ):
        pool.map(write_files, [name for name in names if name.startswith("File")])
        print_table(heads, pool.imap(measure, names))


if __name__ == "__main__":
    main()
