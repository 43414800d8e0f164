"""Choosing a start and learning rates that suit a problem."""

import numpy as np

from gdviz import budgets, engine
from gdviz.engine.settings import Settings
from gdviz.errors import InputError
from gdviz.numerics.arrays import Array
from gdviz.numerics.quadratic import norm
from gdviz.problems.base import Problem
from gdviz.solvers.theory import Stability
from gdviz.text import count, point, rounded, rounded_down

NEAR_THE_LIMIT = (-0.05, -0.03, -0.02, -0.01, -0.002, 0.01, 0.02, 0.03, 0.05)


@np.errstate(all="ignore")
def resolve(problem: Problem, settings: Settings) -> Settings:
    """Check that the settings suit the problem, and fill in the start and the rate."""
    method = settings.method
    if reason := method.skip(problem):
        raise InputError(reason)
    if (settings.batch_size or method.batch_size) and not problem.rows:
        raise InputError("A typed loss has no rows to draw batches from. Use plain gradient descent.")
    start = np.array(settings.start) if settings.start is not None else problem.default_start
    if settings.random_start:
        start = random_start(problem, settings.seed)
    if len(start) != problem.size:
        has, needs = count(len(start), "number"), count(problem.size, "weight")
        raise InputError(f"The start has {has}, but this problem has {needs}. Give one number for each.")
    if not (np.isfinite(problem.loss(start)) and np.abs(start).max() < 1e100):
        raise InputError(f"The loss has no usable value at the start {point(start)}. Start somewhere else.")
    settings = settings.replace(start=tuple(start.tolist()), random_start=False)
    if not method.iterative:
        return settings.replace(steps=1, tolerance=None, patience=None)
    return settings if settings.lr or not method.rate else settings.replace(lr=safe_rate(problem, settings))


def random_start(problem: Problem, seed: int) -> Array:
    """A point of the landscape's window or, on a bowl, about as high up as the default start."""
    random = np.random.RandomState(seed)
    if problem.window:
        low, high = np.transpose(problem.window)
        points = random.uniform(low, high, size=(64, problem.size))
        start = points[np.isfinite(problem.loss(points)).argmax()]
    else:
        quadratic, direction = problem.quadratic, random.normal(size=problem.size)
        assert quadratic
        default_gap = float(quadratic.gap(problem.default_start))
        height = max(default_gap, np.nan_to_num(problem.loss_scale, posinf=0)) or 1.0
        diagonal = problem.hessian(quadratic.minimum).diagonal()
        reach = np.sqrt(2 * height / np.where(diagonal > 0, diagonal, 1))
        start = quadratic.minimum + direction / norm(direction) * reach
    return np.array([rounded(value, 6) for value in start])


@np.errstate(all="ignore")
def safe_rate(problem: Problem, settings: Settings) -> float:
    """A rate that makes steady progress from the start in `settings`."""
    method, start, batches = settings.method, np.array(settings.start), settings.batches(problem.rows)
    rate = float(np.clip(method.safe_rate(problem, start, batches), 1e-280, 1e280))
    if not method.trusts_safe_rate(problem, start, batches):
        rate = _tried(problem, settings, rate)
    return rounded_down(rate)


def _tried(problem: Problem, settings: Settings, rate: float) -> float:
    """The largest of this rate and some smaller ones that gets nearly as low as any, and stays there."""
    # If Newton's method heads for a saddle, a smaller rate only gets there later.
    newton = settings.method.rate == "full step" and not problem.convex
    rates = np.array([rounded_down(rate / 3**power) for power in range(3 if newton else 8)])
    steps = int(np.clip(budgets.RATE_TRIAL / engine.step_cost(problem, settings), 20, 200))
    plain = settings.replace(steps=steps, schedule="constant", rate_changes=(), tolerance=None, patience=None)
    trace = engine.run(problem, plain, rates)
    gains = trace.losses[0] - trace.losses[len(trace.losses) * 3 // 4 :].max(axis=0)
    gains[trace.stops == "domain"] = -np.inf
    enough = 0 if problem.optimum.loss is None else 0.9 * max(gains.max(), 0)
    return float(rates[(gains >= enough).argmax()] if gains.max() >= 0 else rates[0 if newton else -1])


@np.errstate(all="ignore")
def rate_grid(problem: Problem, settings: Settings, stability: Stability, grid_size: int) -> Array:
    """About so many round rates, evenly spaced in their logarithm and closer together at the limit."""
    limit, safe = stability.limit, safe_rate(problem, settings)
    if limit:
        low, high = min(limit / 200, safe / 10), limit * 3
        edge = [rounded(limit * (1 + offset), 3) for offset in NEAR_THE_LIMIT]
        special = [limit, safe, *edge[:: 1 if grid_size > 60 else 4]]
    else:
        factor = 30 if problem.is_quadratic and settings.method.rate != "unit step" else 100
        low, high = safe / 100, safe * factor
        special = [safe]
    even = np.geomspace(low, high, max(2, grid_size - len(special)))
    return np.unique([*(rounded(rate) for rate in even), *special])
