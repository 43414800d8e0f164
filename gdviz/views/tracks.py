"""Runs as the player draws them: numbers shaped (runs, frames, channels), and words for each run."""

from itertools import islice
from typing import Any

import numpy as np

from gdviz import budgets, engine
from gdviz.diagnosis.diagnosis import Diagnosis
from gdviz.diagnosis.rates import rate_grid
from gdviz.numerics.arrays import Array, Indices, Mask
from gdviz.replays import Replay
from gdviz.text import count, faithful
from gdviz.views import channels, rate_strip, slider
from gdviz.views.figures.data import DataView
from gdviz.views.figures.theme import encoded, listed
from gdviz.views.stage import Stage

LIVE_FRAMES = 2001
SHOWN_BATCH = 16
# A run seems to stand still if it ends so far from the optimum, and its second half covered so little of
# the way. Both are measured in the picture.
STILL_DISTANCE, STILL_PROGRESS = 0.15, 0.02


def frames(steps: int, most: int, *wanted: int) -> Indices:
    """The steps to draw. The first are all kept; later strides are odd, so that a zig-zag still shows."""
    if steps < most:
        return np.arange(steps + 1)
    head = most // 3
    later = np.rint(np.geomspace(head + 1, steps, most - head)).astype(int)
    later -= (later - np.arange(len(later)) - head - 1) % 2
    return np.unique([*range(head + 1), *later, steps, *(step for step in wanted if step <= steps)])


def _channels(stage: Stage, trace: engine.Trace, steps: Indices, live: bool) -> dict[str, Array]:
    found = channels.place(stage, trace, steps) | {"curve": channels.loss_curve(stage, trace, steps)}
    if live:
        found |= channels.readout(stage, trace, steps)
    return {name: values.reshape(len(steps), len(trace.rates), -1) for name, values in found.items()}


@np.errstate(all="ignore")
def _width(stage: Stage) -> int:
    """The most numbers in one frame of one run."""
    trace = engine.run(stage.problem, stage.settings.replace(steps=0, lr=1))
    climb = 4 if stage.frame.is_self_similar else 0
    strip = 0 if stage.settings.has_constant_rate else 2
    return (
        climb
        + strip
        + sum(values.size for values in _channels(stage, trace, np.zeros(1, int), True).values())
    )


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


def _seems_still(stage: Stage, diagnosis: Diagnosis, found: dict[str, Array]) -> Mask:
    """Such a run's label says only where it is. Whether it has stalled is for the verdict to say."""
    uv, optimum = np.dstack([found["u"], found["v"]]), stage.frame.optimum
    if optimum is None or len(uv) < 10 or not stage.problem.convex:
        return np.zeros(uv.shape[1], bool)
    halfway, left = np.abs(uv[[len(uv) // 2, -1]] - optimum[[0, -1]]).max(axis=-1)
    slow = (np.array(diagnosis.verdicts) == "converging") & (np.abs(halfway - left) < STILL_PROGRESS * left)
    return slow & (left > STILL_DISTANCE)


def _own_charts(stage: Stage, trace: engine.Trace, found: dict[str, Array]) -> list[dict[str, Any] | None]:
    """A run that climbs off the loss chart gets a taller one, and its curves are scaled to that."""
    heights = found["curve"][..., 0]
    tops = 1.04 * np.max(heights, axis=0, where=np.isfinite(heights), initial=0)
    tops = np.maximum(tops, 1)
    for name in found.keys() & {"curve", "held"}:
        found[name] = found[name] / tops[:, None]
    return [
        stage.loss_axis.chart(int(end), float(top)) if top > 1 else None
        for top, end in zip(tops, trace.ends, strict=True)
    ]


@np.errstate(all="ignore")
def track(
    stage: Stage, diagnosis: Diagnosis, steps: Indices, kind: str = "f4", live: bool = True
) -> dict[str, Any]:
    trace, found = diagnosis.trace, _channels(stage, diagnosis.trace, steps, live)
    charts = _own_charts(stage, trace, found)
    still = _seems_still(stage, diagnosis, found) if "u" in found else np.zeros(len(trace.rates))
    settings, strips = trace.settings, [None] * len(trace.rates)
    if live and not settings.has_constant_rate:
        heights, strips = rate_strip.strips(trace, steps, diagnosis.stability.limit)
        found |= {name: values[..., None] for name, values in heights.items()}
    changed_at = [0, *(step for step, _ in settings.used_changes)]
    noisy = trace.settings.is_stochastic(trace.problem.rows)
    runs = []
    for run, rate in enumerate(trace.segment_rates[-1].tolist()):
        goal = None  # of equal minima, the one that this run is going to
        if live and not stage.problem.convex and diagnosis.statistics.target_is_best[run]:
            goal = listed(stage.frame.readable(diagnosis.statistics.target[run, : channels.SHOWN_WEIGHTS]))
        words, held = diagnosis.explain(run, stage.notation), trace.validation
        runs.append(
            {
                "rate": rate,
                "label": faithful(rate),
                "end": int(trace.ends[run]),
                "kept": trace.result_step(run),
                "stopped": bool(trace.stops[run] == "patience"),
                "leaves": _leaves(stage, trace, run, steps, found["outside"][:, run, 0])
                if "u" in found
                else None,
                "parts": diagnosis.finding.parts_at if isinstance(diagnosis, Replay) else None,
                "endLabel": f"here after {count(int(trace.ends[run]), 'step')}" if still[run] else None,
                "noisy": noisy and words.verdict != "diverging",
                "chart": charts[run],
                "rateTicks": strips[run],
                "segments": [
                    {"from": step, "rate": value, "label": faithful(value)}
                    for step, value in zip(changed_at, trace.segment_rates[:, run].tolist(), strict=True)
                ],
                "goal": goal,
                "best": None if held is None else int(np.nan_to_num(held[:, run], nan=np.inf).argmin()),
                "outcome": slider.outcome(words.verdict, rate, diagnosis.stability)[0],
                "title": words.title,
                **vars(words),
            }
        )
    widths = [values.shape[-1] for values in found.values()]
    return {
        "runs": runs,
        "steps": steps.tolist(),
        "width": sum(widths),
        "channels": {name: [sum(widths[:i]), widths[i]] for i, name in enumerate(found)},
        "values": encoded(np.concatenate(list(found.values()), axis=-1).swapaxes(0, 1), kind),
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


def other_track(stage: Stage, other: Stage) -> dict[str, Any]:
    """The live run of another stage, such as a pin's, in this one's frame."""
    trace = other.live.trace
    most = (
        LIVE_FRAMES if trace.settings.is_stochastic(trace.problem.rows) else 400
    )  # a cloud needs every step
    return track(stage, other.live, frames(int(trace.ends[0]), most), live=False)


def grid_work(stage: Stage) -> int:
    """The operations for one rate of the grid."""
    return max(stage.settings.steps, 1) * engine.step_cost(stage.problem, stage.settings)


def grid_track(stage: Stage, share: float = 1.0) -> dict[str, Any] | None:
    """The runs behind the slider, which differ in the rate after the last change.

    There are as many as time and size allow, or a share of them; none if even a few would take long.
    """
    settings, width, numbers = stage.settings, _width(stage), int(share * budgets.GRID_NUMBERS)
    recorded = (settings.steps + 1) * stage.problem.size
    grid_size = min(
        int(share * slider.GRID_SIZE),
        budgets.GRID_WORK // grid_work(stage),
        budgets.GRID_RECORDED // recorded,
        numbers // (width * min(settings.steps + 1, 60)),
    )
    if grid_size < 8:
        return None
    rates = rate_grid(stage.problem, settings, stage.stability, grid_size)
    trace = engine.run(stage.problem, settings, rates, keep_past=True)
    steps = frames(len(trace.losses) - 1, min(400, max(60, numbers // (width * len(rates)))))
    diagnosis = Diagnosis(trace, stage.stability)
    return track(stage, diagnosis, steps) | {
        "slider": slider.from_runs(rates, diagnosis.verdicts, stage.stability)
    }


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
