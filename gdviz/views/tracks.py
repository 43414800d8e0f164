"""Runs as the player draws them: numbers shaped (runs, frames, channels), and words for each run."""

import base64
from itertools import islice
from typing import Any

import numpy as np

from gdviz import budgets, engine
from gdviz.diagnosis.diagnosis import Diagnosis
from gdviz.diagnosis.rates import rate_grid
from gdviz.numerics.arrays import Array, Indices
from gdviz.text import number
from gdviz.views.figures.data import DataView
from gdviz.views.figures.theme import listed
from gdviz.views.stage import Stage

GRID_SIZE = 256
LIVE_FRAMES = 2001
SHOWN_WEIGHTS = 4
SHOWN_BATCH = 16


def encoded(values: Array, kind: str = "f8") -> dict[str, str]:
    with np.errstate(over="ignore"):
        return {
            "array": kind,
            "base64": base64.b64encode(np.ascontiguousarray(values, dtype="<" + kind).data).decode(),
        }


def frames(steps: int, most: int, *wanted: int) -> Indices:
    """The steps to draw. The first are all kept; later strides are odd, so that a zig-zag still shows."""
    if steps < most:
        return np.arange(steps + 1)
    head = most // 3
    later = np.rint(np.geomspace(head + 1, steps, most - head)).astype(int)
    later -= (later - np.arange(len(later)) - head - 1) % 2
    return np.unique([*range(head + 1), *later, steps, *(step for step in wanted if step <= steps)])


def _channels(stage: Stage, trace: engine.Trace, steps: Indices, readout: bool) -> dict[str, Array]:
    """Each is shaped (frames, runs, width)."""
    problem, frame = stage.problem, stage.frame
    w = stage.own_weights(trace.problem, trace.weights[steps])
    losses = trace.losses[steps] if trace.problem is problem else problem.loss(w)
    uv, z, outside = frame.confine(w, losses)
    above = frame.rise(w, losses) + (frame.base - (problem.optimum.loss or 0))
    curve = stage.loss_axis.place(above if stage.loss_axis.above_optimum else losses)
    channels: dict[str, Any] = {"u": uv[..., 0], "v": uv[..., -1], "z": z, "outside": outside, "curve": curve}
    if stage.data_view:
        fit = np.nan_to_num(stage.data_view.fit(w), nan=1e4, posinf=1e300, neginf=-1e300)
        far = np.abs(fit).max(axis=-1, keepdims=True) / 1e5
        channels["fit"] = fit / np.maximum(far, 1) if problem.predicts_linearly else np.clip(fit, -1e3, 1e3)
    if readout:
        channels |= {"loss": losses, "w": frame.readable(w[..., :SHOWN_WEIGHTS])}
        if problem.linear and problem.linear.design.scaling != "none":
            channels["units"] = problem.coefficients(w)[..., :SHOWN_WEIGHTS]
        if stage.view.hands == "line" and problem.fit and problem.predicts_linearly:
            channels["rss"] = problem.fit.rss(w)
        if trace.validation is not None:
            channels["held"] = stage.loss_axis.place(trace.validation[steps])
        if stage.view.arrows or stage.view.components or problem.size == 1:
            channels |= _arrows(stage, trace, steps)
    return {name: values.reshape(*w.shape[:2], -1) for name, values in channels.items()}


def _arrows(stage: Stage, trace: engine.Trace, steps: Indices) -> dict[str, Array]:
    """The step taken and the plain gradient step, in frame units; for one weight, the tangent's slope too."""
    frame, w, settings = stage.frame, trace.weights[steps], trace.settings
    gradient, to_frame = stage.problem.gradient(w), frame.axes / frame.half
    taken = (trace.weights[np.minimum(steps + 1, len(trace.weights) - 1)] - w) @ to_frame
    downhill = -gradient @ to_frame
    if settings.method.rate == "gradient":
        downhill *= np.append(settings.rate_factors(), 0)[steps, None, None] * trace.rates[:, None]
    else:  # its length means nothing to this solver, so show its direction
        downhill *= np.abs(taken).max(axis=-1, keepdims=True) / np.abs(downhill).max(axis=-1, keepdims=True)
    arrows = {"taken": taken, "downhill": downhill}
    if stage.problem.size == 1:
        rise, nudge = frame.rise(w, trace.losses[steps]), 1e-6 * gradient[..., 0] * frame.half[0]
        arrows["slope"] = (frame.height(rise + nudge) - frame.height(rise - nudge)) / 2e-6
    return {name: np.clip(np.nan_to_num(values), -1e6, 1e6) for name, values in arrows.items()}


@np.errstate(all="ignore")
def _width(stage: Stage) -> int:
    """The numbers in one frame of one run."""
    trace = engine.run(stage.problem, stage.settings.replace(steps=0, lr=1))
    return sum(values.size for values in _channels(stage, trace, np.zeros(1, int), True).values())


def _leaves(stage: Stage, trace: engine.Trace, run: int, steps: Indices, outside: Array) -> int | None:
    """The first step out of the frame, which thinning may have passed over."""
    if not outside.any():
        return None
    first = int(outside.argmax())
    skipped = np.arange(steps[max(first - 1, 0)], steps[first] + 1)
    if len(skipped) <= 2:
        return int(skipped[-1])
    w = stage.own_weights(trace.problem, trace.weights[skipped, run, None])
    return int(skipped[stage.frame.confine(w, stage.problem.loss(w))[2].argmax()])


@np.errstate(all="ignore")
def track(
    stage: Stage, diagnosis: Diagnosis, steps: Indices, kind: str = "f4", readout: bool = True
) -> dict[str, Any]:
    trace, channels = diagnosis.trace, _channels(stage, diagnosis.trace, steps, readout)
    outside = channels["outside"][..., 0]
    runs = []
    for run, rate in enumerate(trace.rates.tolist()):
        goal = None  # of equal minima, the one that this run is going to
        if readout and not stage.problem.convex and diagnosis.statistics.target_is_best[run]:
            goal = listed(stage.frame.readable(diagnosis.statistics.target[run, :SHOWN_WEIGHTS]))
        words, held = diagnosis.explain(run, stage.notation), trace.validation
        runs.append(
            {
                "rate": rate,
                "label": number(rate, 6).replace(",", ""),
                "end": int(trace.ends[run]),
                "kept": trace.result_step(run),
                "stopped": bool(trace.stops[run] == "patience"),
                "leaves": _leaves(stage, trace, run, steps, outside[:, run]),
                "goal": goal,
                "best": None if held is None else int(np.nan_to_num(held[:, run], nan=np.inf).argmin()),
                "title": words.title,
                **vars(words),
            }
        )
    widths = [values.shape[-1] for values in channels.values()]
    return {
        "runs": runs,
        "steps": steps.tolist(),
        "width": sum(widths),
        "channels": {name: [sum(widths[:i]), widths[i]] for i, name in enumerate(channels)},
        "values": encoded(np.concatenate(list(channels.values()), axis=-1).swapaxes(0, 1), kind),
    }


def live_frames(stage: Stage) -> Indices:
    """Every step of a run of usual length, and always the one under the scrubber."""
    most = min(
        LIVE_FRAMES,
        budgets.LIVE_NUMBERS // stage.computed(_width, stage.without("step", "camera").without_rate()),
    )
    return frames(int(stage.live.trace.ends[0]), most, stage.step, stage.live.trace.result_step(0))


def live_track(stage: Stage, steps: Indices) -> dict[str, Any]:
    return track(stage, stage.live, steps, "f8") | {"batches": _batches(stage, steps)}


def pinned_track(stage: Stage, index: int) -> dict[str, Any]:
    diagnosis = stage.pinned[index]
    return track(stage, diagnosis, frames(int(diagnosis.trace.ends[0]), 400), readout=False)


def grid_work(stage: Stage) -> int:
    """The operations for one rate of the grid."""
    return max(stage.settings.steps, 1) * engine.step_cost(stage.problem, stage.settings)


def grid_track(stage: Stage) -> dict[str, Any] | None:
    """As many rates as time and size allow, or none if even a few would take long."""
    settings, width = stage.settings, _width(stage)
    recorded = (settings.steps + 1) * stage.problem.size
    grid_size = min(
        GRID_SIZE,
        budgets.GRID_WORK // grid_work(stage),
        budgets.GRID_RECORDED // recorded,
        budgets.GRID_NUMBERS // (width * min(settings.steps + 1, 60)),
    )
    if grid_size < 8:
        return None
    rates = rate_grid(stage.problem, settings, stage.stability, grid_size)
    trace = engine.run(stage.problem, settings, rates)
    steps = frames(len(trace.losses) - 1, min(400, max(60, budgets.GRID_NUMBERS // (width * len(rates)))))
    return track(stage, Diagnosis(trace, stage.stability), steps)


@np.errstate(all="ignore")
def _batches(stage: Stage, steps: Indices) -> dict[str, Any] | None:
    """For each frame of a stochastic run: the rows that its next step uses, and each row's own valley."""
    problem, settings, frame = stage.problem, stage.settings, stage.frame
    if not settings.is_stochastic(problem.rows):
        return None
    size, wanted = settings.rows_per_step(problem.rows), set(steps.tolist())
    shown = min(size, SHOWN_BATCH, max(1, 4000 // len(steps)))
    drawn = enumerate(islice(engine.batches(settings, problem.rows), steps[-1] + 1))
    rows = np.concatenate([np.resize(batch, shown) for step, batch in drawn if step in wanted])
    found: dict[str, Any] = {
        "shown": shown,
        "epoch": -(-problem.rows // size),
        "points": None,
        "valleys": None,
    }
    if stage.data_view and stage.data_view.locate:
        found["points"] = encoded(stage.data_view.locate(rows))
    if (model := problem.linear) and model.predicts_linearly and len(frame.half) == 2:
        design = model.design.at(model.sample.x[rows])
        normal, miss = design @ frame.axes * frame.half, model.sample.y[rows] - design @ frame.centre
        length = np.hypot(*normal.T)[:, None]
        foot, along = normal * miss[:, None] / length**2, normal[:, ::-1] * [-8, 8] / length
        found["valleys"] = encoded(np.hstack([foot - along, foot + along]), "f4")
    return found


def shapes(view: DataView) -> list[dict[str, Any]]:
    return [
        {
            "kind": shape.kind,
            "x": listed(shape.x),
            "y": listed(shape.y),
            "yBasis": encoded(shape.y_basis),
            "xBasis": None if shape.x_basis is None else encoded(shape.x_basis),
        }
        for shape in view.shapes
    ]
