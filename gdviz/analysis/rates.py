"""Choosing a start and learning rates that suit a problem."""

import numpy as np

from gdviz import engine
from gdviz.analysis.evidence import norm, widths
from gdviz.analysis.stability import Stability, row_curvatures
from gdviz.errors import InputError
from gdviz.problems.base import Array, Problem
from gdviz.problems.fit import WeightedSum
from gdviz.problems.linear import Linear
from gdviz.settings import Settings
from gdviz.text import count, point, rounded, rounded_down


@np.errstate(all="ignore")
def complete(problem: Problem, settings: Settings) -> Settings:
    """Check that the settings suit the problem, and fill in the start and the rate."""
    rule = settings.rule
    if reason := rule.declines(problem):
        raise InputError(reason)
    if (settings.batch_size or rule.batch_size) and not problem.rows:
        raise InputError(
            "A typed loss has no rows to draw batches from. Choose a solver that uses the whole gradient."
        )
    start = np.array(settings.start) if settings.start is not None else problem.default_start
    if settings.random_start:
        start = random_start(problem, settings.seed)
    if len(start) != problem.size:
        raise InputError(
            f"The start has {count(len(start), 'number')}, but this problem has {count(problem.size, 'weight')}."
        )
    if not (np.isfinite(problem.loss(start)) and np.abs(start).max() < 1e100):
        raise InputError(f"The loss has no usable value at the start {point(start)}. Start somewhere else.")
    settings = settings.but(start=tuple(start.tolist()), random_start=False)
    if rule.name == "closed_form":
        return settings.but(steps=1)
    return settings if settings.lr or not rule.rate else settings.but(lr=safe_rate(problem, settings))


def random_start(problem: Problem, seed: int) -> Array:
    """A point of the landscape's window or, on a bowl, about as high up as the default start."""
    random = np.random.RandomState(seed)
    if problem.window:
        points = random.uniform(*np.transpose(problem.window), size=(64, problem.size))
        start = points[np.isfinite(problem.loss(points)).argmax()]
    else:
        bowl, direction = problem.bowl, random.normal(size=problem.size)
        assert bowl
        height = max(float(bowl.gap(problem.default_start)), np.nan_to_num(problem.relief, posinf=0)) or 1.0
        direction = (
            direction / norm(direction) / np.sqrt(np.maximum(problem.hessian(bowl.centre).diagonal(), 1e-100))
        )
        start = bowl.centre + direction * np.sqrt(2 * height)
    return np.array([rounded(value, 6) for value in start])


def steepness(problem: Problem, settings: Settings) -> float:
    """The largest curvature that the run is likely to meet."""
    start, optimum = np.array(settings.start), problem.optimum.weights
    if problem.bowl:
        steep = float(problem.bowl.curvatures[0])
    else:
        # Logistic regression is steepest at zero weights, so that bounds it everywhere.
        places = [0 * start] if problem.convex else [start, start if optimum is None else optimum]
        steep = float(
            np.abs(
                np.linalg.eigvalsh(np.nan_to_num(problem.hessian(np.array(places)), posinf=0, neginf=0))
            ).max()
        )
        if not problem.convex:  # where nothing curves, one step should still not cross the whole window
            steep = (
                max(steep, float(norm(np.nan_to_num(problem.gradient(start))) / norm(widths(problem))) * 10)
                or 1.0
            )
    if settings.is_stochastic(problem.rows):
        size = settings.rows_per_step(problem.rows)
        smallest = size if settings.order == "random" else problem.rows % size or size
        if isinstance(problem, Linear):
            worst = row_curvatures(problem, size).max()
        else:
            worst = (
                (problem.matrix**2).sum(axis=1).max() / 4 if isinstance(problem, WeightedSum) else 4 * steep
            )
        steep = steep * problem.batch_share(size) + worst / smallest
    return float(steep)


@np.errstate(all="ignore")
def safe_rate(problem: Problem, settings: Settings) -> float:
    """A rate that makes steady progress from the start in `settings`."""
    rule, start = settings.rule, np.array(settings.start)
    if rule.rate == "share":
        return 0.1 if settings.is_stochastic(problem.rows) else 1.0
    rate = rule.usual_rate / steepness(problem, settings)
    if rule.rate == "length":
        reach = widths(problem) / 3
        if problem.bowl:
            reach = np.sqrt(2 * problem.bowl.gap(start) / problem.hessian(start).diagonal())
        length = rule.usual_rate * (float(np.nanmin(reach)) or 1.0) / 10
        rate = min(length, rate) if rule.name == "radam" else length  # its first steps are not normalised
        if decay := settings.knobs.get("weight_decay"):
            rate = min(rate, 0.1 / decay)
    elif "beta" in settings.knobs and settings.is_stochastic(problem.rows):
        rate *= 1 - settings.knobs["beta"]  # momentum adds up the noise too
    if not problem.convex:  # curvature is only local, so try it, and back off until it stays below its start
        rates = rate / 3.0 ** np.arange(8)
        trace = engine.run(problem, settings.but(steps=40, tolerance=None, patience=None), rates)
        calm = (trace.stops != "domain") & (
            trace.losses[len(trace.losses) // 2 :].max(axis=0) <= trace.losses[0]
        )
        rate = rates[calm.argmax() if calm.any() else -1]
    return rounded_down(float(np.clip(rate, 1e-290, 1e290)))


def ladder(problem: Problem, settings: Settings, stability: Stability, rungs: int) -> Array:
    """About so many round rates, evenly spaced in their logarithm and closer together at the limit."""
    limit, safe = stability.limit, safe_rate(problem, settings)
    if limit:
        low, high = min(limit / 200, safe / 10), limit * 3
        edge = [
            rounded(limit * (1 + offset), 3)
            for offset in (-0.05, -0.03, -0.02, -0.01, -0.002, 0.01, 0.02, 0.03, 0.05)
        ]
        special = [limit, safe, *edge[:: 1 if rungs > 60 else 4]]
    else:
        low, high, special = (
            safe / 100,
            safe * (30 if problem.quadratic and not settings.rule.adaptive else 100),
            [safe],
        )
    even = np.geomspace(low, high, max(2, rungs - len(special)))
    return np.unique([*(rounded(rate) for rate in even), *special])
