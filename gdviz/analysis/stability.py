"""The learning rate from which a solver is unstable on a quadratic, where theory gives one."""

from collections.abc import Callable
from dataclasses import dataclass
from itertools import islice

import numpy as np

from gdviz.engine import batches
from gdviz.problems.base import Array, Problem
from gdviz.problems.bowl import Bowl, squared_norm
from gdviz.problems.fit import CONVENTIONS
from gdviz.problems.linear import Linear
from gdviz.settings import Settings
from gdviz.text import rounded

STABLE = 1 + 1e-9  # flat and very shallow directions have a radius of 1, give or take rounding
AFFORDABLE = 40_000  # batches × weights³ in the epoch's product


@dataclass(frozen=True)
class Stability:
    """The note says where the limit comes from, or why there is none. It has {lr} for the rate's symbol."""

    note: str
    limit: float | None = None
    smooth_below: float | None = None  # above this, the run crosses the valley at every step
    best: float | None = None  # the rate with the best worst case
    radius: Callable[[Array], Array] | None = (
        None  # the growth per `span` steps, where the limit does not tell
    )
    span: int = 1
    mean_square: bool = False  # a limit on the average of many runs; one run may survive above it


def stability(problem: Problem, settings: Settings) -> Stability:
    rule, bowl = settings.rule, problem.bowl
    if rule.rate is None:
        return Stability("This solver chooses its own step, so it has no learning rate.")
    if rule.adaptive:
        return Stability(
            "Adaptive solvers have no such limit: their steps are bounded, yet may never settle."
        )
    if not bowl:
        return Stability("The curvature changes from place to place, so no one limit holds everywhere.")
    with np.errstate(all="ignore"):
        if settings.is_stochastic(problem.rows):
            return _stochastic(problem, bowl, settings)
        if rule.limit:
            return _by_recurrence(bowl, settings)
        return _sequential(problem.hessian(bowl.centre))


def row_curvatures(problem: Linear, size: int) -> Array:
    """The curvature that each row would give a batch of this size, if the batch were all like it."""
    factor = 2 * size * CONVENTIONS[problem.convention].factor(size)
    return factor * (squared_norm(problem.matrix) + problem.ridge)


def _by_recurrence(bowl: Bowl, settings: Settings) -> Stability:
    rule = settings.rule
    assert rule.limit and rule.recurrence
    if rule.rate == "share":
        return Stability(
            "Newton's step already points at the optimum, so it is stable while {lr} < 2.", 2, 1, 1
        )
    steep, shallow = float(bowl.curvatures[0]), float(bowl.curvatures[-1])
    limit = rounded(rule.limit(**settings.knobs) / steep, 14)
    if not any(settings.knobs.values()):
        return Stability("Stable while {lr} < 2/L.", limit, limit / 2, 2 / (steep + shallow))
    rates = limit * np.geomspace(1e-4, 1, 2000)
    h = rates[:, None] * [steep, shallow]
    m = rule.recurrence(h, **settings.knobs)[0]
    root = np.sqrt((m * m - 4 * h).astype(complex))
    worst = np.maximum(np.abs(1 - 2 * h / (m + root)), np.abs(1 - (m + root) / 2)).max(axis=1)
    best = float(np.median(rates[worst <= worst.min() + 1e-15]))  # momentum is equally good over a range
    formula = "2(1 + β)/L" if rule.name == "momentum" else "2(1 + β)/((1 + 2β)L)"
    return Stability(f"Stable while {{lr}} < {formula}.", limit, best=best)


def _sequential(hessian: Array) -> Stability:
    size = len(hessian)
    if size > 20:
        return Stability("The limit is too costly to find for so many weights.")

    def radius(rates: Array) -> Array:
        sweep = np.tile(np.eye(size), (len(rates), 1, 1))
        for i in range(size):
            sweep[:, i] -= rates[:, None] * (hessian[i] @ sweep)
        return _spectral_radius(sweep)

    note = (
        "Stable while one sweep over the weights shrinks every error. This is not the limit of plain descent."
    )
    return Stability(note, _first_crossing(radius, 2 / hessian.diagonal().max()), radius=radius)


def _stochastic(problem: Problem, bowl: Bowl, settings: Settings) -> Stability:
    if settings.solver not in ("gd", "sgd") or not isinstance(problem, Linear):
        return Stability("No limit is known for this solver with mini-batches.")
    if settings.order == "shuffle":
        return Stability("No exact limit is known for reshuffled rows. Fixed and random order have one.")
    size = settings.rows_per_step(problem.rows)
    if settings.order == "random":
        return _mean_square(problem, bowl, size)
    span = -(-problem.rows // size)
    if span * max(problem.size, 3) ** 3 > AFFORDABLE * 3:
        return Stability("The limit is too costly to find for so many rows and weights.")
    hessians = np.stack(
        [problem.batch(rows).hessian(bowl.centre) for rows in islice(batches(settings, problem.rows), span)]
    )

    def radius(rates: Array) -> Array:
        steps = np.eye(problem.size) - rates[:, None, None, None] * hessians
        while steps.shape[1] > 1:  # multiply neighbours, later on the left, until one epoch is left
            pairs = steps.shape[1] // 2 * 2
            steps = np.concatenate([steps[:, 1:pairs:2] @ steps[:, 0:pairs:2], steps[:, pairs:]], axis=1)
        return _spectral_radius(steps[:, 0])

    note = "Stable while a whole epoch shrinks every error. The limit is the first rate at which it does not."
    safe = 2 / np.linalg.eigvalsh(hessians).max()
    return Stability(note, _first_crossing(radius, safe), radius=radius, span=span)


def _mean_square(problem: Linear, bowl: Bowl, size: int) -> Stability:
    """The squared error's mean obeys I − ηA + η²B, which is stable up to η = 1 / λmax(A⁻¹B)."""
    rank = len(bowl.curvatures)
    if rank > 16 or problem.rows * rank**2 > 5e7:
        return Stability("The limit is too costly to find for so many rows and weights.")
    convention = CONVENTIONS[problem.convention]
    rows = problem.matrix @ bowl.axes * np.sqrt(2 * size * convention.factor(size))
    outer = (rows[:, :, None] * rows[:, None, :]).reshape(problem.rows, -1)
    mean = outer.mean(axis=0)
    covariance = (outer.T @ outer / problem.rows - np.outer(mean, mean)).reshape((rank,) * 4)
    curvatures = bowl.curvatures * problem.batch_share(size)
    b = (
        np.diag(np.outer(curvatures, curvatures).ravel())
        + covariance.transpose(0, 2, 1, 3).reshape(rank**2, -1) / size
    )
    a = np.sqrt(np.add.outer(curvatures, curvatures).ravel())
    note = "A limit on the mean squared error. Just above it, a run spikes and may come back."
    return Stability(note, float(1 / np.linalg.eigvalsh(b / np.outer(a, a))[-1]), mean_square=True)


def _spectral_radius(matrices: Array) -> Array:
    finite = np.isfinite(matrices).all(axis=(1, 2))
    return np.where(
        finite, np.abs(np.linalg.eigvals(np.nan_to_num(matrices) * finite[:, None, None])).max(axis=1), np.inf
    )


def _first_crossing(radius: Callable[[Array], Array], safe: float) -> float | None:
    """The lowest unstable rate above one that is known to be safe. The radius need not be monotone."""
    for doubling in range(30):
        rates = safe * np.geomspace(2**doubling, 2 ** (doubling + 1), 96)
        if (unstable := radius(rates) > STABLE).any():
            for _ in range(9):
                first = max(1, int(unstable.argmax()))
                rates = np.linspace(rates[first - 1], rates[first], 9)
                unstable = radius(rates) > STABLE
            return rounded(float(rates[-1]), 9)
    return None
