"""Many real runs at once: over rates, over rate and momentum, and over starts."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from gdviz import budgets, engine, progress
from gdviz.diagnosis.diagnosis import Diagnosis
from gdviz.diagnosis.rates import rate_grid, safe_rate
from gdviz.engine.settings import Settings
from gdviz.errors import InputError
from gdviz.numerics.arrays import Array
from gdviz.problems.base import Problem
from gdviz.solvers.theory import Stability
from gdviz.views.frame import Frame


@dataclass(frozen=True)
class Map:
    x: Array
    y: Array
    verdicts: np.ndarray  # (y, x), or (x,) for a map over one thing
    values: Array  # steps to converge, or for basins the number of the minimum
    settings: Settings  # what the runs share
    theory: Array  # predicted steps, the limit at each y, or the minima in frame units
    starts: Array | None = None  # (y, x, d), for a map over starts


def _affordable(problem: Problem, settings: Settings, most: int) -> int:
    runs = min(
        most, budgets.MAP_WORK // (max(settings.steps, 1) * (engine.step_cost(problem, settings) + 20))
    )
    if runs < 9:
        raise InputError("A map would take too long on this problem. Take fewer steps, or fewer rows.")
    return runs


def _in_batches(
    problem: Problem,
    settings: Settings,
    rates: Array,
    starts: Array,
    known: Stability,
    **hyperparameters: Array,
) -> Iterator[Diagnosis]:
    """Run and judge a few thousand at a time, so that memory stays small and progress can be told."""
    fitting = budgets.MAP_RECORDED / ((settings.steps + 1) * problem.size)
    size = int(max(1, fitting, min(64, 8 * fitting)))  # a step of a few runs takes as long as one of many
    starts = np.broadcast_to(starts, (len(rates), problem.size))
    for first in range(0, len(rates), size):
        part = slice(first, first + size)
        own = {name: values[part, None] for name, values in hyperparameters.items()}
        begin, middle, end = np.linspace(first, min(part.stop, len(rates)), 3) / len(rates)
        with progress.within(begin, middle):
            trace = engine.run(problem, settings, rates[part], starts[part], own)
        with progress.within(middle, end):
            diagnosis = Diagnosis(trace, known)
        yield diagnosis


def _lengthened(problem: Problem, settings: Settings, steps: int, runs: int) -> Settings:
    """Longer runs tell more, where they are cheap and no schedule depends on their length."""
    cheap = steps * runs * (engine.step_cost(problem, settings) + 20) <= budgets.MAP_WORK / 4
    if not cheap or settings.rate_schedule.spans_the_run:
        return settings
    return settings.replace(steps=max(steps, settings.steps))


def over_rates(problem: Problem, settings: Settings, known: Stability) -> Map:
    settings = _lengthened(problem, settings, 3000, 120)
    rates = rate_grid(problem, settings, known, _affordable(problem, settings, 120))
    found = [
        (d.verdicts, d.converged_at, d.predicted_steps)
        for d in _in_batches(problem, settings, rates, np.array(settings.start), known)
    ]
    verdicts, actual, predicted = (np.concatenate(column) for column in zip(*found, strict=True))
    return Map(rates, np.zeros(0), verdicts, actual, settings, predicted)


def with_momentum(settings: Settings) -> Settings:
    """The solver that the momentum map is about."""
    has_momentum = "beta" in settings.hyperparameters and settings.method.momentum is not None
    return settings if has_momentum else settings.replace(solver="momentum")


def over_momentum(problem: Problem, settings: Settings) -> Map:
    settings = with_momentum(settings)
    settings = settings.replace(steps=min(settings.steps, 500)) if problem.quadratic else settings
    side = int(_affordable(problem, settings, 128**2 if problem.quadratic else 40**2) ** 0.5)
    betas = np.round(np.linspace(0, 0.99, side), 3)
    if problem.quadratic and not settings.is_stochastic(problem.rows):
        boundary = settings.method.model_copy(update={"beta": betas}).local_limit(
            problem.hessian(problem.quadratic.minimum[None])
        )
        highest = 1.1 * boundary.max()
    else:
        boundary, highest = np.zeros(0), 15 * safe_rate(problem, settings)
    rates = np.array([float(f"{rate:.3g}") for rate in np.linspace(0, highest, side + 1)[1:]])
    lrs, run_betas = (part.ravel() for part in np.meshgrid(rates, betas))
    runs = _in_batches(problem, settings, lrs, np.array(settings.start), Stability(""), beta=run_betas)
    verdicts, steps = (
        np.concatenate(column).reshape(side, side)
        for column in zip(*((d.verdicts, d.converged_at) for d in runs), strict=True)
    )
    return Map(rates, betas, verdicts, steps, settings, boundary)


@np.errstate(all="ignore")
def over_starts(frame: Frame, settings: Settings, known: Stability) -> Map:
    """Which minimum each start of a grid ends at, or is closing in on."""
    problem, flat = frame.problem, len(frame.half) == 1
    runs = _affordable(problem, settings, 200 if flat else 48**2)
    grid = frame.grid(runs if flat else int(runs**0.5))
    uv = grid.reshape(-1, grid.shape[-1])
    starts = (
        np.array(settings.start) + ((uv - frame.place(np.array(settings.start))) * frame.half) @ frame.axes.T
    )
    inside = np.isfinite(problem.loss(starts))
    verdicts, ends = np.full(len(uv), "outside the domain", dtype=object), np.full(uv.shape, np.nan)
    found = []
    for diagnosis in _in_batches(
        problem, settings, np.full(inside.sum(), settings.lr or 1.0), starts[inside], known
    ):
        settling = np.isin(diagnosis.verdicts, ["converged", "converging", "local_minimum", "noise_floor"])
        settling &= diagnosis.statistics.target_is_minimum
        found.append(
            (
                diagnosis.verdicts,
                np.where(settling[:, None], frame.place(diagnosis.statistics.target), np.nan),
            )
        )
    verdicts[inside], ends[inside] = (np.concatenate(column) for column in zip(*found, strict=True))

    basin, minima = np.full(len(uv), np.nan), list[Array]()
    left = np.isfinite(ends).all(axis=1)
    while left.any():
        minima.append(ends[left.argmax()])
        basin[left & (np.abs(ends - minima[-1]).max(axis=1) < 0.02)] = len(minima) - 1
        left &= np.isnan(basin)
    ruler, shape = np.linspace(-1, 1, len(grid)), (-1, len(grid))
    return Map(
        ruler,
        np.zeros(1) if flat else ruler,
        verdicts.reshape(shape),
        basin.reshape(shape),
        settings,
        np.array(minima),
        starts.reshape(*shape, problem.size),
    )
