"""The part of the landscape that a picture shows, and the units that it is drawn in.

In frame units, u and v run from −1 to 1 and the height z from 0 to 1. That keeps a picture's digits on any
data, in float32 too.
"""

from dataclasses import dataclass

import numpy as np

from gdviz.lazy import lazy
from gdviz.numerics.arrays import Array, Mask
from gdviz.problems.base import Problem

NARROW = 20  # a valley this many times longer than wide is drawn along its own axes, and cut to the run
MOST_ELONGATED = 4.5  # any longer, and a zig-zag across the valley could not be seen
RINGS = np.linspace(0, 1, 31)  # the square root of each ring's share of the top
# A logarithmic height is linear over this lowest share of the ground, so that wells stay round.
LINEAR_SHARE = 0.06


@dataclass(frozen=True, eq=False)
class Frame:
    problem: Problem
    centre: Array  # (d,), the weights at u = v = 0
    axes: Array  # (d, 2) orthonormal, or (1, 1) for one weight
    half: Array  # the half-width along each axis
    weights: tuple[int, ...] | None  # the weight on each axis; None if they are turned to the valley
    base: float  # the loss at z = 0
    top: float  # the rise from z = 0 to z = 1
    log: bool = False
    rings: Array | None = None  # (rings, rays, 2): level sets round the optimum, where it is a bowl
    anchor: Array | None = None  # (d,), the start that it was made for

    @property
    def is_slice(self) -> bool:
        return self.problem.size > 2

    @lazy
    def optimum(self) -> Array | None:
        """Where the optimum is, in frame units."""
        weights = self.problem.optimum.weights
        return None if weights is None else self.place(weights)

    @lazy
    def hessian_root(self) -> Array:
        """R, with RᵀR the Hessian along the axes, at the optimum of a convex loss."""
        weights = self.problem.optimum.weights
        return hessian_root(self.problem, self.centre if weights is None else weights) @ self.axes

    @lazy
    def length_over_width(self) -> float:
        return length_over_width(self.hessian_root)

    @property
    def is_narrow(self) -> bool:
        return self.weights is None and self.length_over_width > NARROW

    @property
    def elongation(self) -> float:
        """How many times longer than wide a valley is drawn. It grows more slowly than the true ratio."""
        return min(self.length_over_width**0.55, MOST_ELONGATED)

    @property
    def is_self_similar(self) -> bool:
        """Whether zooming out about the optimum leaves the picture as it is, as it does a quadratic's."""
        inside = self.optimum is not None and np.abs(self.optimum).max() < 0.99
        return bool(self.problem.quadratic and inside and not self.log)

    def place(self, w: Array) -> Array:
        return (w - self.centre) @ (self.axes / self.half)

    def lift(self, uv: Array) -> Array:
        return self.centre + (uv * self.half) @ self.axes.T

    def readable(self, w: Array) -> Array:
        """The weights, with 0 for any that is only rounding error."""
        return np.where(np.abs(w) < 1e-12 * self.half.min(), 0, w)

    def rise(self, w: Array, losses: Array | None = None) -> Array:
        """The loss above the base. A quadratic gives it without cancellation."""
        if quadratic := self.problem.quadratic:
            return quadratic.gap(w)
        return (self.problem.loss(w) if losses is None else losses) - self.base

    def height(self, rise: Array) -> Array:
        share = rise / self.top
        if not self.log:
            return share
        return np.sign(share) * np.log1p(np.abs(share) / self._knee) / np.log1p(1 / self._knee)

    @lazy
    def _knee(self) -> float:
        """The share of the top at which a logarithmic height turns linear."""
        rises = self.mesh[1][np.isfinite(self.mesh[1])]
        return float(np.clip(np.quantile(rises, LINEAR_SHARE) / self.top, 1e-6, 0.05)) if rises.size else 1.0

    def grid(self, points: int) -> Array:
        """(v, u, 2), as Plotly wants it; (u, 1) for one weight."""
        line = np.linspace(-1, 1, points)
        return np.stack(np.meshgrid(line, line), axis=-1) if len(self.half) == 2 else line[:, None]

    @lazy
    def mesh(self) -> tuple[Array, Array]:
        """Points of the surface, and the rise at each."""
        if self.rings is not None:
            return self.rings, np.broadcast_to(self.top * RINGS[:, None] ** 2, self.rings.shape[:2])
        uv = self.grid(fineness(self.problem) * (4 if len(self.half) == 1 else 1))
        return uv, self.rise(self.lift(uv))

    def confine(self, w: Array, losses: Array) -> tuple[Array, Array, Mask]:
        """Paths shaped (steps, runs, d), in frame units. A point outside moves to where its step leaves."""
        uv, rise = self.place(w), self.rise(w, losses)
        outside = ~((np.abs(uv).max(axis=-1) <= 1 + 1e-6) & (-0.05 * self.top <= rise) & (rise <= self.top))
        steps, runs = np.nonzero(outside)
        before, after = np.maximum(steps - 1, 0), np.minimum(steps + 1, len(w) - 1)
        neighbour = np.where(outside[before, runs], after, before)
        inner = np.where(outside[neighbour, runs][:, None], self.centre, w[neighbour, runs])
        step = w[steps, runs] - inner
        length = np.abs(step).max(axis=-1, keepdims=True)
        step = step / length  # so that nothing below overflows
        along = step @ (self.axes / self.half)
        reach = np.fmin(
            length[:, 0], np.fmin.reduce(np.abs((np.copysign(1, along) - self.place(inner)) / along), axis=-1)
        )
        edge_rise = rise[neighbour, runs] + (rise[outside] - rise[neighbour, runs]) * reach / length[:, 0]
        if quadratic := self.problem.quadratic:  # along a step the loss is a parabola, so solve for the rim
            a, b, c = (
                quadratic.gap_of(step),
                (self.problem.gradient(inner) * step).sum(axis=-1),
                quadratic.gap(inner) - self.top,
            )
            reach = np.fmin(reach, (np.sqrt(b * b - 4 * a * c) - b) / (2 * a))
            edge_rise = quadratic.gap(inner + reach[:, None] * step)
        uv[outside], rise[outside] = (
            self.place(inner + reach[:, None] * step),
            np.clip(edge_rise, 0, self.top),
        )
        return np.nan_to_num(uv), np.nan_to_num(self.height(rise)), outside


def fineness(problem: Problem) -> int:
    """Grid points along one side: fewer where each costs more."""
    return int(np.clip(np.sqrt(3e7 / problem.cost), 17, 71)) | 1


def hessian_root(problem: Problem, w: Array) -> Array:
    """A matrix R with RᵀR = H, where the loss is convex."""
    if problem.quadratic or not problem.convex:
        return problem.quadratic.factor if problem.quadratic else np.eye(problem.size)
    if problem.linear and problem.predicts_linearly:  # kinks or not, its valley is the squared loss's
        matrix = problem.linear.design.matrix
        hessian = matrix.T @ matrix / len(matrix)
    else:
        hessian = problem.hessian(w)
    scale = np.sqrt(np.maximum(hessian.diagonal(), 1e-300))
    eigenvalues, axes = np.linalg.eigh(hessian / np.outer(scale, scale))
    return np.sqrt(np.maximum(eigenvalues, 0))[:, None] * axes.T * scale


def length_over_width(root: Array) -> float:
    sizes = np.linalg.svd(root, compute_uv=False)
    return float(sizes[0] / sizes[-1]) if sizes[-1] > 0 else np.inf
