"""What the player is sent: parts with keys, so that a change computes and sends only what it touches."""

import json
from collections.abc import Callable, Iterable, Set
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, NamedTuple

from gdviz import budgets
from gdviz.cache import Cache
from gdviz.diagnosis.convergence import rounding_at_optimum
from gdviz.problems.base import Problem
from gdviz.replays import cures
from gdviz.scene import Pin, Scene, View
from gdviz.views import channels, panels, panes, slider, tracks
from gdviz.views.figures import landscape, theme
from gdviz.views.figures.data import data_view
from gdviz.views.figures.loss import LossAxis
from gdviz.views.figures.surface import surface
from gdviz.views.panels import readout
from gdviz.views.stage import Stage

BODIES = Cache[bytes](200, lambda body: len(body) + 1000)
SMALL_BODY = 100_000  # bytes


def strict_json(value: Any) -> bytes:
    return json.dumps(value, separators=(",", ":"), allow_nan=False).encode()


@dataclass(frozen=True)
class Part:
    key: str
    build: Callable[[], Any]
    slow: bool = False  # the picture does not wait for it

    def body(self) -> bytes:
        return BODIES.get(self.key, lambda: strict_json(self.build()))

    def would_delay_the_picture(self) -> bool:
        """A slow part does, unless it is ready and small. A large one takes the browser long to read."""
        ready = BODIES.find(self.key)
        return self.slow and not (ready and len(ready) < SMALL_BODY)


def _part(stage: Stage, build: Callable[..., Any], *arguments: object, slow: bool = False) -> Part:
    return Part(stage.key_for(build, *arguments), partial(build, *arguments), slow)


def _surface_name(stage: Stage, pane: panes.Pane) -> str:
    return "surface" if pane.stage is stage else f"surface{pane.runs[0]}"


def parts(stage: Stage, grid_share: float = 1.0) -> dict[str, Part]:
    """The parts of one picture, by name. The rate grid gets `grid_share` of its usual rates."""
    return _essential_parts(stage) | further_parts(stage, grid_share)


def _shown(stage: Stage) -> Stage:
    """Without the fields of the view that only the player reads, so that they change no key."""
    return stage.without("camera", "theme", "enlarged", "answer")


def _drawn(stage: Stage) -> Stage:
    """Also without those that change no run."""
    return _shown(stage).without("step", "panel", "new_x", "field", "zero_lines")


def _essential_parts(stage: Stage) -> dict[str, Part]:
    """Those without which nothing is drawn."""
    problem, view, notation, drawn = stage.problem, stage.view, stage.notation, _drawn(stage)
    any_rate, part = drawn.without_rate(), partial(_part, stage)
    found = {
        "theme": Part("theme", _theme),
        "surface": part(surface, stage.frame, notation),
        "readout": part(_readout, any_rate),
    }
    if problem.size > 1:
        box = panes.contour_box(stage)
        found["contour"] = part(landscape.contour, stage.frame, notation, box, view.field, view.zero_lines)
    if problem.fit:
        found["data"] = part(_data, problem, stage.data_heights)
    note = "dotted: validation" if problem.validation else ""
    found["loss"] = part(LossAxis.figure, stage.loss_axis, stage.length, notation, note)
    found["live"] = part(tracks.live_track, drawn, tracks.live_frames(stage))
    for index, pinned in enumerate(stage.pin_stages):
        found[f"pin{index}"] = part(tracks.other_track, any_rate, pinned)
    for pane in panes.panes(stage):
        if pane.stage is not stage:
            found[_surface_name(stage, pane)] = _part(pane.stage, surface, pane.stage.frame, notation)
            for run in pane.runs:
                found[f"own{run - 1}"] = part(tracks.other_track, pane.stage, stage.pin_stages[run - 1])
    if stage.settings.method.rate:
        found["slider"] = part(slider.before_runs, problem, any_rate.settings, stage.stability)
    return found


def further_parts(stage: Stage, grid_share: float = 1.0) -> dict[str, Part]:
    """Those that may follow the picture. On a quadratic, naming them usually takes no run."""
    settings, view, drawn, part = stage.settings, stage.view, _drawn(stage), partial(_part, stage)
    costly = tracks.grid_work(stage) > budgets.QUICK_RUN or settings.steps > 2000
    costly = costly or not stage.problem.quadratic
    found = {}
    if not stage.frame.is_self_similar and stage.live.verdicts[0] == "diverging":
        zoom = panes.zoom_to_follow(stage, settings.steps)
        found["wide"] = part(_wide, replace(drawn, view=drawn.view.replace(zoom=zoom)), slow=True)
    if settings.method.rate:
        found["rateGrid"] = part(tracks.grid_track, drawn.without_rate(), grid_share, slow=True)
        if view.step and not settings.log and view.step < stage.live.trace.ends[0]:
            future, share = drawn.with_change_at(view.step), min(grid_share, slider.FUTURE_SHARE)
            found["futureGrid"] = part(tracks.grid_track, future, share, slow=True)
    alone = replace(drawn, view=View(notation=view.notation), pins=(), pin_keys=())
    found["cures"] = part(_cures, alone, slow=costly)
    if tab := panels.open_tab(stage):
        shown = _shown(stage) if tab.follows_step else _shown(stage).without("step")
        found["panel"] = part(_panel, shown, slow=costly or tab.slow)
    return found


def head(stage: Stage, parts: dict[str, Part]) -> dict[str, Any]:
    """The small things, which are sent every time."""
    rule, notation = stage.settings.method, stage.notation
    rest = None  # what makes the step differ from the plain gradient step
    if rule.momentum:
        rest = "momentum"
    elif rule.momentum == 0 and stage.settings.is_stochastic(stage.problem.rows):
        rest = "batch noise"
    return {
        "parts": {name: part.key for name, part in parts.items()},
        "view": stage.view.model_dump(mode="json"),
        "length": stage.length,
        "replayed": bool(stage.settings.log),
        "live": stage.differences[0],
        "ratesDiffer": any(pinned.rate != stage.rate for pinned in stage.pin_stages),
        "pins": [_pin(pin, name) for (pin, _), name in zip(stage.pins, stage.names[1:], strict=True)],
        "panes": [
            {"surface": _surface_name(stage, pane), "runs": pane.runs, "title": pane.title}
            for pane in panes.panes(stage)
        ],
        "tabs": [[name, tab.title] for name, tab in panels.TABS.items() if tab.suits(stage)],
        "arrows": {
            "downhill": notation.write("−{lr}∇{E}" if rule.rate == "gradient" else "−∇{E}"),
            "rest": rest,
        },
    }


class Picture(NamedTuple):
    head: dict[str, Any]
    bodies: dict[str, bytes]  # by key

    def message(self) -> bytes:
        return b'{"head":%b,"bodies":%b}' % (strict_json(self.head), joined(self.bodies))


def picture(
    scene: Scene, held: Set[str] = frozenset(), hurry: bool = False, crowded: bool = False
) -> Picture:
    """The head, with the bodies that the player does not hold.

    In a hurry, slow parts are left out. The player asks again for whatever it lacks.
    """
    stage = Stage.of(scene)
    found = parts(stage, budgets.CROWD_GRID if crowded else 1.0)
    ready = (part for part in found.values() if not (hurry and part.would_delay_the_picture()))
    return Picture(head(stage, found), bodies(part for part in ready if part.key not in held))


def further_bodies(scene: Scene, keys: Set[str]) -> dict[str, bytes]:
    """Those that a crowd's picture left out."""
    found = further_parts(Stage.of(scene), budgets.CROWD_GRID)
    return bodies(part for part in found.values() if part.key in keys)


def bodies(parts: Iterable[Part]) -> dict[str, bytes]:
    return {part.key: part.body() for part in parts}


def joined(bodies: dict[str, bytes]) -> bytes:
    """One JSON object, of bodies that are JSON already."""
    return b"{%b}" % b",".join(b'"%b":%b' % (key.encode(), body) for key, body in bodies.items())


def _theme() -> dict[str, Any]:
    return {name: colors | {"template": theme.template(name)} for name, colors in theme.COLORS.items()}


def _pin(pin: Pin, name: str) -> dict[str, Any]:
    slot = None if pin.ghost else pin.color
    return {
        "id": pin.id,
        "label": name,
        "slot": slot,
        "dash": "dash" if slot is None else theme.PIN_DASHES[slot],
    }


def _readout(stage: Stage) -> dict[str, Any]:
    """The formulas in use, and what stands beside the current weights."""
    problem, notation, optimum = stage.problem, stage.notation, stage.problem.optimum
    best = None
    if optimum.weights is not None:
        shown = slice(channels.SHOWN_WEIGHTS)
        best = {
            "w": stage.frame.readable(optimum.weights)[shown].tolist(),
            "units": problem.coefficients(optimum.weights)[shown].tolist(),
            "loss": 0.0 if abs(optimum.loss or 0) < rounding_at_optimum(problem) else optimum.loss,
        }
        best["rss"] = (
            float(problem.fit.rss(optimum.weights)) if problem.fit and problem.predicts_linearly else None
        )
    return readout.formulas(stage) | {
        "symbols": vars(notation),
        "names": problem.names(notation)[: channels.SHOWN_WEIGHTS],
        "terms": problem.linear.design.terms[: channels.SHOWN_WEIGHTS] if problem.linear else [],
        "more": max(0, problem.size - channels.SHOWN_WEIGHTS),
        "axes": landscape.axis_names(stage.frame, notation),
        "best": best,
        "bestName": landscape.optimum_names(problem)[1],
        "solver": stage.settings.method.title,
    }


def _data(problem: Problem, heights: tuple[float, ...]) -> dict[str, Any] | None:
    view = data_view(problem, heights)
    return view.figure | {"shapes": tracks.shapes(view), "handles": view.handles} if view else None


def _wide(stage: Stage) -> dict[str, Any]:
    """A wider surface with the live run on it, which playback shows once the run leaves the usual one."""
    return {"figure": surface(stage.frame, stage.notation), "track": tracks.other_track(stage, stage)}


def _cures(stage: Stage) -> list[dict[str, Any]]:
    return [vars(cure) for cure in cures(stage.live, stage.notation)]


def _panel(stage: Stage) -> list[dict[str, Any]]:
    return panels.blocks(panels.TABS[str(stage.view.panel)], stage)
