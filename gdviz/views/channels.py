"""The numbers that the player needs for each step of a run. A channel is shaped (frames, runs, width)."""

from typing import Any

import numpy as np

from gdviz.engine import Trace
from gdviz.numerics.arrays import Array, Indices
from gdviz.views.stage import Stage

SHOWN_WEIGHTS = 4
CLIMB_MARGIN = 1.04  # playback keeps a climbing run this far inside the picture


def place(stage: Stage, trace: Trace, steps: Indices) -> dict[str, Array]:
    """Where the runs are in the frame, and what their model looks like over the data."""
    if not stage.shares_weights(trace.problem):
        return {}
    problem, w = stage.problem, stage.own_weights(trace.problem, trace.weights[steps])
    losses = trace.losses[steps] if trace.problem is problem else problem.loss(w)
    uv, z, outside = stage.frame.confine(w, losses)
    found: dict[str, Any] = {"u": uv[..., 0], "v": uv[..., -1], "z": z, "outside": outside}
    if outside.any() and stage.frame.is_self_similar:
        found |= _climb(stage, w)
    if stage.data_view:
        fit = np.nan_to_num(stage.data_view.fit(w), nan=1e4, posinf=1e300, neginf=-1e300)
        far = np.abs(fit).max(axis=-1, keepdims=True) / 1e5
        found["fit"] = fit / np.maximum(far, 1) if problem.predicts_linearly else np.clip(fit, -1e3, 1e3)
    return found


def _climb(stage: Stage, w: Array) -> dict[str, Array]:
    """How far to zoom out about the optimum to hold the path so far, and each point at its own zoom."""
    frame = stage.frame
    assert frame.optimum is not None
    away, root = frame.place(w) - frame.optimum, np.sqrt(frame.rise(w) / frame.top)
    reach = np.maximum(root, np.abs(away / (np.copysign(1, away) - frame.optimum)).max(axis=-1))
    zoom = np.fmax.accumulate(np.where(reach > 1, np.minimum(CLIMB_MARGIN * reach, 1e300), 1))
    point = np.dstack([away[..., 0] / zoom, away[..., -1] / zoom, (root / zoom) ** 2])
    return {"climb": np.clip(np.nan_to_num(point), -2, 2), "logZoom": np.log(zoom)}


def loss_curve(stage: Stage, trace: Trace, steps: Indices) -> Array:
    """Heights on the loss chart. Each run is measured by its own loss."""
    problem, losses, axis = trace.problem, trace.losses[steps], stage.loss_axis
    if axis.above_optimum and problem.quadratic:  # which knows the gap without cancellation
        return axis.place(problem.quadratic.gap(trace.weights[steps]))
    return axis.place(losses - (problem.optimum.loss or 0) if axis.above_optimum else losses)


def readout(stage: Stage, trace: Trace, steps: Indices) -> dict[str, Array]:
    """What only the live run shows: its weights, its validation loss and its arrows."""
    problem, view, w = stage.problem, stage.view, trace.weights[steps]
    found = {"loss": trace.losses[steps], "w": stage.frame.readable(w[..., :SHOWN_WEIGHTS])}
    if problem.linear and problem.linear.design.scaling != "none":
        found["units"] = problem.coefficients(w)[..., :SHOWN_WEIGHTS]
    if view.hands == "line" and problem.fit and problem.predicts_linearly:
        found["rss"] = problem.fit.rss(w)
    if trace.validation is not None:
        found["held"] = stage.loss_axis.place(trace.validation[steps])
    if view.arrows or view.components or problem.size == 1:
        found |= _arrows(stage, trace, steps)
    return found


def _arrows(stage: Stage, trace: Trace, steps: Indices) -> dict[str, Array]:
    """The step taken, the plain gradient step, and the slope of the drawn surface, in frame units."""
    frame, w, settings = stage.frame, trace.weights[steps], trace.settings
    gradient, to_frame = stage.problem.gradient(w), frame.axes / frame.half
    taken = (trace.weights[np.minimum(steps + 1, len(trace.weights) - 1)] - w) @ to_frame
    downhill = -gradient @ to_frame
    if settings.method.rate == "gradient":
        downhill *= trace.rates_at(steps[:, None])[..., None]
    else:  # its length means nothing to this solver, so show its direction
        downhill *= np.abs(taken).max(axis=-1, keepdims=True) / np.abs(downhill).max(axis=-1, keepdims=True)
    rise, nudge = frame.rise(w, trace.losses[steps])[..., None], 1e-6 * gradient @ frame.axes * frame.half
    slope = (frame.height(rise + nudge) - frame.height(rise - nudge)) / 2e-6
    arrows = {"taken": taken, "downhill": downhill, "slope": slope}
    return {name: np.clip(np.nan_to_num(values), -1e6, 1e6) for name, values in arrows.items()}
