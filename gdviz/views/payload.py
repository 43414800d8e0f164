"""What the player is sent: parts with keys, so that a change computes and sends only what it touches."""

import json
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from gdviz import budgets
from gdviz.cache import Cache, key_of
from gdviz.diagnosis.cures import cures
from gdviz.diagnosis.rates import rate_grid
from gdviz.text import number
from gdviz.views import panels, tracks
from gdviz.views.figures import landscape, theme
from gdviz.views.stage import Stage

BODIES = Cache[bytes](200, lambda body: len(body) + 1000)


def strict_json(value: Any) -> bytes:
    return json.dumps(value, separators=(",", ":"), allow_nan=False).encode()


@dataclass(frozen=True)
class Part:
    key: str
    build: Callable[[], Any]
    slow: bool = False  # the picture does not wait for it

    def body(self) -> bytes:
        return BODIES.get(self.key, lambda: strict_json(self.build()))


def parts(stage: Stage) -> dict[str, Part]:
    problem, settings, view, notation = stage.problem, stage.settings, stage.view, stage.notation
    scenery = (stage.frame_key, view.notation)
    drawn = (*scenery, stage.loss_axis, stage.data_key, view.arrows or view.components, view.hands == "line")
    any_rate = settings.replace(lr=None)
    costly = tracks.grid_work(stage) > budgets.QUICK_RUN or not problem.quadratic or settings.steps > 2000
    found: dict[str, Part] = {}

    def add(name: str, inputs: tuple[object, ...], build: Callable[[], Any], slow: bool = False) -> None:
        found[name] = Part(key_of(name.rstrip("0123456789"), *inputs), build, slow)

    add("theme", (), _theme)
    add("surface", scenery, lambda: landscape.surface(stage.frame, notation))
    add("landmarks", scenery, lambda: landscape.landmarks(stage.frame))
    add("readout", (*scenery, settings.solver), lambda: _readout(stage))
    if problem.size > 1:
        extras = (view.field, view.zero_lines)
        add("contour", (*scenery, *extras), lambda: landscape.contour(stage.frame, notation, *extras))
    if data := stage.data_view:
        add(
            "data",
            (stage.data_key,),
            lambda: data.figure | {"shapes": tracks.shapes(stage), "handles": data.handles},
        )
    note = "dotted: validation" if problem.validation else ""
    add(
        "loss",
        (stage.loss_axis, stage.length, view.notation, note),
        lambda: stage.loss_axis.figure(stage.length, notation, note),
    )
    add(
        "live",
        (*drawn, settings, key_of(tracks.live_frames(stage).tolist())),
        lambda: tracks.live_track(stage),
    )
    for index, (pin, _) in enumerate(stage.pins):
        add(f"pin{index}", (*drawn, pin), partial(tracks.pinned_track, stage, index))
    if settings.method.rate:
        add("slider", (stage.key, any_rate), lambda: _slider(stage))
        add("ladder", (*drawn, any_rate), lambda: tracks.grid_track(stage), slow=True)
    add(
        "cures",
        (stage.key, settings, view.notation),
        lambda: [vars(cure) for cure in cures(stage.live, notation)],
        costly,
    )
    if tab := panels.open_tab(stage):
        add(
            "panel",
            (view.panel, *scenery, settings, *tab.inputs(stage)),
            lambda: panels.blocks(tab, stage),
            costly or tab.slow,
        )
    return found


def head(stage: Stage, parts: dict[str, Part]) -> dict[str, Any]:
    """The small things, which are sent every time."""
    styles, rule, notation = iter(theme.PIN_STYLES), stage.settings.method, stage.notation
    rest = (
        "batch noise"
        if stage.settings.is_stochastic(stage.problem.rows) and rule.momentum == 0
        else "momentum"
        if rule.momentum
        else None
    )
    return {
        "parts": {name: part.key for name, part in parts.items()},
        "view": stage.view.model_dump(mode="json"),
        "length": stage.length,
        "live": stage.live_label,
        "pins": [
            dict(zip(("color", "dash"), theme.GHOST_STYLE if pin.ghost else next(styles), strict=True))
            | {"label": stage.label(pin)}
            for pin, _ in stage.pins
        ],
        "tabs": [[name, tab.title] for name, tab in panels.TABS.items() if tab.suits(stage)],
        "arrows": {
            "downhill": notation.write("−{lr}∇{E}" if rule.rate == "gradient" else "−∇{E}"),
            "rest": rest,
        },
    }


def message(
    head: dict[str, Any], parts: dict[str, Part], held: set[str], hurry: bool
) -> tuple[bytes, set[str]]:
    """The head, with the bodies that the player does not hold; and the keys that it then holds.

    In a hurry, slow parts that are not ready are left out. The player asks again for whatever it lacks.
    """
    ready = {
        part.key: part
        for part in parts.values()
        if part.key in held or part.key in BODIES or not (hurry and part.slow)
    }
    new = bodies(part for key, part in ready.items() if key not in held)
    return b'{"head":%b,"bodies":%b}' % (strict_json(head), new), set(ready)


def bodies(parts: Iterable[Part]) -> bytes:
    return b"{%b}" % b",".join(b'"%b":%b' % (part.key.encode(), part.body()) for part in parts)


def _theme() -> dict[str, Any]:
    looks = {name: inks | {"template": theme.template(name)} for name, inks in theme.INKS.items()}
    return looks | {
        "live": theme.LIVE,
        "green": theme.GREEN,
        "purple": theme.PURPLE,
        "blue": theme.BLUE,
        "lift": landscape.LIFT,
    }


def _readout(stage: Stage) -> dict[str, Any]:
    """The formulas in use, and what stands beside the current weights."""
    problem, notation, optimum = stage.problem, stage.notation, stage.problem.optimum
    best = None
    if optimum.weights is not None:
        shown = slice(tracks.SHOWN_WEIGHTS)
        best = {
            "w": stage.frame.dusted(optimum.weights)[shown].tolist(),
            "units": problem.coefficients(optimum.weights)[shown].tolist(),
            "loss": optimum.loss,
        }
        best["rss"] = (
            float(problem.fit.rss(optimum.weights)) if problem.fit and problem.predicts_linearly else None
        )
    mathml = problem.mathml(notation)
    return {
        "symbols": vars(notation),
        "names": problem.names(notation)[: tracks.SHOWN_WEIGHTS],
        "terms": problem.linear.design.terms[: tracks.SHOWN_WEIGHTS] if problem.linear else [],
        "more": max(0, problem.size - tracks.SHOWN_WEIGHTS),
        "axes": landscape.axis_names(stage.frame, notation),
        "best": best,
        "bestName": landscape.optimum_names(problem)[1],
        "typeset": mathml[0] if mathml else None,
        "loss": problem.loss_formula(notation) if problem.rows else None,
        "rule": notation.write(stage.settings.method.formula),
        "solver": stage.settings.method.title,
        "projected": stage.frame.is_slice,
    }


def _slider(stage: Stage) -> dict[str, Any]:
    known = stage.stability
    rates = rate_grid(stage.problem, stage.settings, known, tracks.GRID_SIZE)
    bands: list[tuple[float, str, str]] = []
    if known.limit:
        safe = (
            [(known.smooth_below, "smooth", "good"), (known.limit, "zig-zag", "wary")]
            if known.smooth_below
            else [(known.limit, "stable", "good")]
        )
        bands = [*safe, (float(rates[-1]), "spikes" if known.mean_square else "diverges", "bad")]
    return {
        "rates": np.asarray(rates).tolist(),
        "bands": [{"to": to, "name": name, "tone": tone} for to, name, tone in bands],
        "limit": known.limit and {"at": known.limit, "label": f"limit {number(known.limit)}"},
    }
