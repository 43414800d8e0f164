"""The tab "This step": one step of the run, worked out with its numbers."""

from collections.abc import Sequence
from itertools import islice

import numpy as np

from gdviz import budgets, engine
from gdviz.numerics.arrays import Array, Indices
from gdviz.numerics.quadratic import EPS
from gdviz.text import count
from gdviz.views.panels.blocks import Block, by_step, equation, heading, mathml, text
from gdviz.views.panels.formatting import (
    SHOWN_WEIGHTS,
    added,
    decimal,
    denoised,
    legend,
    operand,
    symbols,
    vector,
)
from gdviz.views.panels.worked_gradient import WorkedGradient
from gdviz.views.stage import Stage

WINDOW = 40  # steps; there are pages for the first window, and for two round the scrubber
WINDOW_LINES = 120  # steps × weights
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
    problem, worked = stage.problem, WorkedSteps(stage, steps := steps_shown(stage))
    blocks = [by_step({t: worked.page(t) for t in steps})]
    if linear := problem.linear:
        model = added([name + symbol for name, symbol in zip(worked.names, symbols(linear), strict=True)])
        model = f"p = 1 / (1 + exp(−({model})))" if linear.sample.classes else f"ŷ = {model}"
        loss = linear.criterion
        slope = f"{loss.slope_symbol} is {loss.slope_formula}." if loss.slope_formula else ""
        return [*blocks, text(f"The model is {model}.", slope, legend(linear))]
    return blocks + [mathml(line) for line in problem.mathml(stage.notation)]


class WorkedSteps:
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
        return denoised(self.trace.weights[t, 0], np.abs(self.trace.weights[max(t - 1, 0), 0]))

    def gradient_at(self, t: int, w: Array | None = None) -> WorkedGradient:
        return WorkedGradient(self.problem, self.weights(t) if w is None else w, self.batches.get(t))

    def page(self, t: int) -> list[Block]:
        here, which = self.gradient_at(t), f"Step {t:,}" if t == self.last else f"Step {t:,} → {t + 1:,}"
        title = heading(
            f"{which}: at {vector(here.w)}, {self.notation.E} = {decimal(self.trace.losses[t, 0])}"
        )
        rows, lines = here.rows(), [here.line(i, self.names[i], self.notation) for i in self.shown]
        if t == self.last:
            lines.append(text(ENDINGS[str(self.trace.stops[0])], "Step back to see an update." * (t > 0)))
        elif self.settings.method.in_turn:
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
            notes.append(f"The schedule has {self.notation.lr} = {decimal(self.rates[t])} here.")
        if more:
            notes.append(f"Not shown: {count(more, 'more weight')}.")
        return [text(*notes)] if notes else []

    def update(self, t: int, gradient: Array) -> list[Block]:
        """The rule with its numbers, for rules that one can follow by hand; otherwise, the step taken."""
        lr, slope = self.notation.lr, f"∇{self.notation.E}"
        last_gradient = self.gradient_at(t - 1).gradient if t else 0 * gradient
        step = self.settings.method.work(gradient, self.last_direction(t, gradient), last_gradient)
        if step and self.adds_up(t, direction := denoised(step.direction, np.abs(gradient))):
            lines, rule = list[Block](), f"{lr} ∂{self.notation.E}/∂NAME"
            for part in step.sums:
                numbers = self.sum_of(part.beta, part.kept, gradient, denoised(part.value, np.abs(gradient)))
                lines.append(equation(f"{part.symbol} {'=' if lines else '←'} βv + {slope} = {numbers}"))
                rule = lr + part.symbol
            return lines + [self.worked(t, i, rule, direction[i]) for i in self.shown]
        formula = self.notation.write(self.settings.method.formula)
        return [text(f"{self.settings.method.title}: {formula}. The step it took:")] + [
            self.taken(t, i) for i in self.shown
        ]

    @staticmethod
    def sum_of(beta: float, velocity: Array, gradient: Array, result: Array) -> str:
        kept = operand(velocity[0]) if len(velocity) == 1 else vector(velocity)
        pushed = operand(gradient[0]) if len(gradient) == 1 else vector(gradient)
        return f"{decimal(beta)} × {kept} + {pushed} = {vector(result)}"

    def in_turn(self, t: int) -> list[Block]:
        """Each weight's gradient is taken after the weights before it have moved."""
        lines, tables, rule = [], [], f"{self.notation.lr} ∂{self.notation.E}/∂NAME"
        for i in self.shown:
            here = self.gradient_at(t, np.concatenate([self.weights(t + 1)[:i], self.weights(t)[i:]]))
            lines += [text(f"Now at {vector(here.w)}:")] * (i > 0)
            lines.append(here.line(i, self.names[i], self.notation))
            fits = self.adds_up(t, here.gradient, i)
            lines.append(self.worked(t, i, rule, here.gradient[i]) if fits else self.taken(t, i))
            if i < 2 and (rows := here.rows()):
                tables += [heading(f"The rows for {self.names[i]}, at {vector(here.w)}"), *rows]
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

    def worked(self, t: int, i: int, rule: str, direction: float) -> Block:
        name, numbers = self.names[i], f"{decimal(self.rates[t])} × {operand(direction)}"
        before, after = decimal(self.weights(t)[i]), decimal(self.weights(t + 1)[i])
        return equation(f"{name} ← {name} − {rule.replace('NAME', name)} = {before} − {numbers} = {after}")

    def taken(self, t: int, i: int) -> Block:
        before, after = self.weights(t)[i], self.weights(t + 1)[i]
        move = float(denoised(after - before, abs(before)))
        return equation(f"{self.names[i]} ← {added([decimal(before), decimal(move)])} = {decimal(after)}")
