"""The circle of ridge or the diamond of lasso on the contour map.

The optimum with a penalty is the best fit among the weights whose penalty is no larger than its own. So the
edge of that set touches a level line of the loss without the penalty, exactly at the optimum.
"""

from dataclasses import dataclass

import numpy as np

from gdviz.numerics.arrays import Array
from gdviz.problems.build import with_options
from gdviz.views.frame import Frame, fineness

RAYS = 180  # a multiple of 4, so that rays meet the corners of a diamond
FARTHEST = 50.0  # in frame units; along the intercept, which is free, the edge never comes


@dataclass(frozen=True)
class Constraint:
    edge: Array  # (points, 2) in frame units, with NaN where it is open
    excess: Array  # on the frame's grid, the loss without the penalty above its value at the optimum
    note: str


@np.errstate(all="ignore")
def constraint(frame: Frame) -> Constraint | None:
    """None without a penalty, or if the frame's plane does not cut the set."""
    model = frame.problem.linear
    if not model or not model.penalized or len(frame.half) < 2 or (best := model.optimum.weights) is None:
        return None

    def penalty(w: Array) -> Array:
        return w**2 @ model.ridge / 2 + np.abs(w) @ model.lasso

    penalized = (model.ridge + model.lasso) > 0
    inside = np.linalg.lstsq((frame.axes * frame.half)[penalized], -frame.centre[penalized])[0].astype(float)
    if not penalty(frame.lift(inside)) < penalty(best):
        return None
    angles = np.linspace(0, 2 * np.pi, RAYS + 1)
    rays = np.column_stack([np.cos(angles), np.sin(angles)])
    farthest = FARTHEST + np.abs(inside).max()
    near, far = np.zeros((RAYS + 1, 1)), np.full((RAYS + 1, 1), farthest)
    for _ in range(40):  # the penalty is convex, so each ray crosses the edge once
        middle = (near + far) / 2
        is_inside = penalty(frame.lift(inside + middle * rays))[:, None] < penalty(best)
        near, far = np.where(is_inside, middle, near), np.where(is_inside, far, middle)
    edge = np.where(far < farthest, inside + far * rays, np.nan)
    plain = with_options(model, ridge=0, lasso=0)
    excess = (plain.loss(frame.lift(frame.grid(fineness(model)))) - plain.loss(best)) / frame.top
    return Constraint(edge, excess, "purple: same penalty as the optimum · dashed: same fit")
