"""Multistart search of a typed loss whose scale and position are not known, and a window that shows it."""

import numpy as np

from gdviz.lazy import lazy
from gdviz.numerics import multistart
from gdviz.numerics.arrays import Array, Indices, Mask, Window
from gdviz.numerics.classification import local_kinds, rounding_error
from gdviz.numerics.critical_points import distinct, find, grid
from gdviz.numerics.objective import Objective, Optimum
from gdviz.numerics.quadratic import EPS
from gdviz.numerics.tolerances import DEFAULT_LENGTH, HUGE, TIE, TINY, WINDOW_LENGTHS
from gdviz.numerics.trust_region import minimize, stationary

DISTANCES = 2.0 ** np.arange(-80, 81)  # at which the loss is compared, to find its length scale


class GlobalSearch:
    """`anchors` are points near which features are likely. Callers silence NumPy's warnings."""

    def __init__(self, problem: Objective, anchors: Array, kinked: bool) -> None:
        self.problem, self.anchors, self.kinked = problem, anchors, kinked
        self.size = anchors.shape[1]
        # Points of the domain at every distance from the anchors, each with its scale.
        rng, count = np.random.default_rng(0), 6000
        decades = rng.normal(0.3, 1, (count, 1)) * rng.choice([0.5, 4], (count, 1))
        scales = 10 ** (decades + rng.normal(size=(count, self.size)) * rng.choice([0, 0, 2], (count, 1)))
        points = np.resize(anchors, scales.shape) + scales * rng.uniform(-1, 1, scales.shape)
        inside = np.isfinite(problem.loss(points))
        self.points, self.scales = points[inside], scales[inside]

    def _starts(self, chosen: Indices | slice) -> tuple[Array, Array]:
        """The anchors and some of the points, with their scales."""
        scales = np.concatenate([np.ones_like(self.anchors), self.scales[chosen]])
        return np.concatenate([self.anchors, self.points[chosen]]), scales

    def feature_lengths(self, w: Array) -> Array:
        """For each weight, the width of the landscape's features round w."""
        offsets = np.eye(self.size)[:, None] * DISTANCES[:, None]
        loss = self.problem.loss(w)
        rises = np.abs(self.problem.loss(w + np.stack([offsets, -offsets])) - loss).mean(axis=0)
        usable = (rises > 1e4 * EPS * abs(loss) + TINY) & (1e-11 * np.abs(w)[:, None] < DISTANCES)
        changes = [_end_of_power_law(*pair) for pair in zip(rises, usable, strict=True)]
        own = [(rise[index], DISTANCES[index]) for rise, index in zip(rises, changes, strict=True) if index]
        if not own:
            # A pure power has no length. Unless a plain one shows it, go to where it rises by its own size.
            heights = rises / max(abs(float(loss)), 1)
            extreme = np.abs(np.log10(heights[:, DISTANCES.searchsorted(1)])) > 6
            fitting = DISTANCES[(heights >= 1).argmax(axis=1)]
            lengths = np.where(extreme & (heights >= 1).any(axis=1), fitting, DEFAULT_LENGTH)
            return np.maximum(lengths, 1e-9 * np.abs(w))
        # A weight with no length, or with one too short to show, takes the other's, or else rises as high.
        top, shared = max(own)
        lengths = np.full(self.size, shared)
        for axis, (rise, index) in enumerate(zip(rises, changes, strict=True)):
            if index and rise[index] > 1e-3 * top:
                lengths[axis] = DISTANCES[index]
            elif not 1e-4 < rise[DISTANCES.searchsorted(shared)] / top < 1e4 and (rise >= top).any():
                lengths[axis] = DISTANCES[(rise >= top).argmax()]
        return np.maximum(lengths, 1e-9 * np.abs(w))

    def _descend(self, points: Array, scales: Array) -> tuple[Array, Array, float]:
        """Where the best points end, ranked; their own scales; and the gap in loss that is a tie."""
        problem = self.problem
        ends = minimize(problem, points, scales, steps=70)
        ends, scales = multistart.ranked(problem, ends, np.maximum(scales, 1e-3 * np.abs(ends)), tie=0)
        minima = ends[local_kinds(problem, ends, scales) == "minimum"]
        groups = [ends, minima, minima[multistart.nearest_first(minima)]]
        ends = np.concatenate([group[distinct(group, scales[0], 1e-6, most=6)] for group in groups])
        for _ in range(2):
            scales = np.array([self.feature_lengths(w) for w in ends])
            ends = minimize(problem, ends, scales, steps=100)
            ends, scales = multistart.ranked(problem, ends, scales, tie=0)
        ends, scales = self._without_rounding_artefacts(ends, scales)
        lowest = np.flatnonzero(local_kinds(problem, ends, scales) == "minimum")[:1]
        if not len(lowest):
            return ends, scales, 0
        w, scale = ends[lowest], scales[lowest]
        rise = np.nanmin(np.abs(problem.loss(w + scale * [[0.1], [-0.1]]) - problem.loss(w)), initial=1e300)
        # Far out, walls can be so steep that a share of their rise would hide the whole landscape.
        tie = float(min(TIE * rise + rounding_error(problem.loss, w, scale)[0], self._negligible(w)))
        return *multistart.ranked(problem, ends, scales, tie), tie

    def _without_rounding_artefacts(self, ends: Array, scales: Array) -> tuple[Array, Array]:
        """Without the points that are lowest only by rounding, as where huge terms cancel."""
        loss, doubt = self.problem.loss(ends), 8 * rounding_error(self.problem.loss, ends, scales)
        best = np.nan_to_num(loss + doubt, nan=np.inf).argmin()
        lower = loss < loss[best] - self._negligible(ends[best])
        spurious = lower & (loss + doubt > loss[best] + doubt[best])
        return ends[~spurious], scales[~spurious]

    def _negligible(self, w: Array) -> float:
        """A change of the loss at w that is small for the landscape as a whole."""
        return 1e-6 * float(np.median(np.abs(self.problem.loss(self.points) - self.problem.loss(w))))

    def find_optimum(self) -> Optimum:
        problem, rng = self.problem, np.random.default_rng(0)
        lowest = np.argsort(problem.loss(self.points))[:60]
        points, scales = self._starts(np.union1d(lowest, np.arange(min(100, len(self.points)))))
        # Minima may be beaten further out, again and again: x·cos(x) has no lowest point.
        for _ in range(5):
            ends, scales, tie = self._descend(points, scales)
            optimum = multistart.conclude(problem, ends, scales, tie, self.kinked)
            if optimum.weights is None and optimum is not multistart.UNKNOWN:
                return optimum
            w = ends[0] if optimum.weights is None else optimum.weights
            floor, scale = problem.loss(w), self.feature_lengths(w)
            decades = rng.uniform(-1, 3, (6000, 1)) + rng.choice([0, 0, -2], (6000, self.size))
            points = w + (np.abs(w) + scale) * 10**decades * rng.uniform(-1, 1, decades.shape)
            loss = problem.loss(points)
            points = points[np.argsort(np.where(np.isfinite(loss), loss, np.inf))[:20]]
            loss = problem.loss(points) + 8 * rounding_error(problem.loss, points, scale)
            points = points[np.isfinite(loss) & (loss < floor - tie - 1e-9 * abs(floor))]
            if not len(points):
                return optimum
            scales = np.tile(scale, (len(points), 1))
        return multistart.NO_MINIMUM

    @lazy
    def central_point(self) -> Array:
        """Where to look when no point is lowest: the nearest stationary point, or one on a slope."""
        problem = self.problem
        points, scales = self._starts(slice(100))
        kinds = ["minimum", "saddle", "maximum"]
        ends = stationary(problem, points, 30 * scales)
        ends = ends[
            np.isin(local_kinds(problem, ends, scales), kinds) & ~multistart.is_asymptote(problem, ends, 0)
        ]
        for end in ends[multistart.nearest_first(ends)][:3]:
            scale = np.maximum(self.feature_lengths(end), 1e-2 * np.abs(end))
            w = multistart.round_off(problem, stationary(problem, end[None], scale)[0], scale)
            if local_kinds(problem, w[None], self.feature_lengths(w))[0] in kinds:
                return w
        ordinary = self.points[np.argsort(np.abs(np.log(self.scales)).max(axis=1))]
        points = np.concatenate([self.anchors[::-1], self.anchors[::-1] + 1, ordinary])
        steepness = np.abs(problem.gradient(points)).sum(axis=1)
        return points[(np.isfinite(problem.loss(points) + steepness) * (1 + (steepness > 0))).argmax()]

    def window(self, focus: Array) -> Window:
        """Holds the focus and the nearest other stationary points, inside the domain."""
        reach = WINDOW_LENGTHS * self.feature_lengths(focus)
        for zoom in (5, 50):
            found = find(self.problem, multistart.window_round(focus, zoom * reach))
            near = np.array([focus, *(point.weights for point in found)])
            distances = np.linalg.norm((near - focus) / reach, axis=1)
            others = distances > 0.01
            if others.any():
                break
        if others.sum() > 4 * self.size:  # of a whole lattice, the nearest ring or two
            near = near[distances < 2.1 * distances[others].min()]
        low, high = near.min(axis=0), near.max(axis=0)
        share = np.max((high - low) / reach)
        if share > 0.01:
            reach = np.maximum(0.8 * (high - low), min(0.8 * share, 1) * reach)
        if reach.max() < 4 * reach.min():
            reach[:] = reach.max()  # only with equal scales is the gradient at right angles to the contours
        window = multistart.window_round((low + high) / 2, reach)
        points = grid(window, 65)
        inside = points[np.isfinite(self.problem.loss(points))]
        if not len(inside) or not np.ptp(inside, axis=0).all():
            return window
        return tuple(zip(inside.min(axis=0).tolist(), inside.max(axis=0).tolist(), strict=True))


def _end_of_power_law(rise: Array, usable: Mask) -> int | None:
    """The index of the distance at which the loss stops growing like one power of the distance."""
    power = np.diff(np.log2(rise))
    runs = np.lib.stride_tricks.sliding_window_view(power, 5)
    steady = np.flatnonzero(usable[:-5] & (np.ptp(runs, axis=1) < 0.02) & (runs[:, 0] > 0.05))
    if not len(steady):
        return None
    changed = ~(np.abs(runs[steady[0] :] / power[steady[0]] - 1) < 0.25)
    # Rounding can upset the power for a step or two, but only a real change lasts.
    lasting = steady[0] + np.flatnonzero(changed[:, 0] & (changed.sum(axis=1) >= 3))
    return int(lasting[0]) if len(lasting) and not (rise[lasting[0] : lasting[0] + 2] > HUGE).any() else None
