"""Reads the worked arithmetic as a student would, and works every sum on it again."""

import re

import numpy as np

from gdviz.scene import Scene
from gdviz.views import panels
from gdviz.views.stage import Stage
from tests.lessons.reading import read

NUMBER = re.compile(r"\d+\.?\d*(?:e-?\d+)?")
ARITHMETIC = re.compile(r"[-\d.e+*/() ,]+")


def stage_of(columns=None, model=None, view=None, **run):
    data = {"table": {"columns": columns}} if columns else {}
    return Stage.of(Scene.of(data=data, model=model or {}, run=run, view=view or {}))


def tab(stage, name):
    return panels.blocks(panels.TABS[name], stage)


def pages(stage):
    return tab(stage, "step")[0]["pages"]


def lines(blocks):
    return [
        read(block.get("words") or [block["text"]]) for block in blocks if "text" in block or "words" in block
    ]


def of_type(blocks, kind):
    return [block for block in blocks if block["type"] == kind]


def value(text):
    return float(text.replace("−", "-"))


def result(blocks, beginning):
    """The number at the end of the line that begins so."""
    (line,) = (line for line in lines(blocks) if line.startswith(beginning))
    return value(line.rpartition(" = ")[2])


def worked(side):
    """One side's value, and how far six digits leave it in doubt; None if it has symbols."""
    side = side.replace("−", "-").replace("×", "*").removesuffix(" > 0")
    if not ARITHMETIC.fullmatch(side.replace("²", "")):
        return None
    numbers = np.array(NUMBER.findall(side), dtype=float)
    template = NUMBER.sub("({})", side).replace("²", "**2")
    template = re.sub(r"\(([^,()]*\(\{\}\)(?:, [^,()]*\(\{\}\))+)\)", r"array([\1])", template)

    def at(numbers):
        return np.array(eval(template.format(*numbers), {"array": np.array}))

    nudged = numbers * (1 + 6e-6 * np.eye(len(numbers)))
    return at(numbers), sum(abs(at(row) - at(numbers)) for row in nudged)


def check_sums(blocks):
    """Returns how many sums were worked."""
    assert not re.search(r"undefined|∞|nan", str([line for line in lines(blocks) if "ends here" not in line]))
    checked = 0
    for line in lines(of_type(blocks, "equation")):
        sides = [] if "⇒" in line else [found for side in re.split(" [=←] ", line) if (found := worked(side))]
        for got, doubt in sides[:-1]:
            assert np.all(abs(got - sides[-1][0]) <= doubt + 2 * sides[-1][1]), line
            checked += 1
    return checked
