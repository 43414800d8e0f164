"""Which surfaces a stage shows, which runs go on each, and how much of the frame the contour map shows."""

from dataclasses import dataclass, replace

import numpy as np

from gdviz.numerics.arrays import Array
from gdviz.problems.build import with_options
from gdviz.problems.penalty_path import penalty_range
from gdviz.scene import View
from gdviz.text import rounded
from gdviz.views import naming
from gdviz.views.figures.penalty import constraint
from gdviz.views.stage import Stage

SMALL_MULTIPLES = 4  # from so many runs that differ only in their rate, each gets its own picture
WHOLE_FRAME = np.array([[-1.0, -1.0], [1.0, 1.0]])


@dataclass(frozen=True)
class Pane:
    stage: Stage  # whose surface it shows
    runs: list[int]  # 0 is the live run, and the pinned ones follow
    title: str | None = None


def panes(stage: Stage) -> list[Pane]:
    """One surface for each loss, or one for each rate of a comparison."""
    stages = [stage, *stage.pin_stages]
    if len(stages) >= SMALL_MULTIPLES and not any(stage.differences):
        by_rate = sorted(range(len(stages)), key=lambda run: stages[run].rate or 0)
        return [Pane(stage, [run]) for run in by_rate]
    groups: dict[str, list[int]] = {}
    for run, each in enumerate(stages):
        groups.setdefault(each.key, []).append(run)
    if len(groups) == 1:
        return [Pane(stage, groups[stage.key])]
    titles = naming.names([naming.model_values(stages[runs[0]].model) for runs in groups.values()])
    found = [
        Pane(_own_stage(stage, runs), runs, title)
        for runs, title in zip(groups.values(), titles, strict=True)
    ]
    return [*found[1:], found[0]]  # the earlier runs first, as in "before and after"


def _own_stage(stage: Stage, runs: list[int]) -> Stage:
    """The stage of some runs on one loss, led by the first."""
    if runs[0] == 0:
        return stage
    leader = stage.pin_stages[runs[0] - 1]
    view = View(notation=stage.view.notation, log_height=stage.view.log_height)
    pins = tuple(stage.pins[run - 1] for run in runs[1:])
    return replace(leader, view=view, pins=pins, pin_keys=(leader.key,) * len(pins))


@np.errstate(all="ignore")
def zoom_to_follow(stage: Stage, step: int) -> float:
    """The zoom that holds the live run up to a step, or as much of it as still makes a picture."""
    frame, trace = stage.frame, stage.live.trace
    w, losses = trace.weights[: step + 1, 0], trace.losses[: step + 1, 0]
    reach = np.abs(frame.place(w)).max(axis=-1)
    if stage.problem.convex:
        reach = np.fmax(reach, np.sqrt(frame.rise(w, losses) / frame.top))
    wanted = float(np.clip(1.1 * np.nan_to_num(reach).max(), 1.5, 1000 if stage.problem.quadratic else 4))
    return min(rounded(stage.view.zoom * wanted), 1e12)


@np.errstate(all="ignore")
def contour_box(stage: Stage) -> Array:
    """The lowest and highest corner of what a bowl's runs can reach without diverging.

    That is the starts, their mirror images across the valley, and the pinned runs. The live run is left out,
    so that the map holds still while its rate moves.
    """
    frame = stage.frame
    if frame.rings is None or frame.optimum is None or stage.view.zoom != 1:
        return WHOLE_FRAME
    places = frame.place(stage.starts)
    box = _box_round(stage, np.delete(places, 1, axis=0))
    holds_the_start = ((box[0] <= places[1]) & (places[1] <= box[1])).all()
    return box if holds_the_start else _box_round(stage, places)  # a click in the map leaves it as it is


def view_for_penalty(stage: Stage, name: str) -> View:
    """The view with a window that holds the optimum at every strength of a penalty, so that it stays still.

    A frame that is turned to a narrow valley has no window, and goes on following the valley.
    """
    frame, model = stage.frame, stage.problem.linear
    if stage.view.window or frame.weights is None or not model:
        return stage.view
    ends = [
        with_options(model, **{name: strength}).optimum.weights for strength in penalty_range(model, name)
    ]
    optima = [frame.place(weights) for weights in ends if weights is not None]
    box = contour_box(stage)[:, : len(frame.half)]
    margin = 0.06 * (box[1] - box[0])
    reached = np.array([*box, *(uv + side * margin for uv in optima for side in (-1, 1))])
    corners = frame.lift(np.array([reached.min(axis=0), reached.max(axis=0)]))[:, list(frame.weights)]
    plane = frame.weights if frame.is_slice else stage.view.plane
    return stage.view.replace(window=corners.T.tolist(), plane=plane, zoom=1)


def _box_round(stage: Stage, starts: Array) -> Array:
    frame = stage.frame
    assert frame.optimum is not None
    steep = np.linalg.svd(frame.hessian_root).Vh[0]
    errors = (starts - frame.optimum) * frame.half
    across = np.outer(errors @ steep, steep)
    points = [frame.optimum + way / frame.half for way in (errors, errors - 2 * across, across, -across)]
    for diagnosis in stage.pinned:
        trace = diagnosis.trace
        if diagnosis.verdicts[0] != "diverging" and stage.shares_weights(trace.problem):
            points.append(frame.place(stage.own_weights(trace.problem, trace.weights[:, 0])))
    penalty = stage.computed(constraint, frame)
    if penalty and np.isfinite(penalty.edge).all():  # a whole circle or diamond
        points.append(penalty.edge)
    reached = np.clip(np.nan_to_num(np.concatenate(points)), -1, 1)
    low, high = reached.min(axis=0), reached.max(axis=0)
    if (high - low).max() < 0.05:  # it starts at the optimum
        return WHOLE_FRAME
    margin = np.maximum(0.12 * (high - low), 0.06 * (high - low).max())
    return np.array([low - margin, high + margin])
