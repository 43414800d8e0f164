"""Which part of the landscape to show. The frame comes from the problem and the starts, never from a path.

Pictures use frame units, in which u and v run from −1 to 1 and the height z from 0 to 1. That keeps their
digits on any data, in float32 too.
"""

from dataclasses import dataclass, replace

import numpy as np

from gdviz.lazy import lazy
from gdviz.numerics.arrays import Array, Mask, Window
from gdviz.problems.base import Problem

# Two weights, "valley" for the steepest and shallowest directions, or automatic.
Plane = tuple[int, int] | str | None

HEADROOM = 1.6  # the rim's height over the start's, so that a diverging path has a wall to climb
RACE_HEADROOM = 1.1  # a race of runs that all go down fills the bowl
FLAT_TUB = 0.12  # a landscape with half its ground below this share of the top gets a logarithmic height
NEEDLE = 0.12  # a valley thinner than this share of the frame cannot be seen on the weights' own axes
NARROW = 20  # a valley this many times longer than wide is drawn along its own axes, and cut to the run
MOST_ELONGATED = 4.5  # any longer, and a zig-zag across the valley could not be seen
CORNER = 0.2  # a run that is shorter than this share of the half-width is too small to see
LINEAR_SHARE = (
    0.06  # a logarithmic height is linear over this lowest share of the ground, so wells stay round
)
RINGS = np.linspace(0, 1, 31)  # the square root of each ring's share of the top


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
        return _hessian_root(self.problem, self.centre if weights is None else weights) @ self.axes

    @lazy
    def length_over_width(self) -> float:
        return _length_over_width(self.hessian_root)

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


@np.errstate(all="ignore")
def frame(
    problem: Problem,
    starts: Array,
    plane: Plane = None,
    window: Window | None = None,
    zoom: float = 1.0,
    log: bool = False,
    headroom: float = HEADROOM,
) -> Frame:
    """Frame the first start with room to spare, and the others inside."""
    optimum = problem.optimum
    through = starts[0] if optimum.weights is None else optimum.weights
    root = _hessian_root(problem, through)
    weights = _choose_weights(problem, plane or _penalized_plane(problem, starts[0]), root, window)
    if weights is None:
        directions = problem.quadratic.eigenvectors.T if problem.quadratic else np.linalg.svd(root).Vh
        axes = directions[[problem.size - problem.null_space.shape[1] - 1, 0]].T
        axes = axes * np.sign(axes[np.abs(axes).argmax(axis=0), [0, 1]])
    else:
        axes = np.eye(problem.size)[:, weights]
    bare = Frame(problem, through, axes, np.ones(axes.shape[1]), weights, optimum.loss or 0.0, 1.0, log)
    bare = replace(bare, anchor=starts[0])
    if _is_bowl(problem) and not (window and weights):
        whole = _round_the_optimum(bare, starts, root @ axes, zoom, headroom)
        return _cut_to_the_run(whole, starts, zoom) if whole.is_narrow else _closer(whole, bare, starts, zoom)
    sheet = _over_a_window(bare, starts, window, zoom)
    is_flat_tub = np.mean(sheet.mesh[1] < FLAT_TUB * sheet.top) > 0.5
    if is_flat_tub and not (log or problem.quadratic or problem.size == 1):
        return _over_a_window(replace(bare, log=True), starts, window, zoom)
    return sheet


def _is_bowl(problem: Problem) -> bool:
    """Whether level sets round the optimum frame it. Of a typed loss, only its window is known."""
    has_window = bool(problem.window) and not (problem.quadratic or problem.linear)
    return problem.convex and problem.optimum.weights is not None and not has_window


def _hessian_root(problem: Problem, w: Array) -> Array:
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


def _length_over_width(root: Array) -> float:
    sizes = np.linalg.svd(root, compute_uv=False)
    return float(sizes[0] / sizes[-1]) if sizes[-1] > 0 else np.inf


def _thickness(root: Array) -> float:
    """The width of a two-weight valley, as a share of its bounding box."""
    lengths = np.linalg.norm(root, axis=0)
    return (
        float(np.prod(np.linalg.svd(root / lengths, compute_uv=False)))
        if lengths.all() and len(root) > 1
        else 0
    )


def _penalized_plane(problem: Problem, start: Array) -> Plane:
    """Two penalized weights show the circle or the diamond, unless the run is mostly off their plane."""
    optimum = problem.optimum.weights
    if not (problem.linear and problem.linear.penalized and problem.size > 2) or optimum is None:
        return None
    first = int(problem.linear.design.intercept)
    projected = optimum.copy()
    projected[first : first + 2] = start[first : first + 2]
    return (first, first + 1) if problem.gap(projected) > 0.1 * problem.gap(start) else None


def _choose_weights(
    problem: Problem, plane: Plane, root: Array, window: Window | None
) -> tuple[int, ...] | None:
    size, flat = problem.size, problem.null_space
    if size == 1:
        return (0,)
    if isinstance(plane, tuple) and max(plane) < size and plane[0] != plane[1]:
        return plane
    can_turn = _is_bowl(problem) and size - flat.shape[1] >= 2
    if flat.size and plane is None:  # show the line of optima
        return tuple(sorted(np.argsort(-np.abs(flat[:, 0]))[:2].tolist()))
    is_narrow = _thickness(root) < NEEDLE or (not window and _length_over_width(root) > NARROW)
    return None if can_turn and (plane == "valley" or size > 2 or is_narrow) else (0, 1)


def _round_the_optimum(bare: Frame, starts: Array, root: Array, zoom: float, headroom: float) -> Frame:
    problem = bare.problem
    rises = np.maximum(bare.rise(starts), bare.rise(bare.lift(bare.place(starts))))
    top = headroom * rises[0]
    if rises.max() > top:  # any start inside the rim leaves the frame as it is
        top = 1.15 * rises.max()
    if top <= 1e4 * (
        problem.quadratic.rounding_error if problem.quadratic else 1e-16
    ):  # the start is the optimum
        top = max(1e8 * top, problem.loss_scale if np.isfinite(problem.loss_scale) else 1.0)
    top = float(top * zoom**2)
    if len(bare.half) == 1 or _thickness(root) < 1e-12:  # a parabola or a trough
        half = np.sqrt(2 * top) / np.linalg.norm(root, axis=0) / len(bare.half) ** 0.5
        half = np.maximum(
            np.where(np.isfinite(half), half, np.fmin.reduce(half)),
            1.2 * np.abs(bare.place(starts)).max(axis=0),
        )
        return _fit_heights(replace(bare, half=np.nan_to_num(half, posinf=1.0)), starts, from_optimum=True)

    angles = np.linspace(
        0,
        2 * np.pi,
        121
        if problem.quadratic or problem.cost < 1e3
        else 73
        if problem.cost < 1e4
        else 37
        if problem.cost < 1e6
        else 19,
    )
    rays = np.stack([np.cos(angles), np.sin(angles)], axis=-1) @ np.linalg.inv(np.linalg.qr(root, mode="r")).T
    rays *= np.sqrt(2 * top)
    radii = RINGS[:, None] if problem.quadratic else _radii(bare, rays, top)
    rings = radii[..., None] * rays
    low, high = rings.min(axis=(0, 1)), rings.max(axis=(0, 1))
    middle, half = (high + low) / 2, (high - low) / 2 * 1.04
    return replace(bare, centre=bare.lift(middle), half=half, top=top, rings=(rings - middle) / half)


def _cut_to_the_run(whole: Frame, starts: Array, zoom: float) -> Frame:
    """The stretch of a narrow valley from the starts to the optimum.

    Drawn whole, such a valley is so long that a stalled run would seem to have arrived.
    """
    assert whole.optimum is not None
    along = np.append(whole.place(starts)[:, 0] - whole.optimum[0], 0) * zoom
    # Never so short that it would be drawn longer than it is.
    reach = max(0.68 * np.ptp(along), whole.elongation * whole.half[1] / whole.half[0])
    if reach > 0.5:
        return whole
    middle = whole.optimum[0] + (along.min() + along.max()) / 2
    return replace(whole, centre=whole.lift(np.array([middle, 0])), half=whole.half * [reach, 1], rings=None)


def _closer(whole: Frame, bare: Frame, starts: Array, zoom: float) -> Frame:
    """A logistic loss can rise so slowly on one side that its rim would leave the run in a corner."""
    if bare.problem.quadratic or whole.rings is None or zoom != 1:
        return whole
    way = bare.place(starts[0])
    share = np.abs(way / whole.half).max()
    if not 0 < share < CORNER:
        return whole
    half = np.maximum(1.3 * np.abs(way), share * whole.half / 2)
    half = np.maximum(half, 1.1 * np.abs(bare.place(starts) - way / 2).max(axis=0))
    return _fit_heights(replace(bare, centre=bare.lift(way / 2), half=half), starts, from_optimum=True)


def _radii(bare: Frame, rays: Array, top: float) -> Array:
    """How far along each ray a convex loss reaches each ring's level."""
    rim = np.ones(len(rays))
    for _ in range(5 if bare.problem.cost > 1e4 else 12):  # its growth is between linear and quadratic
        rim *= np.clip(top / bare.rise(bare.lift(rim[:, None] * rays)), 1e-4, 1e4) ** 0.7
    tried = np.array([0, 0.03, 0.1, 0.2, 0.35, 0.55, 0.78, 1, 1.3])[:, None] * rim
    reached = np.sqrt(np.maximum(bare.rise(bare.lift(tried[..., None] * rays)), 0) / top)
    return np.transpose(
        [np.interp(RINGS, levels, radii) for levels, radii in zip(reached.T, tried.T, strict=True)]
    )


def _over_a_window(bare: Frame, starts: Array, window: Window | None, zoom: float) -> Frame:
    assert bare.weights is not None
    shown, chosen = list(bare.weights), len(window or ()) == len(bare.weights)
    usual = bare.problem.window or [(-1, 1)] * len(bare.centre)
    low, high = (np.array(window) if chosen else np.array(usual)[shown]).T
    margin = (high - low) * 0.1
    first, last = starts[:, shown].min(axis=0), starts[:, shown].max(axis=0)
    near = 0 if chosen else margin / 2
    low, high = (
        np.where(first < low + near, first - margin, low),
        np.where(last > high - near, last + margin, high),
    )
    centre = bare.centre.copy()
    centre[shown] = (low + high) / 2
    return _fit_heights(
        replace(bare, centre=centre, half=(high - low) / 2 * zoom), starts, bool(bare.problem.quadratic)
    )


def _fit_heights(bare: Frame, starts: Array, from_optimum: bool) -> Frame:
    """Set the base and the top from the surface, without letting a pole flatten all the rest."""
    uv, rise = bare.mesh
    known = np.append(rise[np.isfinite(rise)], bare.rise(starts))
    lowest, low, high, highest = np.quantile(known, [0, 0.02, 0.9, 1])
    spread = (high - low) * (1e4 if bare.log else 4)
    bottom = 0.0 if from_optimum else min(max(lowest, low - spread), float(bare.rise(starts).min()))
    if bare.problem.optimum.loss is not None:
        bottom = min(bottom, 0.0)
    ceiling = max(
        highest if highest <= high + spread or spread == 0 else high + spread / 4,
        float(bare.rise(starts).max()),
    )
    if bare.problem.rows and not bare.log:  # fits far worse than the start and the mean would flatten it
        ceiling = min(
            ceiling, bottom + HEADROOM * max(bare.rise(starts).max() - bottom, bare.problem.loss_scale)
        )
    fitted = replace(bare, base=bare.base + bottom, top=float(ceiling - bottom) * (1 + 1e-9) or 1.0)
    fitted.__dict__["mesh"] = uv, rise - bottom  # the same points, so there is no need to evaluate them again
    return fitted
