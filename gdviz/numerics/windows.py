"""Choose a window that shows a loss's features, and a start within it."""

import numpy as np

from gdviz.numerics.arrays import Array, Mask, Window
from gdviz.numerics.critical_points import find, spread
from gdviz.numerics.objective import Objective
from gdviz.numerics.quadratic import EPS
from gdviz.numerics.tolerances import DEFAULT_LENGTH, HUGE, SIGNIFICANT, TINY, VISIBLE, WINDOW_LENGTHS
from gdviz.numerics.trust_region import minimize
from gdviz.text import rounded

STEPS_PER_OCTAVE = 3
DISTANCES = 2 ** (np.arange(-60 * STEPS_PER_OCTAVE, 60 * STEPS_PER_OCTAVE + 1) / STEPS_PER_OCTAVE)
SEARCH_ZOOM = 5  # critical points are sought in a window this many times too wide
MOST_FRAMED = 16  # critical points; the six-hump camel has 15

# The length of a feature
FURTHEST = 1e13  # times the point's own size; further out, rounding alone would make a level direction rise
CLEAR_RISE = 1e4 * EPS  # against the loss; such a rise has four good digits
OWN_HEIGHT = 1e-3  # against the highest feature; a lower one does not set its weight's length
STEADY_OCTAVES, STEADY_POWER = 5, 0.02  # a rise is one power if its exponent varies so little for so long
LEAST_POWER = 0.05  # a smaller exponent is that of a level loss
POWER_CHANGE = 0.25  # a feature ends where the exponent has changed by this share
TURN = 0.99  # or where the rise falls to this share of the one before

# The window
AT_FOCUS = 0.01  # against the reach; a closer critical point is the focus itself
LATTICE_EXTENT = 0.7  # critical points this far out in the searched window probably go on for ever
LATTICE_CELLS = 3.2  # of those, the ones within so many spacings are framed
PADDED = 0.7  # the reach against the span of the framed points; 0.5 would put them on the edge
MOST_STRETCH = 4  # sides that differ by a smaller factor are made equal

# The start, in shares of the window's width
START = (0.15, 0.78, 0.3, 0.65)  # where it is put if that suits: off the centre and off the diagonals
OFF_AXIS = 0.08  # nearer to an axis through the target, the path would be a straight line
ARRIVED = 0.02
GENTLEST = 1 / 50  # against the mean slope down to the target; on less, a descent seems not to move


def feature_lengths(problem: Objective, w: Array) -> Array:
    """For each weight, the width of the loss's features round w."""
    distances = DISTANCES[: DISTANCES.searchsorted(FURTHEST * (1 + np.abs(w).max()))]
    offsets = np.eye(len(w))[:, None] * distances[:, None]
    loss = problem.loss(w)
    sides = np.abs(problem.loss(w + np.stack([offsets, -offsets])) - loss)
    rises = sides.mean(axis=0)
    usable = (rises > CLEAR_RISE * abs(loss) + TINY) & (SIGNIFICANT * np.abs(w).max() < distances)
    ends = [_end_of_feature(sides[:, axis], usable[axis]) for axis in range(len(w))]
    own = [(rise[end], distances[end]) for rise, end in zip(rises, ends, strict=True) if end]
    # A pure power has no length of its own. It takes another weight's, or the default one.
    height, shared = max(own, default=(max(abs(float(loss)), 1), DEFAULT_LENGTH))
    lengths = np.full(len(w), shared)
    for axis, (rise, end) in enumerate(zip(rises, ends, strict=True)):
        if end and rise[end] > OWN_HEIGHT * height:
            lengths[axis] = distances[end]
        elif not 1e-5 < rise[distances.searchsorted(shared)] / height < 1e5 and (rise >= height).any():
            lengths[axis] = distances[(rise >= height).argmax()]  # at the shared length it would not show
    return np.maximum(lengths, SIGNIFICANT * np.abs(w))


def _end_of_feature(sides: Array, usable: Mask) -> int | None:
    """The index of the distance where the loss first turns back, or else stops growing like one power."""
    octaves = slice(None, None, STEPS_PER_OCTAVE)
    rise = sides.mean(axis=0)[octaves]
    power = np.diff(np.log2(rise))
    runs = np.lib.stride_tricks.sliding_window_view(power, STEADY_OCTAVES)
    is_one_power = (np.ptp(runs, axis=1) < STEADY_POWER) & (runs[:, 0] > LEAST_POWER)
    steady = np.flatnonzero(usable[octaves][:-STEADY_OCTAVES] & is_one_power)
    if not len(steady):
        return None
    first = STEPS_PER_OCTAVE * steady[0]
    turns = np.flatnonzero((sides[:, first + 1 :] < TURN * sides[:, first:-1]).any(axis=0))
    changed = ~(np.abs(runs[steady[0] :] / power[steady[0]] - 1) < POWER_CHANGE)
    # Rounding can upset the power for a step or two, but only a real change lasts.
    lasting = steady[0] + np.flatnonzero(changed[:, 0] & (changed.sum(axis=1) >= 3))
    if len(turns) and not (len(lasting) and first + turns[0] > STEPS_PER_OCTAVE * (lasting[0] + 10)):
        return int(first + turns[0])
    if len(lasting) and not (rise[lasting[0] : lasting[0] + 2] > HUGE).any():
        return int(STEPS_PER_OCTAVE * lasting[0])
    return None


def frame(problem: Objective, focus: Array) -> Window:
    """A window on the focus and the critical points near it, without steep walls or points off the domain."""
    reach = WINDOW_LENGTHS * feature_lengths(problem, focus)
    corners = problem.loss(focus + reach * np.array([[1], [-1]]))
    if (np.abs(corners) > HUGE).any():  # the axes missed a steep wall between them
        reach = np.minimum(reach, WINDOW_LENGTHS * DEFAULT_LENGTH)
    if len(focus) > 2:
        return window_round(focus, _squared_up(reach))
    centre, reach, ceiling = _round_features(problem, focus, reach)
    window = window_round(centre, _squared_up(reach))
    points = spread(window, 65**2)
    shown = np.vstack([points[problem.loss(points) <= ceiling], focus])
    if not np.ptp(shown, axis=0).all():
        return window
    return tuple(zip(shown.min(axis=0).tolist(), shown.max(axis=0).tolist(), strict=True))


def _round_features(problem: Objective, focus: Array, reach: Array) -> tuple[Array, Array, float]:
    """A centre and a reach that take in the nearby critical points, and twice their height as a loss."""
    found = find(problem, window_round(focus, SEARCH_ZOOM * reach))
    isolated = np.array([point.weights for point in found if point.isolated]).reshape(-1, len(focus))
    distances = np.linalg.norm((isolated - focus) / reach, axis=1)
    others = distances[distances > AT_FOCUS]
    if not len(others):
        return focus, reach, np.inf
    is_lattice = others.max() > LATTICE_EXTENT * SEARCH_ZOOM or len(others) > MOST_FRAMED
    near = np.vstack([focus, isolated[distances <= (LATTICE_CELLS * others.min() if is_lattice else np.inf)]])
    losses = problem.loss(np.vstack([near, (near + focus) / 2]))  # a ridge between them may be a kink
    height = np.nanmax(losses) - np.nanmin(losses)
    walls = np.abs(problem.loss(focus + np.diag(reach / WINDOW_LENGTHS)) - losses[0])
    if height <= VISIBLE * walls.max():
        return focus, reach, np.inf
    low, high = near.min(axis=0), near.max(axis=0)
    # A focus that is not isolated may lie on a ring or line of minima, which needs the whole reach.
    least = 1 if len(others) == len(isolated) else 0
    zoom = max(PADDED * np.max((high - low) / reach), least)
    return (low + high) / 2, zoom * reach, np.nanmax(losses) + height


def _squared_up(reach: Array) -> Array:
    """Only with equal scales is the gradient drawn at right angles to the contours, so prefer them."""
    return np.full(len(reach), reach.max()) if reach.max() < MOST_STRETCH * reach.min() else reach


def window_round(centre: Array, reach: Array) -> Window:
    return tuple(zip((centre - reach).tolist(), (centre + reach).tolist(), strict=True))


def good_start(problem: Objective, window: Window, target: Array) -> Array:
    """A round point of the window, off the axes, on a real slope, and if possible in the target's basin."""
    low, high = np.array(window).T
    width, rng = high - low, np.random.default_rng(0)
    wished = np.resize(START, len(low)) + 0.01 * (np.arange(len(low)) // 4)
    shares = wished + np.linspace(0, 1, 48)[:, None] * (rng.uniform(0.05, 0.95, (48, len(low))) - wished)
    unit = 10 ** np.floor(np.log10(width / 15))
    starts = np.vectorize(rounded)(np.round((low + shares * width) / unit) * unit, 14) + 0.0
    steepness = np.abs(problem.gradient(starts) * width).max(axis=1)
    usable = np.isfinite(problem.loss(starts)) & np.isfinite(steepness) & (steepness > 0)
    if not usable.any():
        return target
    starts, steepness = starts[usable], steepness[usable]
    fall = np.abs(problem.loss(starts) - problem.loss(target))
    off_axis = np.sort(np.abs(starts - target) / width, axis=1)[:, -2:].min(axis=1) > OFF_AXIS
    arrives = np.abs((minimize(problem, starts, width, steps=50) - target) / width).max(axis=1) < ARRIVED
    on_slope, is_steep = steepness > GENTLEST * fall, steepness > fall
    below_walls = fall <= np.quantile(fall, 0.7)
    merits = 4 * on_slope + 3 * off_axis + 1.5 * arrives + is_steep + below_walls
    return starts[merits.argmax()]
