"""Worked arithmetic, as on a blackboard: one step of the run, with the numbers filled in."""

from collections.abc import Sequence
from itertools import islice

import numpy as np

from gdviz import engine
from gdviz.numerics.objective import Array, Indices
from gdviz.numerics.quadratic import EPS
from gdviz.problems.fit import LinearModel
from gdviz.text import count
from gdviz.views.panels.arithmetic_gradient import Working
from gdviz.views.panels.arithmetic_solve import solve
from gdviz.views.panels.blocks import Block, by_step, equation, heading, mathml, text
from gdviz.views.panels.formatting import (
    SHOWN_WEIGHTS,
    added,
    figure,
    legend,
    operand,
    symbols,
    tidy,
    vector,
)
from gdviz.views.stage import Stage

__all__ = ["solve", "step", "step_inputs"]

STRETCH = 40  # steps; there are pages for the first stretch, and for two round the scrubber
STRETCH_WORK = 4_000_000  # numbers touched
STRETCH_LINES = 120  # steps × weights
ENDINGS = {
    "": "The run ends here.",
    "overflow": "The run ends here: the next step overflows.",
    "domain": "The run ends here: the next step lands where the loss is undefined.",
    "gradient": "The run ends here: the gradient is below the tolerance.",
    "patience": "The run ends here: the validation loss has stopped improving.",
}


def step_inputs(stage: Stage) -> tuple[object, ...]:
    return tuple(_window(stage))


def _window(stage: Stage) -> list[int]:
    """The steps that get a page. They change only once a stretch, so that stepping seldom waits."""
    problem, last = stage.problem, int(stage.live.trace.ends[0])
    affordable = STRETCH_WORK // engine.step_cost(problem, stage.settings), STRETCH_LINES // problem.size
    stretch = max(2, min(STRETCH, *affordable))
    near = max(stretch, min(stage.step // stretch * stretch - stretch // 2, last - 2 * stretch + 1))
    return sorted({t for t in (*range(stretch), *range(near, near + 2 * stretch), last) if t <= last})


def step(stage: Stage) -> list[Block]:
    problem, board = stage.problem, Board(stage, steps := _window(stage))
    blocks = [by_step({t: board.page(t) for t in steps})]
    if isinstance(problem, LinearModel):
        model = added([name + symbol for name, symbol in zip(board.names, symbols(problem), strict=True)])
        model = f"p = 1 / (1 + exp(−({model})))" if problem.sample.classes else f"ŷ = {model}"
        return [*blocks, text(f"The model is {model}.", legend(problem))]
    typeset = getattr(problem, "mathml", None)
    return blocks + [mathml(line) for line in (typeset(stage.notation) if typeset else [])]


class Board:
    """Writes the page of any of the given steps."""

    def __init__(self, stage: Stage, steps: Sequence[int]) -> None:
        self.problem, self.settings, self.notation = stage.problem, stage.settings, stage.notation
        self.trace, self.names = stage.live.trace, stage.problem.names(stage.notation)
        self.last, self.shown = int(self.trace.ends[0]), range(min(stage.problem.size, SHOWN_WEIGHTS))
        self.rates = self.trace.rates[0] * self.settings.rate_factors()
        self.batches: dict[int, Indices] = {}
        if self.settings.is_stochastic(self.problem.rows):
            wanted = {*steps, *(t - 1 for t in steps)}
            drawn = islice(engine.batches(self.settings, self.problem.rows), self.last)
            self.batches = {t: rows for t, rows in enumerate(drawn) if t in wanted}

    def weights(self, t: int) -> Array:
        return tidy(self.trace.weights[t, 0], np.abs(self.trace.weights[max(t - 1, 0), 0]))

    def working(self, t: int, w: Array | None = None) -> Working:
        return Working(self.problem, self.weights(t) if w is None else w, self.batches.get(t))

    def page(self, t: int) -> list[Block]:
        here, which = self.working(t), f"Step {t:,}" if t == self.last else f"Step {t:,} → {t + 1:,}"
        title = heading(
            f"{which}: at {vector(here.w)}, {self.notation.E} = {figure(self.trace.losses[t, 0])}"
        )
        rows, lines = here.rows(), [here.line(i, self.names[i], self.notation) for i in self.shown]
        if t == self.last:
            lines.append(text(ENDINGS[str(self.trace.stops[0])], "Step back to see an update." * (t > 0)))
        elif self.settings.solver == "sequential":
            return [title, *self.in_turn(t), *self.remarks(t)]
        else:
            lines += self.update(t, here.gradient)
        lines += self.remarks(t)
        return [title, *rows, *lines] if self.problem.size <= 2 else [title, *lines, *rows]

    def remarks(self, t: int) -> list[Block]:
        notes, more = [], self.problem.size - len(self.shown)
        if t in self.batches:
            notes.append(
                f"This step sees only {count(len(self.batches[t]), 'row')} of {self.problem.rows:,}."
            )
        if t < self.last and self.settings.method.rate and self.settings.schedule != "constant":
            notes.append(f"The schedule has {self.notation.lr} = {figure(self.rates[t])} here.")
        if more:
            notes.append(f"Not shown: {count(more, 'more weight')}.")
        return [text(*notes)] if notes else []

    def update(self, t: int, gradient: Array) -> list[Block]:
        """The rule with its numbers, for rules that one can follow by hand; otherwise, the step taken."""
        solver, beta, lr = self.settings.solver, self.settings.knobs.get("beta", 0.0), self.notation.lr
        lines, direction, rule = [], None, f"{lr} ∂{self.notation.E}/∂NAME"
        if solver in ("gd", "sgd"):
            direction = gradient
        elif solver in ("momentum", "nesterov") and (old := self.velocity(t, gradient)) is not None:
            direction = velocity = tidy(beta * old + gradient, np.abs(gradient))
            rule, slope = f"{lr}v", f"∇{self.notation.E}"
            lines = [equation(f"v ← βv + {slope} = {self.sum_of(beta, old, gradient, velocity)}")]
            if solver == "nesterov":
                direction, rule = tidy(beta * velocity + gradient, np.abs(gradient)), f"{lr}d"
                lines.append(
                    equation(f"d = βv + {slope} = {self.sum_of(beta, velocity, gradient, direction)}")
                )
        if direction is not None and self.adds_up(t, direction):
            return lines + [self.worked(t, i, rule, direction[i]) for i in self.shown]
        formula = self.notation.write(self.settings.method.formula)
        return [text(f"{self.settings.method.title}: {formula}. The step it took:")] + [
            self.taken(t, i) for i in self.shown
        ]

    @staticmethod
    def sum_of(beta: float, velocity: Array, gradient: Array, result: Array) -> str:
        kept = operand(velocity[0]) if len(velocity) == 1 else vector(velocity)
        pushed = operand(gradient[0]) if len(gradient) == 1 else vector(gradient)
        return f"{figure(beta)} × {kept} + {pushed} = {vector(result)}"

    def in_turn(self, t: int) -> list[Block]:
        """Each weight's gradient is taken after the weights before it have moved."""
        lines, tables, rule = [], [], f"{self.notation.lr} ∂{self.notation.E}/∂NAME"
        for i in self.shown:
            here = self.working(t, np.concatenate([self.weights(t + 1)[:i], self.weights(t)[i:]]))
            lines += [text(f"Now at {vector(here.w)}:")] * (i > 0)
            lines.append(here.line(i, self.names[i], self.notation))
            fits = self.adds_up(t, here.gradient, i)
            lines.append(self.worked(t, i, rule, here.gradient[i]) if fits else self.taken(t, i))
            if i < 2 and (rows := here.rows()):
                tables += [heading(f"The rows for {self.names[i]}, at {vector(here.w)}"), *rows]
        return lines + tables

    def velocity(self, t: int, gradient: Array) -> Array | None:
        """The velocity that step t inherits, read off the step before; None if that has too few digits."""
        if t == 0:
            return np.zeros_like(gradient)
        before, now = self.trace.weights[t - 1 : t + 1, 0]
        velocity, doubt = (before - now) / self.rates[t - 1], EPS * np.abs(now) / self.rates[t - 1]
        if self.settings.solver == "nesterov" and (beta := self.settings.knobs["beta"]):
            velocity, doubt = (velocity - self.working(t - 1).gradient) / beta, doubt / beta
        size = np.abs(velocity) + np.abs(gradient)
        return velocity if np.all((doubt <= 1e-7 * size) | (size == 0)) else None

    def adds_up(self, t: int, direction: Array, which: int | slice = slice(None)) -> bool:
        """Whether that direction gives the run's own next weights, to the digits shown."""
        before, move = self.weights(t), self.rates[t] * direction
        agrees = np.abs(before - move - self.weights(t + 1)) <= 1e-7 * (np.abs(before) + np.abs(move))
        return bool(np.all((agrees & np.isfinite(move))[which]))

    def worked(self, t: int, i: int, rule: str, direction: float) -> Block:
        name, numbers = self.names[i], f"{figure(self.rates[t])} × {operand(direction)}"
        before, after = figure(self.weights(t)[i]), figure(self.weights(t + 1)[i])
        return equation(f"{name} ← {name} − {rule.replace('NAME', name)} = {before} − {numbers} = {after}")

    def taken(self, t: int, i: int) -> Block:
        before, after = self.weights(t)[i], self.weights(t + 1)[i]
        move = float(tidy(after - before, abs(before)))
        return equation(f"{self.names[i]} ← {added([figure(before), figure(move)])} = {figure(after)}")
