"""Find and name the stationary points of any loss, for many points at once.

`scale` is the window's width for each weight, shaped (d,) or (k, d). Every length here is a share of it.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from gdviz.problems.base import Array, Mask, Objective, Problem, Window
from gdviz.problems.bowl import EPS

STRIDE = 0.03  # the longest step inside the window, short enough not to hop over a ridge
SETTLED = 1e-12  # a step this short ends the search
RADII = 10.0 ** np.arange(-6, 3)  # where the loss is probed round a point
TINY = 1e-290  # below this, numbers lose their digits to underflow
Kinds = NDArray[np.str_]


@dataclass(frozen=True, eq=False)
class Landmark:
    weights: Array
    loss: float
    kind: str  # minimum or saddle


def _prepare(points: Array, scale: Array) -> tuple[Array, Array]:
    w = np.array(points, dtype=float)
    return w, np.broadcast_to(np.asarray(scale, dtype=float), w.shape)


def _length(vectors: Array) -> Array:
    return np.abs(vectors).max(axis=-1)


def _curvature(problem: Objective, w: Array, scale: Array) -> tuple[Array, Array]:
    """The scaled Hessian's eigenvalues (k, d), and its eigenvectors as rows (k, d, d)."""
    hessian = problem.hessian(w) * scale[:, :, None] * scale[:, None, :]
    values, vectors = np.linalg.eigh(np.where(np.isfinite(hessian), hessian, 0))
    return values, vectors.mT


def _bounded_step(slopes: Array, curvatures: Array, radius: Array) -> Array:
    """Newton's step along each axis, damped just enough that none is longer than the radius."""
    damping = (np.abs(slopes) / radius[:, None] - np.abs(curvatures)).max(axis=1, keepdims=True).clip(0)
    return np.where(slopes == 0, 0, -slopes / (curvatures + np.copysign(damping, curvatures)))


def _unsettled(step: Array, w: Array, scale: Array) -> Mask:
    return (np.abs(step) > SETTLED + EPS * np.abs(w) / scale).any(axis=1)


@np.errstate(all="ignore")
def sink(problem: Objective, points: Array, scale: Array, steps: int = 200) -> Array:
    """The local minimum that each point slides down to, by a trust region; or as far as it got, if there is none."""
    w, scale = _prepare(points, scale)
    loss, slope = np.array(problem.loss(w)), problem.gradient(w) * scale
    radius, live = np.full(len(w), STRIDE / 8), np.flatnonzero(np.isfinite(loss))

    def attempt(rows: NDArray[np.intp], step: Array, promised: Array) -> tuple[Array, Array]:
        """Move where the loss falls about as promised. Returns the share that was kept, and the new slopes."""
        trial = w[rows] + step * scale[rows]
        new_loss, new_slope = problem.loss(trial), problem.gradient(trial) * scale[rows]
        fall, rounding = loss[rows] - new_loss, 64 * EPS * np.abs(loss[rows])
        # The slopes still measure a fall that is too small to show in the loss.
        fall = np.where(np.abs(fall) <= rounding, -np.vecdot(slope[rows] + new_slope, step) / 2, fall)
        kept = np.where(np.isfinite(fall) & (promised > 0), fall / promised, 0)
        good = kept > 0.2
        w[rows[good]], loss[rows[good]], slope[rows[good]] = trial[good], new_loss[good], new_slope[good]
        return kept, new_slope

    for _ in range(steps):
        if not len(live):
            break
        curvatures, axes = _curvature(problem, w[live], scale[live])
        slopes = np.matvec(axes, slope[live])
        along = _bounded_step(slopes, np.where(curvatures > 0, curvatures, 0), radius[live])
        step, length = np.vecmat(along, axes), _length(along)
        kept, beyond = attempt(live, step, -np.vecdot(slopes + curvatures * along / 2, along))
        if (failed := np.flatnonzero(kept <= 0.2)).size and w.shape[1] > 1:
            crease = _shortest_between(slope[live[failed]], beyond[failed])
            aside = -crease * (length[failed] / _length(crease))[:, None]
            kept[failed] = attempt(live[failed], aside, -np.vecdot(crease, aside))[0]
        longest = STRIDE + (_length((w[live] - points[live]) / scale[live]) - 1).clip(0)
        grown = np.where(np.abs(kept - 1) < 0.3, np.maximum(radius[live], 2 * length), radius[live])
        radius[live] = np.where(kept > 0.2, np.minimum(grown, longest), length / 4)
        live = live[_unsettled(step, w[live], scale[live])]
    return w


def _shortest_between(first: Array, second: Array) -> Array:
    """Between the slopes on two sides of a kink, the shortest points along the kink."""
    apart = first - second
    return first - apart * (np.vecdot(first, apart) / np.vecdot(apart, apart)).clip(0, 1)[:, None]


@np.errstate(all="ignore")
def stationary(problem: Objective, points: Array, scale: Array, steps: int = 80) -> Array:
    """The nearby point of zero gradient, of any type; or where the gradient stopped shrinking."""
    w, scale = _prepare(points, scale)
    slope, radius, live = problem.gradient(w) * scale, np.full(len(w), STRIDE), np.arange(len(w))
    for _ in range(steps):
        if not len(live):
            break
        curvatures, axes = _curvature(problem, w[live], scale[live])
        along = _bounded_step(np.matvec(axes, slope[live]), curvatures, radius[live])
        step = np.vecmat(along, axes)
        trial = w[live] + step * scale[live]
        new_slope = problem.gradient(trial) * scale[live]
        # Progress is judged by the step that would follow, since a narrow valley's walls dominate the gradient.
        following = _bounded_step(np.matvec(axes, new_slope), curvatures, radius[live])
        good = (_length(following) < 0.9 * _length(along)) | (_length(new_slope) < _length(slope[live]))
        w[live[good]], slope[live[good]] = trial[good], new_slope[good]
        radius[live] = np.where(good, np.minimum(2 * radius[live], STRIDE), _length(along) / 8)
        live = live[_unsettled(step, w[live], scale[live])]
    return w


@np.errstate(all="ignore")
def classify(problem: Objective, points: Array, scale: Array) -> Kinds:
    """For each point: minimum, saddle, maximum, flat (a plateau or an asymptote), or slope (not stationary)."""
    kinds = shapes(problem, points, scale)
    kinds[kinds == "pole"] = "slope"
    if isinstance(problem, Problem) and np.isfinite(problem.relief):
        faint = _length(problem.gradient(np.asarray(points, dtype=float)) * scale) < 1e-5 * problem.relief
        kinds[(kinds == "slope") & faint] = "flat"
    return kinds


@np.errstate(all="ignore")
def shapes(problem: Objective, points: Array, scale: Array) -> Kinds:
    """As `classify`, from each point's surroundings alone. A pole is a funnel with no bottom, as in ln|x|."""
    w, scale = _prepare(points, scale)
    kinds = np.full(len(w), "slope", dtype="U7")
    curvatures, axes = _curvature(problem, w, scale)
    # The slope along each axis must vanish within the smallest radius, or change sign there.
    moves = axes * scale[:, None]
    here = np.matvec(moves, problem.gradient(w))
    ahead, behind = (
        np.vecdot(moves, problem.gradient(w[:, None] + side * RADII[0] * moves)) for side in (1, -1)
    )
    rounding = 16 * EPS * _length(curvatures)[:, None] * (1 + _length(w / scale)[:, None])
    vanishes = (np.abs(here) <= np.fmax(np.abs(ahead), np.abs(behind)) / 8) | (
        np.sign(ahead) == -np.sign(behind)
    )
    lost = (np.abs(here) <= rounding) & (np.abs(curvatures) < 1e-9 * _length(curvatures)[:, None])
    still = (vanishes | lost).all(axis=1) & np.isfinite(problem.loss(w))
    if still.any():
        kinds[still] = _probe(problem, w[still], scale[still], curvatures[still], axes[still])
    return kinds


def _probe(problem: Objective, w: Array, scale: Array, curvatures: Array, axes: Array) -> Kinds:
    """Name stationary points by the first clear change of the loss in each direction."""
    d = w.shape[1]
    mixed = np.sin(np.outer(np.arange(1, 7), np.arange(1, d + 1) ** 2) + np.arange(d))[: 6 * (d > 1)]
    moves = np.concatenate([axes, mixed @ axes], axis=1) * scale[:, None]
    moves = np.stack([moves, -moves], axis=1)  # (k, side, direction, d)
    loss = problem.loss(w)
    rises = (
        problem.loss(w[:, None, None, None] + moves[..., None, :] * RADII[:, None])
        - loss[:, None, None, None]
    )
    relief = np.nan_to_num(np.abs(rises[..., RADII == 0.1]), posinf=0).max(axis=(1, 2, 3))
    noise = 64 * EPS * np.abs(loss) + 1e-13 * relief + TINY
    clear = np.abs(rises) > noise[:, None, None, None]
    reach = np.where(clear.any(axis=-1), RADII[clear.argmax(axis=-1)], np.inf)
    first = np.take_along_axis(rises, clear.argmax(axis=-1)[..., None], axis=-1)[..., 0]
    up, down = (((sign * first > 0) & (reach <= 0.1)).any(axis=(1, 2)) for sign in (1, -1))
    # Level for ever on one side, and at first on the other too: the far end of an asymptote.
    fading = (np.isinf(reach.max(axis=1)) & np.isfinite(reach.min(axis=1)) & (reach.min(axis=1) > 1e-3)).any(
        axis=1
    )
    gains = np.diff(rises[..., :3])
    funnel = (gains[..., 0] > 0.99 * gains[..., 1]) & (gains[..., 1] > noise[:, None, None])
    pole = funnel.any(axis=(1, 2)) & (curvatures[:, 0] < 0)
    edge = np.isnan(rises[..., 0]).any(axis=(1, 2))
    # Where the Hessian is degenerate, a way down may curve or follow a kink, and so slip between the probes.
    doubtful = np.flatnonzero(up & ~down & ~pole & (curvatures[:, 0] <= 1e-9 * relief))
    if d > 1 and len(doubtful):
        nudged = (w[doubtful, None] + 1e-2 * moves[doubtful, :, 0]).reshape(-1, d)
        ends = sink(problem, nudged, np.repeat(scale[doubtful], 2, axis=0) / 10, steps=25)
        down[doubtful] = problem.loss(ends).reshape(-1, 2).min(axis=1) < (loss - 100 * noise)[doubtful]
    cases = {"pole": pole, "slope": edge, "saddle": up & down, "flat": fading, "minimum": up, "maximum": down}
    return np.select(list(cases.values()), list(cases), "flat")


def distinct(points: Array, scale: Array, apart: float, most: int) -> NDArray[np.intp]:
    """The places of the first few points that keep their distance from the earlier ones."""
    left, chosen = np.arange(len(points)), list[int]()
    while len(left) and len(chosen) < most:
        chosen.append(left[0])
        left = left[_length((points[left] - points[left[0]]) / scale) > apart]
    return np.array(chosen, dtype=np.intp)


def grid(window: Window, side: int) -> Array:
    """(side, …, side, d): evenly spaced points over a window."""
    return np.stack(np.meshgrid(*(np.linspace(*ends, side) for ends in window), indexing="ij"), axis=-1)


def _seeds(problem: Objective, window: Window) -> tuple[Array, Array]:
    """Where to look for minima, and where for saddles."""
    d, cost = len(window), problem.cost if isinstance(problem, Problem) else 1
    low, high = np.array(window).T
    if d > 2:
        points = np.random.default_rng(0).uniform(low, high, (int(np.clip(2e5 / cost, 4, 40)), d))
        return points, points
    points = grid(window, int(np.clip(2e7 / cost, 100, 6500 if d == 2 else 2000) ** (1 / d)) | 1)
    loss, slope = problem.loss(points), problem.gradient(points) * (high - low)
    lowest, steepness = np.isfinite(loss), _length(slope)
    gentlest, turns = lowest.copy(), np.sign(slope)
    highest_sign, lowest_sign = turns, turns
    for axis in range(d):
        for shift in (1, -1):
            neighbours = np.clip(np.arange(len(points)) + shift, 0, len(points) - 1)
            lowest &= ~(loss.take(neighbours, axis) < loss)
            gentlest &= ~(steepness.take(neighbours, axis) < steepness)
        neighbours = np.maximum(np.arange(len(points)) - 1, 0)
        highest_sign = np.maximum(highest_sign, highest_sign.take(neighbours, axis))
        lowest_sign = np.minimum(lowest_sign, lowest_sign.take(neighbours, axis))
    crossing = (highest_sign > lowest_sign).all(axis=-1)  # every partial derivative changes sign in this cell
    most = int(np.clip(2e5 / cost, 8, 1000))
    dips, turning = (points[mask][np.argsort(loss[mask])[:most]] for mask in (lowest, gentlest | crossing))
    return dips, turning


@np.errstate(all="ignore")
def landmarks(problem: Objective, window: Window) -> list[Landmark]:
    """The distinct minima and saddles within a window, lowest first."""
    low, high = np.array(window, dtype=float).T
    scale = high - low
    dips, turning = _seeds(problem, window)
    points = np.concatenate(
        [sink(problem, dips, scale, steps=80), stationary(problem, turning, scale, steps=40)]
    )
    points = points[_length((points - (low + high) / 2) / scale) <= 0.5 + 1e-9]
    points = points[np.argsort(problem.loss(points), kind="stable")]
    points = points[np.sort(np.unique(np.round(points / scale, 7), axis=0, return_index=True)[1])]
    # A line or ring of stationary points is thinned to a few.
    curvatures = np.abs(_curvature(problem, *_prepare(points, scale))[0])
    isolated = curvatures.min(axis=1) > 1e-7 * curvatures.max(axis=1)
    found = []
    for group, apart in ((points[isolated], 1e-4), (points[~isolated], 0.1)):
        kinds = shapes(problem, group, scale)
        for kind in ("minimum", "saddle"):
            alike = group[kinds == kind]
            alike = alike[distinct(alike, scale, apart, most=500)]
            found += [
                Landmark(w, float(loss), kind) for w, loss in zip(alike, problem.loss(alike), strict=True)
            ]
    return sorted(found, key=lambda landmark: landmark.loss)
