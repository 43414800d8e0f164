"""Fitting a candidate's numbers to a log, and deciding whether it then reproduces the log."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from itertools import product

import numpy as np

from gdviz.numerics.arrays import Array, Indices
from gdviz.replays import thresholds
from gdviz.replays.candidates import DECAY
from gdviz.replays.columns import Order, orders
from gdviz.replays.observed import Observed
from gdviz.replays.simulation import Simulation
from gdviz.text import rounded

Residuals = Callable[[Array, Indices], Array]  # (runs, p) and each run's guess give (runs, m)
GUESSES = 8  # that are improved side by side
ROUND = np.array([1, 1.2, 1.5, 2, 2.5, 3, 4, 5, 6, 7, 8, 9])
NEAR_THE_LIMIT = np.array([0.93, 0.97, 0.99, 0.998, 1.002, 1.01, 1.03, 1.07])


@dataclass(frozen=True, eq=False)
class Fit:
    simulation: Simulation
    order: Order
    parameters: Array
    misfit: float  # on the first rows, as a share of their moves

    @property
    def rate(self) -> float:
        return float(self.parameters[0])

    @property
    def values(self) -> dict[str, float]:
        free = self.simulation.candidate.free
        return {each.name: float(self.parameters[1 + index]) for index, each in enumerate(free)}


def head_rows(simulation: Simulation, seen: Observed) -> int:
    """Enough rows to pin the numbers down, and no more, since each may be many steps away."""
    candidate, size = simulation.candidate, simulation.problem.size
    if seen.gaps[0] * candidate.updates == 1:
        return thresholds.HEAD + 1
    return 2 + -(-(2 + len(candidate.free)) // size)


def search(simulation: Simulation, seen: Observed) -> Fit:
    """The numbers, and the order of the columns, with which it comes closest to the first rows."""
    head = seen.head(head_rows(simulation, seen))
    tried = [simulation.candidate.order] if simulation.candidate.order else orders(head.weights.shape[1])
    weights = head.weights[:, tried]  # (rows, orders, d)
    first = np.abs(head.weights[1] - head.weights[0])
    scale = (first + first.max() / 10 + thresholds.CLEAR * head.error[:2].max(axis=0))[np.array(tried)]

    def residuals(parameters: Array, which: Indices) -> Array:
        """On a scale that turns logarithmic, so that a run that blows up still points to its rate."""
        rows = weights[:, which]
        predicted = simulation.predict(parameters, rows, head.gaps)
        both = np.arcsinh((np.stack([predicted, rows[-len(predicted) :]]) - rows[0]) / scale[which])
        return (both[0] - both[1]).swapaxes(0, 1).reshape(len(which), -1)

    grid = _grid(simulation, weights, head.gaps)
    shape, guesses = grid.shape[:-1], grid.reshape(-1, grid.shape[-1])
    which = np.repeat(np.arange(len(tried)), len(guesses) // len(tried))
    costs = _costs(residuals(guesses, which)).reshape(shape)
    padded = np.pad(costs, [(0, 0), (0, 0), (1, 1)], constant_values=np.inf)
    dips = np.where((costs <= padded[..., :-2]) & (costs <= padded[..., 2:]), costs, np.inf).ravel()
    best = np.argsort(dips, kind="stable")[:GUESSES]
    order_of = which[best]
    found, costs = guesses[best], dips[best]
    # A single step from a known start has given its rate already, so a far miss is final.
    candidate = simulation.candidate
    is_final = head.gaps[0] * candidate.updates == 1 and not (candidate.lead or DECAY in candidate.free)
    if not is_final or costs[0] < (5 * thresholds.FAR) ** 2:
        found, costs = _improved(simulation, lambda values, run: residuals(values, order_of[run]), found)
    # Of orders that fit equally, the problem's own is the likeliest.
    winner = int(np.argmin(costs * (1 + 0.05 * order_of) + 1e-20 * order_of))
    return Fit(simulation, tried[order_of[winner]], found[winner], float(np.sqrt(costs[winner])))


def _grid(simulation: Simulation, weights: Array, gaps: Indices) -> Array:
    """(orders, guesses of the other numbers, rates, p): where to start looking."""
    candidate = simulation.candidate
    gap, (_, count, size) = int(gaps[0]) * candidate.updates, weights.shape
    choices = [free.guesses[: 2 if gap == 1 else None] for free in candidate.free]
    others = np.array(list(product(*choices)))

    rates = _first_rates(simulation, weights, others)
    if gap > 1:
        rates = _round_rates(simulation, rates.min() / gap, rates.max())
    else:
        rates = rates[..., None] * ([0.25, 0.5, 0.75, 1, 1.5, 3] if candidate.lead else [1])
    grid = np.empty((count, len(others), rates.shape[-1], 1 + others.shape[1]))
    grid[..., 0], grid[..., 1:] = rates, others[:, None]
    if not candidate.lead:
        return grid
    # The missing start is zero, or else about where steps like the first logged ones came from.
    pace = (weights[1] - weights[0]) * candidate.lead / gaps[0]
    starts = [0 * pace, weights[0] - pace, weights[0] - pace / 2]
    filled = [np.broadcast_to(start[:, None, None], (*grid.shape[:3], size)) for start in starts]
    return np.concatenate([np.concatenate([grid, start], axis=3) for start in filled], axis=1)


def _first_rates(simulation: Simulation, weights: Array, others: Array) -> Array:
    """(orders, guesses): the rate at which a single step is as long as the first move."""
    single = replace(simulation, candidate=replace(simulation.candidate, lead=0, updates=1))
    count, weights = weights.shape[1], np.repeat(weights, len(others), axis=1)
    rates, twice = np.ones(weights.shape[1]), np.tile(weights[:2], (1, 2, 1))
    # A step is linear in its rate. Steps in turn are nearly so, once the rate is about right.
    for _ in range(2 if simulation.candidate.default_rule.in_turn else 1):
        probes = np.column_stack([np.append(0 * rates, rates), np.tile(others, (2 * count, 1))])
        still, moved = np.split(single.predict(probes, twice, np.ones(1, int))[0], 2)
        wanted = np.abs(weights[1:] - still).max(axis=2) / np.arange(1, len(weights))[:, None]
        first = np.where(wanted[0] > 0, wanted[0], wanted.max(axis=0))
        rates *= np.nan_to_num(first / np.abs(moved - still).max(axis=1), nan=1e-6, posinf=1)
        rates = rates.clip(1e-200, 1e200)
    return rates.reshape(count, -1)


def _round_rates(simulation: Simulation, even: float, at_once: float) -> Array:
    """The rates that people choose. `even` spreads the first move over its steps, `at_once` does not."""
    problem, rule = simulation.problem, simulation.candidate.default_rule
    low, high, near = even / 50, at_once * 20, np.zeros(0)
    if problem.quadratic and rule.rate != "unit step":
        limit = 2 / problem.quadratic.eigenvalues[0]
        low, high, near = min(low, limit / 1000), min(high, limit * 1000), limit * NEAR_THE_LIMIT
    low = max(low, high / 1e8)
    decades = 10.0 ** np.arange(np.floor(np.log10(low)), np.ceil(np.log10(high)))
    return np.sort(np.append(np.outer(decades, ROUND), near))


def _costs(residuals: Array) -> Array:
    """The mean squares, with NaN as infinity."""
    return np.fmin(np.vecdot(residuals, residuals) / residuals.shape[-1], np.inf)


def _improved(
    simulation: Simulation, residuals: Residuals, guesses: Array, rounds: int = 30
) -> tuple[Array, Array]:
    """Levenberg–Marquardt from each guess at once: the numbers, and their mean squared residual."""
    count, size = guesses.shape
    free = simulation.candidate.free
    unbounded = np.full(size - 1 - len(free), np.inf)
    low = np.array([1e-300, *(each.low for each in free), *-unbounded])
    high = np.array([1e300, *(each.high for each in free), *unbounded])
    runs = np.repeat(np.arange(count), size + 1)

    def linearized(points: Array) -> tuple[Array, Array]:
        sizes = np.abs(points)
        starts = sizes[:, 1 + len(free) :]
        starts += starts.max(axis=1, keepdims=True, initial=0) + 1e-2
        nudges = 1e-7 * sizes
        nudged = points[:, None] + np.eye(size + 1, size, -1) * nudges[:, None]
        values = residuals(nudged.reshape(-1, size), runs).reshape(count, size + 1, -1)
        slopes = (values[:, 1:] - values[:, :1]) / nudges[..., None]
        return values[:, 0], np.where(np.isfinite(slopes), slopes, 0).clip(-1e100, 1e100)

    points, damping, stalls = guesses.copy(), np.full(count, 1e-6), np.zeros(count)
    values, slopes = linearized(points)
    costs = _costs(values)
    for done in range(rounds):
        hopeless = done >= 2 and costs.min() > (4 * thresholds.FAR) ** 2 and simulation.candidate.lead == 1
        if hopeless or costs.min() < 1e-17 or (stalls[costs <= 30 * costs.min()] >= 2).all():
            break
        lengths = np.linalg.norm(slopes, axis=2) + 1e-150
        unit = (slopes / lengths[..., None]).clip(-1, 1)  # a length may have underflowed
        pull = np.matvec(unit, np.where(np.isfinite(values), values, 0))
        steps = np.linalg.solve(unit @ unit.mT + damping[:, None, None] * np.eye(size), pull[..., None])
        trial = np.nan_to_num(points - steps[..., 0] / lengths).clip(low, high)
        trial[:, 0] = trial[:, 0].clip(points[:, 0] / 5, points[:, 0] * 5)
        new_values, new_slopes = linearized(trial)
        new_costs = _costs(new_values)
        better = new_costs < costs
        stalls = np.where(new_costs < 0.7 * costs, 0, stalls + np.where(better, 1, 0.7))
        damping = np.where(better, np.maximum(damping / 100, 1e-12), np.maximum(damping * 100, 1e-2))
        points[better], costs[better] = trial[better], new_costs[better]
        values[better], slopes[better] = new_values[better], new_slopes[better]
    return points, costs


def confirmed(fit: Fit, seen: Observed) -> Fit | None:
    """The fit with round numbers, if it reproduces the whole log to the log's own precision."""
    seen, head = seen.ordered(fit.order), head_rows(fit.simulation, seen)
    if not fit.misfit < thresholds.FAR or fit.rate * fit.values.get("decay", 0) > thresholds.STRONGEST_DECAY:
        return None
    if seen.head(head).constant.all():  # those rows gave no rate, and a rate of nothing would fit them
        return None
    for rows in sorted({min(rows, len(seen.steps)) for rows in (head, *thresholds.CHECKS)}):
        # Few rules get past the first rows, and a long log must not run out of work for its length.
        simulation = fit.simulation if rows <= thresholds.CHECKS[0] else fit.simulation.unlimited()
        part = seen.head(rows)
        misses, each, summed = simulation.tolerance(fit.parameters, part)
        worst = _worst(misses, each, summed)
        if rows <= head and not (worst < thresholds.HOPELESS and _is_telling(each, part)):
            return None
        last = rows == len(seen.steps)
        if worst <= 1 and (rows > thresholds.CHECKS[0] or (rows <= head and not last)):
            continue
        parameters = _refitted(simulation, fit.parameters, part, each, summed)
        if parameters is None:
            return None
        fit = replace(fit, parameters=parameters)
    return fit


def reproduces(fit: Fit, seen: Observed) -> bool:
    """Whether it does so with these very numbers."""
    parts = (seen.head(3), seen)
    return all(_worst(*fit.simulation.tolerance(fit.parameters, part)) <= 1 for part in parts)


def _worst(misses: Array, each: Array, summed: Array) -> Array:
    """The largest miss in tolerances. The running sum shows a bias that is under the rounding of one step."""
    shares = np.maximum(np.abs(misses) / each, np.abs(misses.cumsum(axis=0)) / summed)
    return np.fmin(shares, np.inf).max(axis=(0, -1))  # fmin turns NaN into infinity


def _is_telling(tolerance: Array, seen: Observed) -> bool:
    """A rule that is chaotic at these numbers predicts nothing, and would seem to fit any log."""
    travelled = np.ptp(seen.weights, axis=0).max()
    return bool(tolerance.max() <= thresholds.VAGUE * travelled + 5 * thresholds.CLEAR * seen.error.max())


def _refitted(
    simulation: Simulation, guess: Array, seen: Observed, each: Array, summed: Array
) -> Array | None:
    """The roundest numbers that fit about as well as any, if those are within the tolerance."""

    def misses(parameters: Array) -> Array:
        return simulation.misses(parameters, seen.weights, seen.gaps)

    def scaled(found: Array) -> Array:
        shares = np.concatenate([found / each[:, None], found.cumsum(axis=0) / summed[:, None]])
        return shares.swapaxes(0, 1).reshape(found.shape[1], -1)

    best = _improved(simulation, lambda parameters, _: scaled(misses(parameters)), guess[None], 5)[0][0]
    count = len(simulation.candidate.free)
    rounder = [
        [
            rounded(best[0], rate_digits),
            *(rounded(value, digits) for value in best[1 : 1 + count]),
            *best[1 + count :],
        ]
        for rate_digits, digits in sorted(product(range(1, 8), range(1, 5 if count else 2)), key=sum)
    ]
    options = np.array([*rounder, best])
    for index, free in enumerate(simulation.candidate.free):
        options[:, 1 + index] = options[:, 1 + index].clip(free.low, free.high)
    found = misses(options)
    costs = _costs(scaled(found))
    # Weights such as 1 and 2 look heavily rounded. If some numbers give them exactly, no others will do.
    slack = thresholds.ROUNDER if costs[-1] > thresholds.EXACT else thresholds.EXACT
    good = (_worst(found, each[:, None], summed[:, None]) <= 1) & (costs <= 3 * costs[-1] + slack)
    return options[good.argmax()] if good.any() else None


def with_changing_rate(fit: Fit, seen: Observed) -> Fit | None:
    """The same rule with a rate of its own after each row: any schedule, clipping or a line search."""
    seen = seen.ordered(fit.order)
    parameters = np.array([fit.rate, *(free.guesses[0] for free in fit.simulation.candidate.free)])
    for rows in (thresholds.HEAD + 1, len(seen.steps)):
        part = seen.head(rows)
        simulation = fit.simulation if rows <= thresholds.HEAD + 1 else fit.simulation.unlimited()
        factors = _factors(simulation, parameters, part)
        simulation = replace(simulation, factors=factors)
        misses, each, _ = simulation.tolerance(parameters, part)
        moves = np.abs(np.diff(part.weights, axis=0))
        each += np.where(part.gaps > 1, thresholds.UNEVEN_RATE, 0)[:, None] * moves
        rate_error = (each / moves).min(axis=1, keepdims=True, where=moves > 0, initial=1)
        each += rate_error * moves
        clear = part.clear
        if not (np.abs(misses) <= each).all() or (factors[clear] <= 0).any() or clear.sum() < 3:
            return None
    # Along a straight line every step is downhill or uphill, so only a rate with one peak is a schedule.
    rates = factors[clear]
    lowest_of_peaks = np.minimum(np.maximum.accumulate(rates), np.maximum.accumulate(rates[::-1])[::-1])
    if seen.is_straight and (rates < 0.8 * lowest_of_peaks).any():
        return None
    factors = np.where(clear, factors, np.interp(np.arange(len(clear)), np.flatnonzero(clear), rates))
    parameters[0] *= rates.max()
    return replace(fit, simulation=replace(simulation, factors=factors / rates.max()), parameters=parameters)


def _factors(simulation: Simulation, parameters: Array, seen: Observed) -> Array:
    """Newton's method on every stretch at once. A single step is linear in its rate: one round does."""
    factors, error = np.ones(len(seen.gaps)), seen.error[1:] + seen.error[:-1]
    pair = np.tile(parameters, (2, 1))
    pair[1, 0] *= 1 + 1e-5
    single = seen.gaps.max() == 1
    for _ in range(1 if single else 10):
        misses = replace(simulation, factors=factors).misses(pair, seen.weights, seen.gaps) / error[:, None]
        slopes = (misses[:, 1] - misses[:, 0]) / 1e-5
        change = np.nan_to_num(
            -np.vecdot(slopes, misses[:, 0]) / np.vecdot(slopes, slopes), posinf=0, neginf=0
        )
        factors = factors * (1 + (change if single else change.clip(-0.7, 1)))
    return factors
