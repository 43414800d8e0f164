"""The tab "This step": one step of the run, worked out with its numbers."""

from collections.abc import Sequence
from itertools import islice

import numpy as np

from gdviz import budgets, engine
from gdviz.numerics.arrays import Array, Indices
from gdviz.numerics.quadratic import EPS
from gdviz.text import count, point
from gdviz.views.panels.blocks import Block, by_step, equation, heading, text
from gdviz.views.panels.formatting import (
    DIGITS,
    SHOWN_WEIGHTS,
    added,
    decimal,
    denoised,
    legend,
    model_equation,
    num,
    operand,
    partial,
    symbol,
    vector,
)
from gdviz.views.panels.worked_gradient import WorkedGradient
from gdviz.views.stage import Stage

WINDOW = 20  # steps; there are pages for the first window, and for two round the scrubber
WINDOW_LINES = 60  # steps × weights
ENDINGS = {
    "": "The run ends here.",
    "overflow": "The run ends here: the next step overflows.",
    "domain": "The run ends here: the next step lands where the loss is undefined.",
    "gradient": "The run ends here: the gradient is below the tolerance.",
    "patience": "The run ends here: the validation loss has stopped improving.",
}


def steps_shown(stage: Stage) -> tuple[int, ...]:
    """The steps that get a page. They change only once a window, so that stepping seldom waits."""
    problem, last = stage.problem, int(stage.live.trace.ends[0])
    affordable = budgets.WORKED_STEPS_WORK // engine.step_cost(problem, stage.settings)
    window = max(2, min(WINDOW, affordable, WINDOW_LINES // problem.size))
    near = max(window, min(stage.step // window * window - window // 2, last - 2 * window + 1))
    steps = {*range(window), *range(near, near + 2 * window), last}
    return tuple(sorted(t for t in steps if t <= last))


def step(stage: Stage) -> list[Block]:
    steps, notation = steps_shown(stage), stage.notation
    worked = WorkedSteps(stage, steps)
    pages = by_step({t: worked.page(t) for t in steps})
    if not (linear := stage.problem.linear):
        return [pages, *(equation(line, notation) for line in stage.problem.latex(notation))]
    model, loss = model_equation(linear, notation), linear.criterion
    slope = f"{loss.slope_symbol} is {loss.slope_formula}." if loss.slope_formula else ""
    return [pages, equation(rf"\text{{The model is }} {model}", notation), text(slope, legend(linear))]


class WorkedSteps:
    """Writes the page of any of the given steps."""

    def __init__(self, stage: Stage, steps: Sequence[int]) -> None:
        self.problem, self.settings, self.notation = stage.problem, stage.settings, stage.notation
        self.trace = stage.live.trace
        self.names = [symbol(name) for name in stage.problem.names(stage.notation)]
        self.last, self.shown = int(self.trace.ends[0]), range(min(stage.problem.size, SHOWN_WEIGHTS))
        self.rates = self.trace.rates_at(np.arange(self.last), 0)
        self.batches: dict[int, Indices] = {}
        if self.settings.is_stochastic(self.problem.rows):
            wanted = {*steps, *(t - 1 for t in steps)}
            drawn = islice(engine.batches(self.settings, self.problem.rows), self.last)
            self.batches = {t: rows for t, rows in enumerate(drawn) if t in wanted}

    def weights(self, t: int) -> Array:
        return denoised(self.trace.weights[t, 0], np.abs(self.trace.weights[max(t - 1, 0), 0]))

    def gradient_at(self, t: int, w: Array | None = None) -> WorkedGradient:
        return WorkedGradient(self.problem, self.weights(t) if w is None else w, self.batches.get(t))

    def page(self, t: int) -> list[Block]:
        here, which = self.gradient_at(t), f"Step {t:,}" if t == self.last else f"Step {t:,} → {t + 1:,}"
        title = heading(
            f"{which}: at {point(here.w, DIGITS)}, {self.notation.E} = {decimal(self.trace.losses[t, 0])}"
        )
        rows, lines = here.rows(), [here.line(i, self.names[i], self.notation) for i in self.shown]
        if t == self.last:
            hint = "Step back to see an update." if t else ""
            lines.append(text(ENDINGS[str(self.trace.stops[0])], hint))
        elif self.settings.method.in_turn:
            return [title, *self.in_turn(t), *self.notes(t)]
        else:
            lines += self.update(t, here.gradient)
        lines += self.notes(t)
        return [title, *rows, *lines] if self.problem.size <= 2 else [title, *lines, *rows]

    def notes(self, t: int) -> list[Block]:
        notes, more = [], self.problem.size - len(self.shown)
        if t in self.batches:
            notes.append(
                f"This step sees only {count(len(self.batches[t]), 'row')} of {self.problem.rows:,}."
            )
        if t < self.last and self.settings.method.rate and not self.settings.has_constant_rate:
            notes.append(f"At this step, {self.notation.lr} = {decimal(self.rates[t])}.")
        if t < self.last and (longest := self.settings.longest_gradient):
            notes.append(f"A gradient longer than {decimal(longest)} is first cut to that length.")
        if more:
            notes.append(f"Not shown: {count(more, 'more weight')}.")
        return [text(*notes)] if notes else []

    def update(self, t: int, gradient: Array) -> list[Block]:
        """The rule with its numbers, for rules that one can follow by hand; otherwise, the step taken."""
        solver = self.settings.method
        last_gradient = self.gradient_at(t - 1).gradient if t else 0 * gradient
        step = solver.work(gradient, self.last_direction(t, gradient), last_gradient)
        if not step or not self.adds_up(t, direction := denoised(step.direction, np.abs(gradient))):
            rule = [self.equation(solver.latex)] if solver.latex else []
            return [
                *rule,
                text(f"The step that {solver.noun} took:"),
                *(self.taken(t, i) for i in self.shown),
            ]
        lines: list[Block] = []
        for part in step.sums:
            kept, pushed = (operand(v[0]) if len(v) == 1 else vector(v) for v in (part.kept, gradient))
            left = f"{part.symbol} =" if lines else rf"{part.symbol} \leftarrow"
            numbers = rf"{num(part.beta)} \times {kept} + {pushed}"
            result = vector(denoised(part.value, np.abs(gradient)))
            lines.append(self.equation(rf"{left} \beta v + \nabla \E = {numbers} = {result}"))
        along = step.sums[-1].symbol if step.sums else None
        return lines + [self.worked(t, i, direction[i], along) for i in self.shown]

    def in_turn(self, t: int) -> list[Block]:
        """Each weight's gradient is taken after the weights before it have moved."""
        lines, tables = [], []
        for i in self.shown:
            here = self.gradient_at(t, np.concatenate([self.weights(t + 1)[:i], self.weights(t)[i:]]))
            if i > 0:
                lines.append(text(f"Now at {point(here.w, DIGITS)}:"))
            lines.append(here.line(i, self.names[i], self.notation))
            fits = self.adds_up(t, here.gradient, i)
            lines.append(self.worked(t, i, here.gradient[i]) if fits else self.taken(t, i))
            if i < 2 and (rows := here.rows()):
                name = self.problem.names(self.notation)[i]
                tables += [heading(f"The rows for {name}, at {point(here.w, DIGITS)}"), *rows]
        return lines + tables

    def last_direction(self, t: int, gradient: Array) -> Array:
        """The step before this one, divided by its rate; NaN if that has too few digits."""
        if t == 0:
            return np.zeros_like(gradient)
        before, now = self.trace.weights[t - 1 : t + 1, 0]
        direction, error = (before - now) / self.rates[t - 1], EPS * np.abs(now) / self.rates[t - 1]
        size = np.abs(direction) + np.abs(gradient)
        return np.where((error <= 1e-7 * size) | (size == 0), direction, np.nan)

    def adds_up(self, t: int, direction: Array, which: int | slice = slice(None)) -> bool:
        """Whether that direction gives the run's own next weights, to the digits shown."""
        before, move = self.weights(t), self.rates[t] * direction
        agrees = np.abs(before - move - self.weights(t + 1)) <= 1e-7 * (np.abs(before) + np.abs(move))
        return bool(np.all((agrees & np.isfinite(move))[which]))

    def worked(self, t: int, i: int, direction: float, along: str | None = None) -> Block:
        """`along` is the direction's symbol, if it is not the partial derivative."""
        name, before, after = self.names[i], num(self.weights(t)[i]), num(self.weights(t + 1)[i])
        numbers = rf"{before} - {num(self.rates[t])} \times {operand(direction)}"
        return self.equation(
            rf"{name} \leftarrow {name} - \lr {along or partial(name)} = {numbers} = {after}"
        )

    def taken(self, t: int, i: int) -> Block:
        before, after = self.weights(t)[i], self.weights(t + 1)[i]
        move = float(denoised(after - before, abs(before)))
        return self.equation(rf"{self.names[i]} \leftarrow {added([num(before), num(move)])} = {num(after)}")

    def equation(self, latex: str) -> Block:
        return equation(latex, self.notation)
