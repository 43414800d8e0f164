"""Multistart search of a typed loss, whose scale and position are not known."""

from dataclasses import replace

import numpy as np

from gdviz.lazy import lazy
from gdviz.numerics import multistart, valleys
from gdviz.numerics.arrays import Array, Indices
from gdviz.numerics.classification import is_regular, local_kinds
from gdviz.numerics.critical_points import distinct
from gdviz.numerics.objective import Objective, Optimum
from gdviz.numerics.tolerances import FAR, HUGE, SEARCH_STEP, STATIONARY_WITHIN, TIE
from gdviz.numerics.trust_region import curvature, max_norm, minimize, stationary
from gdviz.numerics.windows import feature_lengths
from gdviz.text import number

SAMPLES = 6000
STARTS, CONVEX_STARTS = (100, 60), (10, 10)  # the samples to descend from: at random, and the lowest
NEAR_ANCHOR = 10  # a stationary point this close to an anchor is worth showing, even if it is degenerate
POLE_DECIMALS = 12  # a point that rounds to a pole is no centre for a window
ROUNDS = 12  # of looking for lower points round the best one
ESCAPES = 4  # rounds in a row that end lower and further out, after which the loss is taken to fall for ever


class GlobalSearch:
    """Callers silence NumPy's warnings.

    `anchors` are points near which features are likely. `lower_bound` and `convex` have been proved.
    """

    def __init__(self, problem: Objective, anchors: Array, lower_bound: float, convex: bool) -> None:
        self.problem, self.anchors, self.lower_bound, self.convex = problem, anchors, lower_bound, convex
        self.size = anchors.shape[1]
        # Points of the domain at every distance from the anchors, each with its scale.
        rng = np.random.default_rng(0)
        decades = rng.normal(0.3, 1, (SAMPLES, 1)) * rng.choice([0.5, 4], (SAMPLES, 1))
        scales = 10 ** (decades + rng.normal(size=(SAMPLES, self.size)) * rng.choice([0, 0, 2], (SAMPLES, 1)))
        offsets = rng.uniform(-1, 1, scales.shape)
        offsets[::4] = np.abs(offsets[::4])  # with many logarithms, the domain is one orthant
        points = np.resize(anchors, scales.shape) + scales * offsets
        points, scales = np.vstack([anchors, points]), np.vstack([np.ones_like(anchors), scales])
        losses = problem.loss(points)
        inside = np.isfinite(losses)
        self.points, self.scales, self.losses = points[inside], scales[inside], losses[inside]

    @lazy
    def _starts(self) -> Indices:
        """The anchors, some samples at random, and the lowest samples."""
        first, lowest = CONVEX_STARTS if self.convex else STARTS
        leading = np.arange(len(self.points))[: len(self.anchors) + first]
        return np.union1d(leading, self.losses.argsort()[:lowest])

    @lazy
    def _ends(self) -> tuple[Array, Array]:
        """Where the descents from the starts end, and the scale of each."""
        starts, scales = self.points[self._starts], self.scales[self._starts]
        ends = minimize(self.problem, starts, scales, steps=30, max_step=SEARCH_STEP)
        return ends, np.maximum(scales, 1e-3 * np.abs(ends))

    def _loss_scale(self, points: Array) -> float:
        """A typical gap above the lowest loss at these points; at most 1, since walls can be any height."""
        lowest = multistart.levels(self.problem, points, 0).argmin()
        gaps = np.abs(self.losses - self.problem.loss(points[lowest]))
        return min(float(np.quantile(gaps[gaps > 0], 0.25)), 1) if gaps.any() else 1

    def _polished(self, points: Array, scales: Array, steps: int = 150) -> tuple[Array, Array]:
        """The best few points after a descent at their own scale, ranked, and those scales."""
        problem, loss_scale = self.problem, self._loss_scale(points)
        order = multistart.ranking(problem, points, loss_scale)
        regular = order[is_regular(problem, points[order], scales[order])]
        groups, scale = (order, regular), scales[order[0]]  # a true minimum may tie with a far asymptote
        chosen = [group[distinct(points[group], scale, STATIONARY_WITHIN, most=3)] for group in groups]
        points = points[np.union1d(*chosen)]
        scales = np.array([feature_lengths(problem, w) for w in points])
        points = minimize(problem, points, scales, steps, max_step=SEARCH_STEP)
        points = np.array([multistart.round_off(problem, *pair) for pair in zip(points, scales, strict=True)])
        order = multistart.ranking(problem, points, loss_scale)
        return points[order], np.array([feature_lengths(problem, w) for w in points[order]])

    def _neighbours(self, w: Array, scale: Array, rng: np.random.Generator) -> Array:
        """Points that may be lower than w: at random, along each axis, and along each valley."""
        problem, d, axes = self.problem, self.size, np.eye(self.size, dtype=bool)
        decades = rng.uniform(-1, 3, (SAMPLES // 2, 1)) + rng.choice([0, 0, -2], (SAMPLES // 2, d))
        scattered = w + (np.abs(w) + scale) * 10**decades * rng.uniform(-1, 1, decades.shape)
        shifts = 10 ** rng.uniform(-0.5, 1.5, (600, 1)) * rng.choice([-1, 1], (600, 1))
        lines = w + axes[:, None] * scale * shifts
        on_axes = lines[np.arange(d), np.nan_to_num(problem.loss(lines), nan=np.inf).argmin(axis=1)]
        together = np.where(problem.loss(on_axes) < problem.loss(w), on_axes.diagonal(), w)
        factors = [*valleys.OUTWARDS, *valleys.INWARDS[1:8]]  # a descent may have passed a shallow minimum
        targets = np.vstack([np.outer(factors, w), self.anchors[-1]])[:, None]
        floors = valleys.valley_floor(problem, np.where(axes, targets, w), axes, scale).reshape(-1, d)
        lowest = np.nan_to_num(problem.loss(scattered), nan=np.inf).argsort()[:20]
        return np.vstack([scattered[lowest], on_axes, together, floors])

    def find_optimum(self) -> Optimum:
        problem, rng, escapes = self.problem, np.random.default_rng(0), 0
        ends, scales = self._polished(*self._ends)
        first = ends
        for _ in range(ROUNDS):
            w, loss_scale = ends[0], self._loss_scale(ends)
            if problem.loss(w) < -HUGE or (problem.loss(np.outer(valleys.OUTWARDS, w)) == -np.inf).all():
                return multistart.no_minimum(problem, w)
            lowest = problem.loss(w) - valleys.uncertainty(problem, w) - TIE * loss_scale
            if lowest <= self.lower_bound or (self.convex and is_regular(problem, ends[:1], scales[:1])[0]):
                break
            points = self._neighbours(w, scales[0], rng)
            points = points[problem.loss(points) + valleys.uncertainty(problem, points) < lowest]
            if not len(points):
                break
            ends, scales = self._polished(points, np.tile(scales[0], (len(points), 1)), steps=30)
            escapes = escapes + 1 if max_norm(ends[0]) > 2 * max_norm(w) else 0
            if escapes == ESCAPES:
                return multistart.no_minimum(problem, ends[0])
        if ends is not first:  # the rounds' descents were short
            ends, scales = self._polished(ends, scales)
        starts = self.points[self._starts]
        return self._with_proof(multistart.conclude(problem, ends, scales, self._loss_scale(ends), starts))

    def _with_proof(self, optimum: Optimum) -> Optimum:
        if optimum.weights is None or optimum.loss is None:
            return optimum
        if self.convex:
            return replace(optimum, note="The loss is convex, so this minimum is a global one.", proved=True)
        if optimum.loss - self.lower_bound <= TIE * self._loss_scale(optimum.weights[None]):
            bound = number(round(self.lower_bound, 12))
            note = f"By its formula the loss is never below {bound}, so this minimum is a global one."
            return replace(optimum, note=note, proved=True)
        return optimum

    def focus(self, best: Array | None) -> Array:
        """What a window should show: the best minimum, unless it is missing or far beyond nearer ones."""
        problem = self.problem
        if best is not None and max_norm(best / feature_lengths(problem, best)) < FAR:
            return best
        ends, scales = self._ends
        minima = ends[is_regular(problem, ends, scales) & (curvature(problem, ends, scales)[0][:, 0] > 0)]
        for w in minima[multistart.nearest_first(minima)]:
            # Beside a pole, a point is stationary only at too coarse a scale.
            if is_regular(problem, w[None], feature_lengths(problem, w)[None])[0]:
                return best if best is not None and max_norm(w) > max_norm(best) / FAR else w
        return self._central_point() if best is None else best

    def _central_point(self) -> Array:
        """Without a minimum: the stationary point nearest the origin, or an ordinary point on a slope."""
        problem, ordinary = self.problem, self.points[max_norm(np.log(self.scales)).argsort(kind="stable")]
        ends = stationary(problem, ordinary[:40], np.full(self.size, 30.0), steps=40)
        end = ends[multistart.nearest_first(ends)[0]]
        scale = np.maximum(feature_lengths(problem, end), 1e-2 * np.abs(end))
        w = multistart.round_off(problem, stationary(problem, end[None], scale)[0], scale)
        near = max_norm(w - self.anchors).min() < NEAR_ANCHOR or is_regular(problem, w[None], scale[None])[0]
        is_defined = np.isfinite(problem.loss(w.round(POLE_DECIMALS)))  # x²/s is level ever nearer to 0/0
        is_critical = local_kinds(problem, w[None], scale)[0] in ("minimum", "saddle", "maximum")
        if near and is_defined and is_critical:
            return w
        beside = self.anchors[-1] + np.vstack([np.eye(self.size), -np.eye(self.size)])
        points = np.vstack([self.anchors[::-1], self.anchors[::-1] + 1, beside, ordinary[:40]])
        steepness = np.abs(problem.gradient(points)).sum(axis=1)
        finite = np.isfinite(problem.loss(points) + steepness)
        return points[np.lexsort([~(steepness > 0), ~finite])[0]]
