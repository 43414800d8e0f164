"""The learning rate from which a solver is unstable on a quadratic, where theory gives one."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from itertools import islice

import numpy as np

from gdviz.engine import batches
from gdviz.engine.settings import Settings
from gdviz.numerics.objective import Array
from gdviz.numerics.quadratic import Quadratic, squared_norm
from gdviz.problems.base import Problem
from gdviz.problems.fit import CONVENTIONS, LinearModel
from gdviz.problems.linear import Linear
from gdviz.text import rounded

STABLE = 1 + 1e-9  # flat and very shallow directions have a radius of 1, give or take rounding
AFFORDABLE = 120_000  # batches × weights³ in the epoch's product
TOO_COSTLY = "The limit is too costly to find for so many rows and weights."


@dataclass(frozen=True)
class Stability:
    """The note says where the limit comes from, or why there is none. It has {lr} for the rate's symbol."""

    note: str
    limit: float | None = None
    smooth_below: float | None = None  # above this, the run crosses the valley at every step
    best: float | None = None  # the rate with the best worst case
    radius: Callable[[Array], Array] | None = None  # growth per `span` steps, where the limit does not tell
    span: int = 1
    mean_square: bool = False  # a limit on the average of many runs; one run may survive above it
    safe_below: float = 0.0  # proven stable, though the limit may be higher or unknown


def stability(problem: Problem, settings: Settings) -> Stability:
    rule, quadratic = settings.method, problem.quadratic
    if rule.rate is None:
        return Stability("This solver chooses its own step, so it has no learning rate.")
    if rule.adaptive:
        return Stability("Adaptive solvers have no such limit: their steps are bounded, yet may not settle.")
    if not quadratic:
        note = "The curvature changes from place to place, so no one limit holds everywhere."
        if problem.is_quadratic:
            note = "This loss has no minimum for any rate to reach."
        if isinstance(problem, LinearModel) and settings.solver in ("gd", "sgd"):
            return Stability(note, safe_below=2 / steepest_batch(problem, problem.rows))
        return Stability(note)
    with np.errstate(all="ignore"):
        if settings.is_stochastic(problem.rows):
            return _stochastic(problem, quadratic, settings)
        if rule.limit:
            return _by_recurrence(quadratic, settings)
        return _sequential(problem.hessian(quadratic.minimum))


def steepest_batch(problem: LinearModel, size: int) -> float:
    """The curvature of a batch of this size whose rows are all like the longest. No batch has more."""
    longest = float(squared_norm(problem.matrix).max())
    if isinstance(problem, Linear):
        return 2 * size * CONVENTIONS[problem.convention].factor(size) * (longest + problem.ridge)
    return longest / 4 or 1.0  # the sigmoid's slope is at most ¼


def _by_recurrence(quadratic: Quadratic, settings: Settings) -> Stability:
    rule = settings.method
    assert rule.limit and rule.recurrence
    if rule.rate == "share":
        note = "Newton's step already points at the optimum, so it is stable while {lr} < 2."
        return Stability(note, limit=2, smooth_below=1, best=1)
    steep, shallow = float(quadratic.eigenvalues[0]), float(quadratic.eigenvalues[-1])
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


def sweep_radius(hessians: Array, rates: Array) -> Array:
    """The growth per sweep when the weights are updated in turn, given one Hessian or one for each rate."""
    size = hessians.shape[-1]
    sweep = np.tile(np.eye(size), (len(rates), 1, 1))
    for i in range(size):
        sweep[:, i] -= rates[:, None] * np.vecmat(hessians[..., i, :], sweep)
    return _spectral_radius(sweep)


def _sequential(hessian: Array) -> Stability:
    safe = float(2 / hessian.diagonal().max())  # up to here, each single update lowers the loss
    if len(hessian) > 20:
        return Stability("The limit is too costly to find for so many weights.", safe_below=safe)
    radius = partial(sweep_radius, hessian)
    note = "Stable while a sweep over the weights shrinks every error. Plain descent has another limit."
    return Stability(note, _first_crossing(radius, safe), radius=radius)


def _stochastic(problem: Problem, quadratic: Quadratic, settings: Settings) -> Stability:
    if settings.solver not in ("gd", "sgd") or not isinstance(problem, Linear):
        safe = (
            2.0 if settings.method.rate == "share" else 0.0
        )  # Newton cannot overshoot a batch's own optimum
        return Stability("No limit is known for this solver with mini-batches.", safe_below=safe)
    size = settings.rows_per_step(problem.rows)
    found = Stability("No exact limit is known for reshuffled rows. Fixed and random order have one.")
    if settings.order != "shuffle":
        found = (
            _mean_square(problem, quadratic, size)
            if settings.order == "random"
            else _epoch(problem, settings)
        )
    if found.mean_square and found.limit:
        return replace(found, safe_below=found.limit)
    return replace(found, safe_below=2 / steepest_batch(problem, size))  # no batch can overshoot


def _epoch(problem: Linear, settings: Settings) -> Stability:
    span = -(-problem.rows // settings.rows_per_step(problem.rows))
    if span * max(problem.size, 3) ** 3 > AFFORDABLE:
        return Stability(TOO_COSTLY)
    epoch = islice(batches(settings, problem.rows), span)
    hessians = np.stack([problem.batch(rows).hessian(problem.quadratic.minimum) for rows in epoch])

    def radius(rates: Array) -> Array:
        steps = np.eye(problem.size) - rates[:, None, None, None] * hessians
        while steps.shape[1] > 1:  # multiply neighbours, later on the left, until one epoch is left
            pairs = steps.shape[1] // 2 * 2
            steps = np.concatenate([steps[:, 1:pairs:2] @ steps[:, 0:pairs:2], steps[:, pairs:]], axis=1)
        return _spectral_radius(steps[:, 0])

    note = "Stable while a whole epoch shrinks every error. The limit is the first rate at which it does not."
    safe = 2 / np.linalg.eigvalsh(hessians).max()
    return Stability(note, _first_crossing(radius, safe), radius=radius, span=span)


def _mean_square(problem: Linear, quadratic: Quadratic, size: int) -> Stability:
    """The squared error's mean obeys I − ηA + η²B, which is stable up to η = 1 / λmax(A⁻¹B)."""
    rank = len(quadratic.eigenvalues)
    if rank > 16 or problem.rows * rank**2 > 5e7:
        return Stability(TOO_COSTLY)
    convention = CONVENTIONS[problem.convention]
    rows = problem.matrix @ quadratic.eigenvectors * np.sqrt(2 * size * convention.factor(size))
    outer = (rows[:, :, None] * rows[:, None, :]).reshape(problem.rows, -1)
    mean = outer.mean(axis=0)
    covariance = (outer.T @ outer / problem.rows - np.outer(mean, mean)).reshape((rank,) * 4)
    eigenvalues = quadratic.eigenvalues * problem.batch_share(size)
    noise = covariance.transpose(0, 2, 1, 3).reshape(rank**2, -1) / size
    b = np.diag(np.outer(eigenvalues, eigenvalues).ravel()) + noise
    a = np.sqrt(np.add.outer(eigenvalues, eigenvalues).ravel())
    note = "A limit on the mean squared error. Just above it, a run spikes and may come back."
    return Stability(note, float(1 / np.linalg.eigvalsh(b / np.outer(a, a))[-1]), mean_square=True)


def _spectral_radius(matrices: Array) -> Array:
    finite = np.all(np.isfinite(matrices), axis=(1, 2))
    eigenvalues = np.linalg.eigvals(np.where(finite[:, None, None], matrices, 0))
    return np.where(finite, np.abs(eigenvalues).max(axis=1), np.inf)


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
