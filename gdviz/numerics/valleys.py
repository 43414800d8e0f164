"""Follow a valley by holding one weight at other values and minimising over the rest."""

import numpy as np

from gdviz.numerics import tolerances as tol
from gdviz.numerics.arrays import Array, Mask, irregular_directions
from gdviz.numerics.objective import Objective
from gdviz.numerics.quadratic import EPS
from gdviz.numerics.trust_region import minimize

OUTWARDS = np.array([3.1, 29.0, 970.0])  # not round, so that a periodic loss is met at other phases
INWARD_RATIO = 2.5
INWARDS = INWARD_RATIO ** -np.arange(50.0)
HELD_SCALE = 1e-40  # steps are shares of a weight's scale, so with this one it stays where it is
FLOOR_STEP = 1000  # the floor of a curved valley may be many windows away


def uncertainty(problem: Objective, points: Array, precision: float = 4 * EPS) -> Array:
    """How much the loss can change when the weights change by this share, rounding errors included."""
    loss = problem.loss(points)
    pattern = irregular_directions(points.shape[-1])
    changes = np.abs(problem.loss(points[..., None, :] * (1 + precision * pattern)) - loss[..., None])
    return 4 * np.nan_to_num(changes, posinf=0).max(axis=-1) + tol.ROUNDING * np.abs(loss) + tol.TINY


def valley_floor(problem: Objective, starts: Array, held: Mask, scale: Array) -> Array:
    """The lowest point from each start, shaped (..., d), with the weights in `held` staying as they are."""
    if held.all():
        return starts
    scales = (np.abs(starts) + scale) * np.where(held, HELD_SCALE, 1)
    d = starts.shape[-1]
    ends = minimize(problem, starts.reshape(-1, d), scales.reshape(-1, d), steps=40, max_step=FLOOR_STEP)
    return ends.reshape(starts.shape)


def stretched(problem: Objective, w: Array, scale: Array, held: Mask, factors: Array) -> Array:
    """(rows of held, factors, d): the valley's floor where the held weights are so many times those of w."""
    starts = w * np.where(held[:, None], factors[..., None], 1)
    return valley_floor(problem, starts, held[:, None], scale)


def falls_for_ever(problem: Objective, w: Array, scale: Array, loss_scale: float) -> bool:
    """Whether w lies in a valley that falls as the weights grow, or that fell until rounding hid it."""
    far = np.abs(w) > tol.SAME_POINT * scale
    if not far.any():
        return False
    held = np.unique(np.vstack([np.diag(far)[far], far]), axis=0)  # each weight alone, and all at once
    outside = stretched(problem, w, scale, held, OUTWARDS)
    gaps = problem.loss(outside) - problem.loss(w)
    noise = uncertainty(problem, outside, 4 * tol.MIN_STEP) + uncertainty(problem, w, 4 * tol.MIN_STEP)
    if ((gaps < -noise) & (np.diff(gaps, prepend=0) < 0)).all(axis=1).any():
        return True
    no_higher = (gaps <= noise + tol.ASYMPTOTE_GAPS[0] * loss_scale).all(axis=1)
    held, noise = held[no_higher], noise[no_higher, 0]
    return len(held) > 0 and _fell_to_here(problem, w, scale, held, noise, loss_scale)


def _fell_to_here(
    problem: Objective, w: Array, scale: Array, held: Mask, noise: Array, loss_scale: float
) -> bool:
    """Where nothing further out is measurably higher or lower, the valley's inner part must tell."""
    rises = problem.loss(stretched(problem, w, scale, held, INWARDS)) - problem.loss(w)
    height = np.nan_to_num(rises, posinf=0).max(axis=1)
    rising = height > tol.ASYMPTOTE_GAPS[1] * loss_scale
    is_noisy, falls_nearby = noise > height / tol.NOISIER, (rises[:, 2:5] > 0).all(axis=1)
    if np.abs(w).max() > 1 and (rising & is_noisy & falls_nearby).any():
        return True  # it fell all the way to where the digits run out
    # An asymptote rises gradually. A valley of true minima, or a flat region, ends abruptly or never.
    faint, clear = np.outer(tol.ASYMPTOTE_GAPS, height.clip(max=loss_scale))[..., None]
    first = INWARDS[(rises > np.sqrt(faint * clear)).argmax(axis=1), None]
    inside = stretched(problem, w, scale, held, first * np.geomspace(1, INWARD_RATIO, 60))
    inside = valley_floor(problem, inside, held[:, None], scale)  # a descent cut short is no rise
    rises = problem.loss(inside) - problem.loss(w)
    gradual = (faint < rises[:, 1:]) & (rises[:, 1:] < rises[:, :-1]) & (rises[:, :-1] < clear)
    return bool((rising & gradual.any(axis=1)).any())
