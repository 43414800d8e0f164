"""The Python API: run a solver on a problem, and ask what happened."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

import numpy as np

from gdviz import engine, limits, replays
from gdviz.diagnosis.cures import Cure, apply
from gdviz.diagnosis.diagnosis import Diagnosis
from gdviz.engine.settings import Settings
from gdviz.errors import InputError
from gdviz.exports.script import script
from gdviz.exports.steps import step_table
from gdviz.frozen import Frozen, Number, native
from gdviz.lazy import lazy
from gdviz.numerics.arrays import Array
from gdviz.problems.base import Problem
from gdviz.replays import reading
from gdviz.text import NOTATIONS

# Pictures and pages are slow to import, so each method imports those that it needs.
if TYPE_CHECKING:
    from plotly.graph_objects import Figure

    from gdviz.views.stage import Stage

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
    """One descent, as `descend` and `replay` return it. A notebook shows it as a player.

    Attributes:
        settings: What was used, with the start and the rate filled in.
        weights: Shaped (steps + 1, weights), from the start to the last finite point.
        losses: The loss at each of those points.
        validation_losses: The same on the held-out rows, or None.
    """

    def __init__(self, problem: Problem, settings: Settings) -> None:
        self.problem, self.settings = problem, replays.resolve(problem, settings)
        self.trace = self._run()
        self.weights: Array = self.trace.weights[:, 0]
        self.losses: Array = self.trace.losses[:, 0]
        self.validation_losses = None if self.trace.validation is None else self.trace.validation[:, 0]

    def _run(self) -> engine.Trace:
        return engine.run(self.problem, self.settings)

    @lazy
    def diagnosis(self) -> Diagnosis:
        return Diagnosis(self.trace)

    @np.errstate(all="ignore")
    def summary(self) -> dict[str, Any]:
        """The result as strict JSON: the weights, the optimum, the verdict and the limit of the rate."""
        problem, diagnosis, optimum = self.problem, self.diagnosis, self.problem.optimum
        step, quadratic = self.trace.result_step(0), problem.quadratic
        best, best_loss = optimum.weights, optimum.loss
        if diagnosis.verdicts[0] == "converged" and not problem.convex:  # of equal minima, the one it found
            best, best_loss = diagnosis.statistics.target[0], diagnosis.statistics.target_loss[0]
        validation_loss = None if self.validation_losses is None else self.validation_losses[step]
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
                "loss": plain(best_loss),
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
            "validation_loss": plain(validation_loss),
            "notices": [*problem.fit.sample.notices, *problem.fit.sample.notes] if problem.fit else [],
        }

    def cures(self) -> list[Cure]:
        """Changes that were tried and do help. Pass one to `cured`."""
        return replays.cures(self.diagnosis, NOTATIONS["w"])

    def cured(self, cure: Cure) -> "Run":
        """The run with one of its cures applied."""
        return Run(*apply(cure, self.problem, self.settings))

    def figure(self) -> "Figure":
        """A Plotly figure of the surface, the path and the optimum."""
        from plotly.graph_objects import Figure

        from gdviz.views.figures.run import run_figure
        from gdviz.views.figures.theme import literal

        words = self.diagnosis.explain()
        return Figure(run_figure(self.trace, literal(f"{words.title} {words.headline}", 120)))

    def html(self) -> str:
        """The player as one self-contained page."""
        from gdviz.exports.standalone import of_stage

        return of_stage(self._stage())

    def _stage(self) -> "Stage":
        from gdviz.views.stage import Stage

        return Stage(self.problem, self.settings)

    def csv(self) -> str:
        """The table of steps."""
        return step_table(self.trace, NOTATIONS["w"])

    def script(self) -> str:
        """A plain NumPy script that reproduces the run."""
        return script(self.trace)

    def _repr_html_(self) -> str:
        from gdviz.exports.standalone import in_a_frame

        return in_a_frame(self.html())

    def __repr__(self) -> str:
        return f"<Run {self.settings.solver}: {self.diagnosis.explain()}>"


class ReplayedRun(Run):
    """Someone else's run. `settings` are those of the correct run from the same start and rate."""

    @lazy
    def diagnosis(self) -> replays.Replay:
        return replays.Replay(self.problem, self.settings)

    def _run(self) -> engine.Trace:
        return self.diagnosis.trace

    def summary(self) -> dict[str, Any]:
        """The usual keys, with the rule that made the steps and the mistake in it, if there is one."""
        finding, usual = self.diagnosis.finding, super().summary()
        weights = plain(finding.path[len(self.weights) - 1])
        return usual | {"weights": weights} | self.diagnosis.facts()

    def report(self) -> str:
        """The whole answer, with the step worked by hand and the line to change."""
        return str(self.diagnosis.answer())

    def script(self) -> str:
        """A plain NumPy script of the correct run from the same start and rate."""
        return script(self.diagnosis.finding.correct)

    def _stage(self) -> "Stage":
        from gdviz.scene import View
        from gdviz.scene.replayed import correct_pin

        stage = super()._stage()
        if not (pin := correct_pin(self.problem, self.settings, stage.model)):
            return stage
        view = View(panel="code")
        return replace(stage, pins=((pin, self.problem),), pin_keys=(stage.key,), view=view)

    def __repr__(self) -> str:
        return self.report()


@dataclass(frozen=True)
class Sweep:
    """One entry per rate, as single runs would give."""

    lrs: Array
    verdicts: list[str]
    losses: list[Array]  # a run that overflows or stops has fewer
    weights: list[Array]


class Rates(Frozen):
    lrs: tuple[Number, ...]


def run_of(problem: Problem, settings: Settings) -> Run:
    """The run of a scene's settings, which may hold a log."""
    return (ReplayedRun if settings.log else Run)(problem, settings)


def _require_problem(problem: object) -> None:
    if not isinstance(problem, Problem):
        raise InputError(
            "The first argument must be a problem, made by linear, logistic, curve, formula or function."
        )


def _checked(problem: Problem, solver: str, **options: Any) -> Settings:
    _require_problem(problem)
    if "log" in options:
        raise InputError("To look at a log, call replay.")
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
    """Run a solver on a problem.

    Args:
        problem: From `linear`, `logistic`, `curve`, `formula` or `function`.
        solver: Its name, such as "gd", "sgd", "momentum", "adam" or "newton".
        lr: The learning rate. By default, a safe one.
        start: The first weights, or "random". By default, the problem's own start.
        steps: How many updates to make.
        seed: Seeds a random start and the order of the rows.
        **options: The solver's hyperparameters, such as beta, and the other settings of a run, such as
            batch_size, order, schedule, period, tolerance and patience.

    Returns:
        The run, with its verdict in `summary()`.

    Example:
        >>> from gdviz import formula
        >>> descend(formula("x^2"), lr=1.1, start=[1]).summary()["verdict"]
        'diverging'
    """
    return Run(problem, _checked(problem, solver, lr=lr, start=start, steps=steps, seed=seed, **options))


def sweep(problem: Problem, solver: str = "gd", *, lrs: Sequence[float] | Array, **options: Any) -> Sweep:
    """Run one solver at many rates in one pass.

    Args:
        problem: As for `descend`.
        solver: As for `descend`.
        lrs: The learning rates.
        **options: Those of `descend`, but for lr.

    Returns:
        The verdict, the losses and the weights at each rate.

    Example:
        >>> from gdviz import formula
        >>> sweep(formula("x^2"), lrs=[0.1, 1.1], start=[1]).verdicts
        ['converged', 'diverging']
    """
    given = native(lrs)
    if not isinstance(given, list | tuple | range) or not given or "lr" in options:
        raise InputError("Give the rates as lrs, a list of numbers such as [0.1, 0.4, 0.6].")
    limits.require(len(given), limits.RATES, "rates", "Sweep fewer at a time.")
    rates = np.array(Rates.of(lrs=given).lrs)
    settings = replays.resolve(
        problem, _checked(problem, solver, lr=rates.min(), **options).replace(lr=rates.max())
    )
    trace = engine.run(problem, settings, rates)
    losses = [trace.losses[: end + 1, run] for run, end in enumerate(trace.ends)]
    weights = [trace.weights[: end + 1, run] for run, end in enumerate(trace.ends)]
    return Sweep(rates, Diagnosis(trace).verdicts, losses, weights)


def replay(
    problem: Problem, weights: Any, lr: float | str | None = None, at: Any = None, losses: Any = None
) -> ReplayedRun:
    """Find out what someone's own training loop does, from the weights that it logged.

    Args:
        problem: The data and the model that the loop was run on.
        weights: A row for each logged step: an array, a list of arrays, tuples or tensors, or a DataFrame,
            which may also have columns for the step and the loss. The intercept may come first or last.
        lr: The learning rate that the author believes they used.
        at: The step number of each row, if not every step was logged.
        losses: The loss that was logged with each row, to be checked too.

    Returns:
        A run like any other. Its `summary()` names the solver, the rate and the mistake, and its `report()`
        gives the evidence and the line to change.

    Example:
        >>> from gdviz import formula
        >>> replay(formula("x^2"), [1, 1.2, 1.44, 1.728, 2.0736, 2.48832]).summary()["mistake"]
        'wrong_sign'
    """
    _require_problem(problem)
    log = reading.from_values(problem, weights, lr, at, losses)
    return ReplayedRun(replays.own_columns(problem, log), Settings.of(log=log))
