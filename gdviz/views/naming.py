"""Names for the runs of a race: each is called by the settings in which it differs from the others."""

from collections.abc import Sequence
from typing import Any

from gdviz.engine.settings import Settings
from gdviz.frozen import Declaration
from gdviz.problems.base import Problem
from gdviz.scene import Model
from gdviz.solvers import SOLVERS
from gdviz.text import faithful, point

Values = dict[str, Any]

# How a setting's value is written, where its title and value would be too long for a legend.
WORDING = {
    "start": "from {}",
    "steps": "{} steps",
    "batch_size": "batch {}",
    "order": "{} order",
    "period": "period {}",
    "tolerance": "tolerance {}",
    "degree": "degree {}",
    "ridge": "ridge λ = {}",
    "lasso": "lasso λ = {}",
    "clip": "clipped at {}",
    "x": "on {}",
    "text": "{}",
}
LAST_RESORT = ("steps", "seed", "validation_rows", "leave_out")  # named only where nothing else differs


def model_values(model: Model) -> Values:
    """The options that have an effect."""
    names = [*model.declared(), "text", "leave_out", "validation_rows"]
    return {name: model.get(name) for name in names if model.applies(name)}


def run_values(run: Settings, model: Model, problem: Problem) -> Values:
    """The settings that have an effect, apart from the rate."""
    values = {name: run.get(name) for name in run.declared() if name != "lr" and run.applies(name, problem)}
    if "batch_size" in values:
        values["batch_size"] = run.rows_per_step(problem.rows)
    return model_values(model) | values


def _written(name: str, value: Any, setting: Declaration | None) -> str:
    title = setting.title if setting else name.replace("_", " ")
    if name == "rate_changes" and not value:
        return "never changed"
    if value is None or value is False or value == ():
        return f"no {title.lower()}"
    if value is True:
        return title.lower()
    if name in ("leave_out", "validation_rows"):
        return f"{title}: {len(value)}"
    if name == "rate_changes":
        return ", ".join(f"changed at step {step}" for step, _ in value)
    if setting and setting.choices and name not in WORDING:
        return setting.choices[value]
    if isinstance(value, tuple):
        text = point(value, 3) if name == "start" else ", ".join(value)
    else:
        text = value if isinstance(value, str) else faithful(value)
    if name in ("ridge", "lasso") and not value:
        return ""
    return WORDING.get(name, title + " = {}").format(text)


def _joined(words: list[str]) -> str:
    """Only a penalty of 0 has no words."""
    return ", ".join(word for word in words if word) or ("no penalty" if words else "")


def _follows(name: str, leader: str, runs: Sequence[Values]) -> bool:
    """Whether a setting differs only between runs that `leader` tells apart already."""
    seen: dict[Any, Any] = {}
    return all(seen.setdefault(run.get(leader), run[name]) == run[name] for run in runs if name in run)


def names(runs: Sequence[Values], rates: Sequence[float | None] | None = None) -> list[str]:
    """What sets each run apart, besides its rate. A name is empty if nothing does."""
    settings = Model.declared() | Settings.declared()
    every = dict.fromkeys(name for run in runs for name in run)
    differing = [name for name in every if len({run[name] for run in runs if name in run}) > 1]
    # Another scaling brings another start, and another solver its own batch size and hyperparameters.
    followers = [("start", "scaling"), ("start", "degree"), ("batch_size", "solver")]
    for name, leader in [*followers, *((name, "solver") for name in SOLVERS.declared())]:
        if name in differing and _follows(name, leader, runs):
            differing.remove(name)

    def named(chosen: list[str]) -> list[str]:
        return [
            _joined([_written(name, run[name], settings.get(name)) for name in chosen if name in run])
            for run in runs
        ]

    short = named([name for name in differing if name not in LAST_RESORT])
    distinct = len(set(zip(short, rates or [None] * len(runs), strict=True)))
    return short if distinct == len(runs) or (rates is None and distinct > 1) else named(differing)
