"""Chooses the frame. It comes from the problem and the starts, never from a path."""

from dataclasses import replace

import numpy as np

from gdviz.numerics.arrays import Array, Window
from gdviz.problems.base import Problem
from gdviz.views.frame import NARROW, RINGS, Frame, hessian_root, length_over_width

# Two weights, "valley" for the steepest and shallowest directions, or automatic.
Plane = tuple[int, int] | str | None

HEADROOM = 1.6  # the rim's height over the start's, so that a diverging path has a wall to climb
RACE_HEADROOM = 1.1  # a race of runs that all go down fills the bowl
LOW_GROUND = 0.12  # a landscape with half its ground below this share of the top gets a logarithmic height
THINNEST = 0.12  # a valley thinner than this share of the frame cannot be seen on the weights' own axes
SHORTEST_RUN = 0.2  # a run that is shorter than this share of the half-width is too small to see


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
    root = hessian_root(problem, through)
    weights = _choose_weights(problem, plane or _penalized_plane(problem, starts[0]), root, window)
    if weights is None:
        directions = problem.quadratic.eigenvectors.T if problem.quadratic else np.linalg.svd(root).Vh
        axes = directions[[problem.size - problem.null_space.shape[1] - 1, 0]].T
        axes = axes * np.sign(axes[np.abs(axes).argmax(axis=0), [0, 1]])
        if plane is None and _misses_the_run(axes, root, starts[0] - through):
            weights = _two_largest((starts[0] - through) * np.linalg.norm(root, axis=0))
    if weights is not None:
        axes = np.eye(problem.size)[:, weights]
    bare = Frame(problem, through, axes, np.ones(axes.shape[1]), weights, optimum.loss or 0.0, 1.0, log)
    bare = replace(bare, anchor=starts[0])
    if _is_bowl(problem) and not (window and weights):
        whole = _round_the_optimum(bare, starts, root @ axes, zoom, headroom)
        return (
            _cut_to_the_run(whole, starts, zoom) if whole.is_narrow else _close_up(whole, bare, starts, zoom)
        )
    sheet = _over_a_window(bare, starts, window, zoom)
    is_mostly_low = np.mean(sheet.mesh[1] < LOW_GROUND * sheet.top) > 0.5
    if is_mostly_low and not (log or problem.quadratic or problem.size == 1):
        return _over_a_window(replace(bare, log=True), starts, window, zoom)
    return sheet


def _is_bowl(problem: Problem) -> bool:
    """Whether level sets round the optimum frame it. Of a typed loss, only its window is known."""
    has_window = bool(problem.window) and not (problem.quadratic or problem.linear)
    return problem.convex and problem.optimum.weights is not None and not has_window


def _thickness(root: Array) -> float:
    """The width of a two-weight valley, as a share of its bounding box."""
    lengths = np.linalg.norm(root, axis=0)
    if not lengths.all() or len(root) < 2:
        return 0
    return float(np.prod(np.linalg.svd(root / lengths, compute_uv=False)))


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
        return _two_largest(flat[:, 0])
    is_narrow = _thickness(root) < THINNEST or (not window and length_over_width(root) > NARROW)
    return None if can_turn and (plane == "valley" or size > 2 or is_narrow) else (0, 1)


def _two_largest(values: Array) -> tuple[int, ...]:
    """Their indices, in order."""
    return tuple(sorted(np.argsort(-np.abs(values))[:2].tolist()))


def _misses_the_run(axes: Array, root: Array, error: Array) -> bool:
    """Whether a start with this error would seem to be at the optimum in the plane of the axes."""
    seen = axes @ (error @ axes)
    is_low = np.linalg.norm(root @ seen) < SHORTEST_RUN * np.linalg.norm(root @ error)
    return bool(is_low and np.linalg.norm(seen) < SHORTEST_RUN * np.linalg.norm(error))


def _round_the_optimum(bare: Frame, starts: Array, root: Array, zoom: float, headroom: float) -> Frame:
    problem = bare.problem
    rises = np.maximum(bare.rise(starts), bare.rise(bare.lift(bare.place(starts))))
    top = headroom * rises[0]
    if rises.max() > top:  # any start inside the rim leaves the frame as it is
        top = 1.15 * rises.max()
    rounding_error = problem.quadratic.rounding_error if problem.quadratic else 1e-16
    if top <= 1e4 * rounding_error:  # the start is the optimum
        top = max(1e8 * top, problem.loss_scale if np.isfinite(problem.loss_scale) else 1.0)
    top = float(top * zoom**2)
    if len(bare.half) == 1 or _thickness(root) < 1e-12:  # a parabola or a trough
        half = np.sqrt(2 * top) / np.linalg.norm(root, axis=0) / len(bare.half) ** 0.5
        half = np.maximum(
            np.where(np.isfinite(half), half, np.fmin.reduce(half)),
            1.2 * np.abs(bare.place(starts)).max(axis=0),
        )
        return _fit_heights(replace(bare, half=np.nan_to_num(half, posinf=1.0)), starts, from_optimum=True)

    angles = np.linspace(0, 2 * np.pi, _ray_count(problem))
    rays = np.stack([np.cos(angles), np.sin(angles)], axis=-1) @ np.linalg.inv(np.linalg.qr(root, mode="r")).T
    rays *= np.sqrt(2 * top)
    radii = RINGS[:, None] if problem.quadratic else _radii(bare, rays, top)
    rings = radii[..., None] * rays
    low, high = rings.min(axis=(0, 1)), rings.max(axis=(0, 1))
    middle, half = (high + low) / 2, (high - low) / 2 * 1.04
    return replace(bare, centre=bare.lift(middle), half=half, top=top, rings=(rings - middle) / half)


def _ray_count(problem: Problem) -> int:
    """Points round each ring: fewer where each costs more."""
    if problem.quadratic or problem.cost < 1e3:
        return 121
    if problem.cost < 1e4:
        return 73
    return 37 if problem.cost < 1e6 else 19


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


def _close_up(whole: Frame, bare: Frame, starts: Array, zoom: float) -> Frame:
    """A logistic loss can rise so slowly on one side that its rim would leave the run in a corner."""
    if bare.problem.quadratic or whole.rings is None or zoom != 1:
        return whole
    way = bare.place(starts[0])
    share = np.abs(way / whole.half).max()
    if not 0 < share < SHORTEST_RUN:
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
