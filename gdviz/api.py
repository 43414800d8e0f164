"""The Python door: run a solver on a problem, and ask what happened."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np

from gdviz import engine, limits
from gdviz.diagnosis.cures import Cure, apply, cures
from gdviz.diagnosis.diagnosis import Diagnosis
from gdviz.diagnosis.rates import resolve
from gdviz.engine.settings import Settings
from gdviz.errors import InputError
from gdviz.exports import standalone
from gdviz.exports.script import script
from gdviz.exports.steps import step_table
from gdviz.frozen import Frozen, Number, native
from gdviz.lazy import lazy
from gdviz.numerics.arrays import Array
from gdviz.problems.base import Problem
from gdviz.text import NOTATIONS
from gdviz.views.figures.run import run_figure
from gdviz.views.figures.theme import literal
from gdviz.views.stage import Stage

if TYPE_CHECKING:
    from plotly.graph_objects import Figure

Start = Sequence[float] | Array | str | None


def plain(value: Any) -> Any:
    """Strict JSON: lists for arrays, and null for what is not finite."""
    if value is None:
        return None
    if np.ndim(value):
        return [plain(entry) for entry in value]
    return float(value) if np.isfinite(value) else None


def whole(value: float) -> int | None:
    return int(value) if np.isfinite(value) else None


class Run:
    """One descent. `settings` holds what was used, with the start and the rate filled in."""

    def __init__(self, problem: Problem, settings: Settings) -> None:
        self.problem, self.settings = problem, resolve(problem, settings)
        self.trace = engine.run(problem, self.settings)
        self.weights: Array = self.trace.weights[:, 0]
        self.losses: Array = self.trace.losses[:, 0]
        self.validation_losses = None if self.trace.validation is None else self.trace.validation[:, 0]

    @lazy
    def diagnosis(self) -> Diagnosis:
        return Diagnosis(self.trace)

    @np.errstate(all="ignore")
    def summary(self) -> dict[str, Any]:
        problem, diagnosis, optimum = self.problem, self.diagnosis, self.problem.optimum
        step, quadratic = self.trace.result_step(0), problem.quadratic
        best = optimum.weights
        if diagnosis.verdicts[0] == "converged" and not problem.convex:  # of equal minima, the one it found
            best = diagnosis.statistics.target[0]
        return {
            "solver": self.settings.solver,
            "lr": self.settings.lr if self.settings.method.rate else None,
            "rows_used": problem.rows or None,
            "steps": len(self.weights) - 1,
            "weights": plain(self.weights[step]),
            "loss": plain(self.losses[step]),
            "coefficients": plain(problem.coefficients(self.weights[step])),
            "optimum": {
                "kind": optimum.kind,
                "coefficients": None if best is None else plain(problem.coefficients(best)),
                "loss": plain(
                    optimum.loss if best is optimum.weights else diagnosis.statistics.target_loss[0]
                ),
            },
            "verdict": diagnosis.verdicts[0],
            "message": str(diagnosis.explain()),
            "lr_limit": plain(diagnosis.stability.limit),
            "lr_best": plain(diagnosis.stability.best),
            "condition_number": plain(quadratic.condition if quadratic else None),
            "predicted_steps": whole(diagnosis.predicted_steps[0]),
            "converged_at": whole(diagnosis.converged_at[0]),
            "stopped_by": str(self.trace.stops[0]) or None,
            "best_step": step if self.settings.patience else None,
            "validation_loss": None
            if self.validation_losses is None
            else plain(self.validation_losses[step]),
        }

    def cures(self) -> list[Cure]:
        """Changes that were tried and do help. Pass one to `cured`."""
        return cures(self.diagnosis, NOTATIONS["w"])

    def cured(self, cure: Cure) -> "Run":
        return Run(*apply(cure, self.problem, self.settings))

    def figure(self) -> "Figure":
        """A Plotly figure of the surface, the path and the optimum."""
        from plotly.graph_objects import Figure  # slow to import

        words = self.diagnosis.explain()
        return Figure(run_figure(self.trace, literal(f"{words.title} {words.headline}", 120)))

    def html(self) -> str:
        """The player as one self-contained page."""
        return standalone.of_stage(Stage(self.problem, self.settings))

    def csv(self) -> str:
        """The table of steps."""
        return step_table(self.trace, NOTATIONS["w"])

    def script(self) -> str:
        """A plain NumPy script that reproduces a run of gd or sgd."""
        return script(self.trace)

    def _repr_html_(self) -> str:
        return standalone.in_a_frame(self.html())

    def __repr__(self) -> str:
        return f"<Run {self.settings.solver}: {self.diagnosis.explain()}>"


@dataclass(frozen=True)
class Sweep:
    """One entry per rate, as single runs would give."""

    lrs: Array
    verdicts: list[str]
    losses: list[Array]  # a run that overflows or stops has fewer
    weights: list[Array]


class Rates(Frozen):
    lrs: tuple[Number, ...]


def _checked(problem: Problem, solver: str, **options: Any) -> Settings:
    if not isinstance(problem, Problem):
        raise InputError("The first argument must be a problem, made by linear, logistic, curve or formula.")
    return Settings.of(solver=solver, **options)


def descend(
    problem: Problem,
    solver: str = "gd",
    *,
    lr: float | str | None = None,
    start: Start = None,
    steps: int = 200,
    seed: int = 0,
    **options: Any,
) -> Run:
    """Run a solver. Without `lr` it takes a safe rate; `start` is a list or "random".

    Options: the solver's knobs, batch_size, order, schedule, period, tolerance and patience.
    """
    return Run(problem, _checked(problem, solver, lr=lr, start=start, steps=steps, seed=seed, **options))


def sweep(problem: Problem, solver: str = "gd", *, lrs: Sequence[float] | Array, **options: Any) -> Sweep:
    """Run one solver at many rates in one pass. The options are those of `descend`."""
    given = native(lrs)
    if not isinstance(given, list | tuple | range) or not given or "lr" in options:
        raise InputError("Give the rates as lrs, a list of numbers such as [0.1, 0.4, 0.6].")
    limits.require(len(given), limits.RATES, "rates", "Sweep fewer at a time.")
    rates = np.array(Rates.of(lrs=given).lrs)
    settings = resolve(problem, _checked(problem, solver, lr=rates.min(), **options).replace(lr=rates.max()))
    trace = engine.run(problem, settings, rates)
    losses = [trace.losses[: end + 1, run] for run, end in enumerate(trace.ends)]
    weights = [trace.weights[: end + 1, run] for run, end in enumerate(trace.ends)]
    return Sweep(rates, Diagnosis(trace).verdicts, losses, weights)
