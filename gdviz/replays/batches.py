"""Mini-batches in an order that the log does not give. Such steps cannot be rerun, but they can be tested."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from gdviz.numerics.arrays import Array, Indices
from gdviz.problems.linear import LinearModel
from gdviz.replays import mistakes, thresholds
from gdviz.replays.candidates import ADAM, BETA, MOMENTUM, PLAIN, POWER, Candidate
from gdviz.replays.fitting import Fit
from gdviz.replays.observed import Observed, unpredicted
from gdviz.replays.thresholds import TESTED_STEPS, TESTED_WEIGHTS
from gdviz.solvers.base import State
from gdviz.text import rounded

SIZES = (1, 32, 16, 8, 4, 10, 2, 5, 20, 64, 50, 100, 128, 256)  # the likeliest first
SIMULATED = 32


@dataclass(frozen=True)
class Shuffled:
    """`candidate` has the batch size. Unless `exact`, that and the numbers are estimates."""

    candidate: Candidate
    rate: float
    values: dict[str, float]
    exact: bool = False
    likelihood: float = 0.0  # its logarithm, for each logged step


def _slopes(model: LinearModel, scores: Array, y: Array) -> Array:
    """The slope of each row's loss by its score."""
    if model.criterion.classifies:
        return model.criterion.slope(scores * (2 * y - 1)) * (2 * y - 1)
    return model.criterion.slope(scores - y)


def row_gradients(model: LinearModel, weights: Array, rows: Indices | slice = slice(None)) -> Array:
    """(points, rows, d): the gradient that a batch of each single row would give."""
    design = model.design.matrix[rows]
    slopes = _slopes(model, weights @ design.T, model.sample.y[rows])
    # With the rows along the last axis, NumPy's inner loops are long.
    gradients = slopes[:, None] * np.ascontiguousarray(design.T) + (model.ridge * weights)[..., None]
    gradients *= model.criterion.weight(1)
    return gradients.mT


def sizes_in_order(model: LinearModel, seen: Observed) -> list[int]:
    """The batch sizes whose first or second batch, with the rows in order, points along the first step."""
    if model.rows < 2:
        return []
    sums = row_gradients(model, seen.weights[:1], slice(2048))[0].cumsum(axis=0)
    step, sizes = seen.weights[1] - seen.weights[0], []
    second_ends = np.minimum(2 * np.arange(1, len(sums)), len(sums)) - 1  # the last batch may be short
    for batches in (sums[:-1], sums[second_ends] - sums[:-1]):
        lengths = np.linalg.norm(batches, axis=1) * np.linalg.norm(step)
        sines = np.sqrt(np.abs(1 - (batches @ step / lengths) ** 2))
        blur = thresholds.MARGIN * np.linalg.norm(seen.error[:2]) / np.linalg.norm(step) + 1e-4
        sizes += [int(size) + 1 for size in np.argsort(sines)[:3] if sines[size] < blur]
    return sizes


def single_rows(model: LinearModel, seen: Observed) -> Shuffled | None:
    """SGD: every step is the rate times the gradient of some row."""
    count = min(len(seen.gaps), TESTED_STEPS, thresholds.ROW_GRADIENTS // (model.rows * model.size))
    if count < 3 or seen.gaps.max() > 1:
        return None
    chosen = np.linspace(0, len(seen.gaps) - 1, count).astype(int)
    before, moves = seen.weights[chosen], -np.diff(seen.weights, axis=0)[chosen]
    gradients = row_gradients(model, before)
    error = (seen.error[chosen] + seen.error[chosen + 1]) + thresholds.STEP_SHARE * np.abs(moves)
    rates = np.vecdot(gradients, (moves / error**2)[:, None]) / np.vecdot(
        gradients, gradients / error[:, None] ** 2
    )
    slack = 2 * thresholds.MARGIN * error[:, None]
    parallel = (np.abs(rates[..., None] * gradients - moves[:, None]) <= slack).all(axis=2)
    if not parallel.any(axis=1).all():
        return None
    clearest = int((np.abs(moves) / error).max(axis=1).argmax())
    # Rounding the weights also changes each row's gradient.
    blur = np.abs(row_gradients(model, before + seen.error[chosen]) - gradients)
    for rate in rates[clearest, parallel[clearest]][:40].tolist():
        for digits in (2, 3, 8):
            lr = rounded(rate, digits)
            near = np.abs(lr * gradients - moves[:, None]) <= slack + abs(lr) * thresholds.MARGIN * blur
            matches = near.all(axis=2)
            if lr and matches.any(axis=1).all() and np.median(matches.mean(axis=1)) < 0.4:
                variant = mistakes.WrongSign() if lr < 0 else None
                return Shuffled(Candidate(variant=variant, batch_size=1), abs(lr), {}, exact=True)
    return None


def noisy_steps(model: LinearModel, seen: Observed, adaptive: bool) -> Shuffled | None:
    """Each step is the gradient's, plus noise of the size and shape that batches of these rows have."""
    count = min(len(seen.gaps), TESTED_STEPS)
    if count < thresholds.FEWEST_STEPS or seen.gaps[:count].max() > 1 or model.rows < 3:
        return None
    if seen.is_smooth or _is_predictable(seen.weights[: count + 1, :TESTED_WEIGHTS]):
        return None
    most = max(50, thresholds.ROW_GRADIENTS // (4 * count * model.size))
    sampled = np.linspace(0, model.rows - 1, min(model.rows, most)).astype(int)
    weights, shown = seen.weights[: count + 1], slice(TESTED_WEIGHTS)
    each = row_gradients(model, weights[:-1], sampled)[..., shown]
    each -= each.mean(axis=1, keepdims=True)
    to_mean = model.criterion.weight(1) / model.criterion.weight(model.rows) / model.rows
    gradient, covariance = to_mean * model.gradient(weights[:-1])[:, shown], each.mT @ each / len(sampled)
    if not (np.isfinite(covariance).all() and np.abs(covariance).max() < 1e200):
        return None
    moves, error = np.diff(weights, axis=0)[:, shown], seen.error[1 : count + 1, shown]
    solvers = _scales(gradient, covariance) if adaptive else [("gd", np.ones_like(gradient))]
    found = [_regressed(model, name, moves, error, scales, gradient, covariance) for name, scales in solvers]
    return max(filter(None, found), key=lambda each: each.likelihood, default=None)


def _is_predictable(weights: Array) -> bool:
    """Whether each change of pace follows from the two rows before it, as no draw of a batch would."""
    left, changes = unpredicted(weights), np.diff(weights, 2, axis=0)
    return left is not None and bool(np.linalg.norm(left) < thresholds.PREDICTABLE * np.linalg.norm(changes))


def _scales(gradient: Array, covariance: Array) -> Iterator[tuple[str, Array]]:
    """What each adaptive solver is expected to have divided its steps by."""
    t = np.arange(len(gradient))
    age = t[:, None] - t
    moving_averages = [np.tril(((1 - beta2) * beta2**t)[age]) for beta2 in (0.999, 0.99)]
    for size in (1, 4, 16, 64):
        squares = gradient**2 + covariance.diagonal(axis1=1, axis2=2) / size
        adam, rmsprop = (average @ squares for average in moving_averages)
        yield "adam", np.sqrt(adam / (1 - 0.999 ** (t + 1))[:, None]) * (1 - 0.9 ** (t + 1))[:, None] / 0.1
        yield "rmsprop", np.sqrt(rmsprop)
        yield "adagrad", np.sqrt(squares.cumsum(axis=0))


def _regressed(
    model: LinearModel,
    solver: str,
    moves: Array,
    error: Array,
    scales: Array,
    gradient: Array,
    covariance: Array,
) -> Shuffled | None:
    """Fit step = β · last step − rate · gradient, weighted by the covariance of the rows' gradients."""
    steps, last = (moves * scales)[1:], (moves * scales)[:-1]
    gradient, covariance, (count, size) = gradient[1:], covariance[1:], steps.shape
    if not (np.isfinite(steps).all() and steps.any() and (scales > 0).all()):
        return None
    # The rounding of the log is noise too, and matters along directions in which the rows all agree.
    variances = covariance.diagonal(axis1=1, axis2=2)
    pace = np.median(np.sum(steps**2, axis=1) / np.sum(gradient**2 + variances, axis=1))
    floor = 1e-9 * variances + (error * scales)[1:] ** 2 / max(pace, 1e-200) + 1e-200
    root = np.linalg.cholesky(covariance + floor[..., None] * np.eye(size))
    white = np.linalg.solve(root, np.stack([steps, -gradient, last], axis=2))
    target, terms = white[..., 0].ravel(), white[..., 1:].reshape(-1, 2)
    inverse = np.linalg.pinv(terms.T @ terms)
    rate, beta = inverse @ (target @ terms)
    rate_error, beta_error = np.sqrt(np.mean((target - terms @ [rate, beta]) ** 2) * inverse.diagonal())
    carries = beta > max(thresholds.SURE * beta_error, 0.2)
    if solver != "gd" and carries != (solver == "adam"):
        return None
    if not carries:
        rate, beta = target @ terms[:, 0] / (terms[:, 0] @ terms[:, 0]), 0.0
    noise = (target - terms @ [rate, beta]).reshape(count, size)
    variance = float(np.mean(noise**2))

    # The same steps with noise that owes nothing to the rows, as the thing to beat
    plain = (root @ noise[..., None])[..., 0]
    without_batches = -np.linalg.slogdet(plain.T @ plain / count)[1] / 2
    with_batches = -size * np.log(variance) / 2 - np.log(root.diagonal(axis1=1, axis2=2)).sum(axis=1).mean()
    spread = np.linalg.eigvalsh(noise.T @ noise)
    chance = ((1 + np.sqrt(size / count)) / (1 - np.sqrt(size / count))) ** 2
    share = variance / rate**2  # of one row's variance; a batch of b rows has about 1/b − 1/n
    if not (
        spread[-1] < thresholds.UNEVEN_NOISE * chance * spread[0]
        and _is_random(noise)
        and without_batches - with_batches < thresholds.LIKELIER * size + size**2 / count
        and np.median(np.abs(noise) / np.abs(white[..., 0])) > 1e-3
        and 0.05 / model.rows < share < 2 + 40 / count
        and beta < 1 + thresholds.SURE * beta_error + 0.01
    ):
        return None

    candidate, values = Candidate(solver), {}
    if solver == "gd" and beta - thresholds.SURE * beta_error / 2 > max(BETA.guesses):
        candidate = Candidate(variant=mistakes.AccumulatedGradient())
    elif solver == "gd" and carries:
        candidate, values = MOMENTUM, {"beta": min(round(float(beta), 2), BETA.high)}
    if rate < 0:
        # Under the wrong columns a descent may seem to climb, but its steps do not grow.
        early, _, late = (np.median(part) for part in np.array_split(np.linalg.norm(steps, axis=1), 3))
        climbs = late > early and np.mean(np.vecdot(steps, gradient) > 0) > 0.75
        if candidate.mistake or not climbs or -rate < thresholds.SURE * rate_error:
            return None
        candidate = replace(candidate, variant=mistakes.WrongSign())
    batch_size = int(np.clip(round(1 / (share + 1 / model.rows)), 1, model.rows - 1))
    lr = abs(rate) * model.criterion.weight(1) / model.criterion.weight(batch_size) / batch_size
    likelihood = with_batches + np.log(scales[1:]).sum(axis=1).mean() - (0 if solver == "gd" else 2 / count)
    lr = lr if solver == "gd" else abs(rate)
    return Shuffled(
        replace(candidate, batch_size=batch_size), rounded(lr), values, likelihood=float(likelihood)
    )


def _is_random(noise: Array) -> bool:
    """Noise from batches keeps its size and has no direction. The error of a wrong rule does neither."""
    lengths = np.linalg.norm(noise, axis=1)
    directions = noise / lengths[:, None]
    drift = np.mean(np.vecdot(directions[1:], directions[:-1]))
    halves = [np.median(half) for half in np.array_split(lengths, 2)]
    steady = min(halves) ** 2 > thresholds.STEADY * np.mean(lengths**2)
    return bool(abs(drift) < thresholds.DRIFT and steady)


def epochs(model: LinearModel, seen: Observed) -> Iterator[tuple[Candidate, list[int]]]:
    """Rules for a log whose rows are many batches apart, each with the batch sizes to try it with."""
    sizes = [size for size in SIZES if size < model.rows]
    gap = int(seen.gaps[:3].max())
    for base in (PLAIN, Candidate(decay=POWER), replace(MOMENTUM, free=()), ADAM):
        if gap > 1 and not base.decay:
            yield base, sizes[:6]
        for size in sizes[:1] if base.decay else sizes:
            updates = -(-model.rows // size)
            if updates * gap * 2 <= thresholds.EPOCH_UPDATES:
                yield replace(base, updates=updates, free=(POWER.k,) if base.decay else ()), [size]


def within_spread(fit: Fit, seen: Observed, batch_size: int) -> Shuffled | None:
    """The rows lie among simulated runs that shuffle their batches. `fit` has the rate on all the rows."""
    candidate, model, seen = fit.simulation.candidate, fit.simulation.problem.linear, seen.ordered(fit.order)
    assert model
    updates = seen.gaps * candidate.updates
    first, last = model.loss(seen.weights[[0, -1]])
    if not last < first:
        return None
    count = int(np.clip(np.searchsorted(updates.cumsum(), thresholds.EPOCH_UPDATES / 5), 2, 12))
    updates = updates[:count]
    to_batch = (
        model.criterion.weight(model.rows) * model.rows / model.criterion.weight(batch_size) / batch_size
    )
    rates = fit.rate * np.array([1, 0.8, 1.25, 2, 4]) * (to_batch if candidate.solver != "adam" else 1)
    runs, k = len(rates) * SIMULATED, fit.values.get("k")
    fit.simulation.work.spend(int(updates.sum()) * (40_000 + 6 * runs * batch_size * model.size))

    random, rule = np.random.RandomState(0), candidate.default_rule
    lr, ends, state, t = np.repeat(rates, SIMULATED)[:, None], [], State(), 0
    waiting = np.zeros((SIMULATED, 0), int)
    for row, steps in enumerate(updates.tolist()):
        w = np.tile(seen.weights[row], (runs, 1))
        for _ in range(steps):
            if not waiting.size:
                waiting = random.rand(SIMULATED, min(model.rows, 10**5)).argsort(axis=1)
            rows, waiting = waiting[:, :batch_size], waiting[:, batch_size:]
            design, each = model.design.matrix[rows], w.reshape(len(rates), SIMULATED, -1)
            slopes = _slopes(model, np.matvec(design, each), model.sample.y[rows])
            total = np.vecmat(slopes, design).reshape(w.shape) + rows.shape[1] * model.ridge * w
            rate = lr * candidate.decay.factor(t, k) if candidate.decay else lr
            w, state = rule.step(
                mistakes.Given(model.criterion.weight(rows.shape[1]) * total), w, rate, state
            )
            t += 1
        ends.append(w.reshape(len(rates), SIMULATED, -1)[..., :TESTED_WEIGHTS])

    simulated, logged = np.array(ends), seen.weights[1 : len(ends) + 1, None, :TESTED_WEIGHTS]
    simulated = np.where(np.abs(simulated) < 1e100, simulated, 1e100)
    mean, size = simulated.mean(axis=2), logged.shape[-1]
    errors = simulated - mean[:, :, None]
    covariance = errors.mT @ errors / (SIMULATED - size - 2)
    moves = logged - seen.weights[: len(ends), None, :TESTED_WEIGHTS]
    floor = seen.error[1 : len(ends) + 1, None, :TESTED_WEIGHTS] ** 2 + (0.003 * moves) ** 2
    floor = floor + 1e-9 * covariance.diagonal(axis1=2, axis2=3)
    covariance += floor[..., None] * np.eye(size)
    distances = np.vecdot(logged - mean, np.linalg.solve(covariance, (logged - mean)[..., None])[..., 0])
    likelihoods = -(distances + np.linalg.slogdet(covariance)[1]).mean(axis=0) / 2
    low, high = thresholds.SPREAD
    typical = distances.mean(axis=0) / size
    likelihoods[~((low < typical) & (typical < high))] = -np.inf
    best = int(likelihoods.argmax())
    # Large enough noise would cover any log, so the batches must explain more than a random walk does.
    walk = moves[:, 0].T @ moves[:, 0] / len(moves) + np.diag(seen.error[0, :size] ** 2)
    by_chance = -(size + np.linalg.slogdet(walk)[1]) / 2 if len(moves) > 2 * size else -np.inf
    if not likelihoods[best] > by_chance:
        return None
    found = replace(candidate, batch_size=batch_size)
    return Shuffled(found, rounded(rates[best]), fit.values, likelihood=float(likelihoods[best]))
