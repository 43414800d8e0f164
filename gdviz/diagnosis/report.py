"""One run of a batch, and the sentences that several verdicts share. One that does not apply is empty."""

import math

import numpy as np

from gdviz.diagnosis import thresholds
from gdviz.diagnosis.causes import model_cause
from gdviz.diagnosis.statistics import RunStatistics
from gdviz.text import Notation, distinguished, faithful, number, point, rounded


class Report:
    """`stats` has the numbers of the whole batch, and this run's are at `index`."""

    def __init__(self, stats: RunStatistics, index: int, notation: Notation) -> None:
        self.stats, self.index, self.notation = stats, index, notation
        self.problem, self.settings = stats.problem, stats.settings
        self.method, self.trace = stats.method, stats.trace
        self.lr, self.steps = float(stats.last_rates[index]), int(stats.steps[index])
        self.limit, self.stop = stats.stability.limit, self.trace.stops[index]
        self.first_loss, self.last_loss = self.trace.losses[[0, -1], index].tolist()

    @property
    def rate(self) -> str:
        """The rate of the last step."""
        rate = self.lr if self.stats.constant_rate else rounded(self.lr, 3)
        return f"{self.notation.lr} = {faithful(rate)}"

    @property
    def end(self) -> str:
        return point(self.stats.end[self.index])

    @property
    def place(self) -> str:
        """The same after "at", or after "near" if a weight that is next to nothing is written as 0."""
        start, end = self.stats.start[self.index], self.stats.end[self.index]
        sizes = np.maximum(np.abs(start), np.abs(end).max())
        tiny = (end != 0) & (np.abs(end) < thresholds.NEXT_TO_NOTHING * sizes)
        return f"{'near' if tiny.any() else 'at'} {point(np.where(tiny, 0, end))}"

    @property
    def gradient_length(self) -> float:
        """At the end."""
        return float(np.linalg.norm(self.problem.gradient(self.stats.end[self.index])))

    @property
    def is_proved(self) -> bool:
        """Whether no point is lower than the optimum, by proof."""
        return self.problem.convex or self.problem.optimum.proved

    @property
    def best(self) -> str:
        return "the optimum" if self.is_proved else "the best minimum known"

    def tidy(self, loss: float) -> float:
        """A loss that is only rounding error is written as 0."""
        if self.problem.optimum.loss is None:
            return loss
        size = min(self.stats.scale or math.inf, abs(self.first_loss))
        return 0.0 if abs(loss) < max(1e-20 * size, self.stats.rounding_at_optimum) else loss

    # What happened

    def stopping(self) -> str:
        if self.stop != "gradient":
            return ""
        share = number(self.settings.tolerance or 0)
        return f"It stopped at step {self.steps:,}, when the gradient fell to {share} of the start's."

    def overflow(self) -> str:
        return f"The numbers overflow at step {self.steps + 1:,}." if self.stop == "overflow" else ""

    def progress(self, ending: str = ".") -> str:
        if math.isclose(self.first_loss, self.last_loss, rel_tol=1e-9):
            verb = "is still" if self.steps else "starts at"
            return f"{self.notation.E} {verb} {number(self.last_loss, 4)}{ending}"
        first, last = distinguished(self.first_loss, self.tidy(self.last_loss), 4)
        way = "fallen" if self.last_loss < self.first_loss else "risen"
        return f"{self.notation.E} has {way} from {first} to {last}{ending}"

    def progress_to_best(self) -> str:
        best = self.problem.optimum.loss
        if best is None:
            return self.progress()
        name = "the best" if self.is_proved else "the best known"
        written, gap = number(self.tidy(best), 4), self.last_loss - best
        if written == number(self.last_loss, 4) and gap > 0:
            return self.progress(f", which is {number(gap, 2)} above {name}.")
        return self.progress(f"; {name} is {written}.")

    def better(self) -> str:
        best = self.problem.optimum.loss
        if best is None:
            return self.problem.optimum.note
        there, here = distinguished(self.tidy(best), self.last_loss, 4)
        return f"The best minimum known has {self.notation.E} = {there}, against {here} here."

    def schedule(self) -> str:
        """When a rate that varies crossed the limit, or else where it ended."""
        if self.stats.constant_rate or not self.method.rate or self.steps < 2:
            return ""
        rates = self.trace.rates_at(np.arange(self.steps), self.index)
        over = np.flatnonzero(rates > (self.limit or math.inf))
        if not len(over):
            return f"The rate ended at {number(self.lr)}."
        first, after, limit = over[0], over[-1] + 1, number(self.limit or 0)
        if len(over) < after - first:
            return f"The rate was over the limit of {limit} for {len(over):,} steps, first at step {first:,}."
        if after < self.steps:
            return f"The rate was over the limit of {limit} from step {first:,} until step {after:,}."
        return f"The rate has been over the limit since step {first:,}." if first else ""

    # Why

    def why_unstable(self) -> str:
        """What makes the limit as low as it is."""
        cause, quadratic = self.stats.cause, self.problem.quadratic
        if self.method.momentum is None:
            return ""
        if cause and cause.kind == "row" and self.stats.stochastic:
            return cause.sentence
        plain_limit = 2 / quadratic.eigenvalues[0] if quadratic else 0
        if self.trace.rates[self.index] < plain_limit and self.stats.constant_rate:
            culprit = "Sampling noise" if self.stats.stochastic else "Momentum"
            return f"{culprit} is to blame: plain descent is stable up to {number(plain_limit)}."
        return cause.sentence if cause and cause.steep else ""

    def why_narrow(self) -> str:
        """What in the problem keeps any rate from being fast."""
        stats, cause, condition = self.stats, self.stats.cause_of_narrowness, self.stats.condition
        if self.method.rate == "full step" or (condition and condition < thresholds.NARROW):
            return ""
        if cause and self.method.rate == "unit step":
            # Each weight sizes its own step. Units matter only once a rate that is too small for one weight
            # is ample for another.
            nearest = np.abs(stats.end[self.index] - stats.target[self.index]).min()
            if cause.kind == "row" or (cause.kind == "units" and nearest > self.lr * self.steps):
                cause = None
        in_the_model = model_cause(self.problem, stats.end[self.index], self.notation)
        sentences = [found.sentence for found in (cause, in_the_model) if found]
        if condition:
            place = "" if self.problem.quadratic else " at the optimum"
            sentences.insert(0, f"The valley is narrow{place} (κ = {number(rounded(condition))}).")
        elif cause:
            sentences.insert(0, "The loss is far steeper in some directions than in others.")
        return " ".join(sentences)

    def why_slow(self) -> str:
        """Whether the rate is to blame, where theory gives no count of steps."""
        stats, index = self.stats, self.index
        if self.method.rate == "unit step" and stats.target_is_minimum[index]:
            step, distance = float(np.linalg.norm(stats.last_move[index])), stats.distance[index]
            if 0 < step * max(self.steps, 100) < distance:
                away = f"the minimum is {number(distance, 2)} away"
                return f"Its last step was only {number(step, 2)} long, and {away}."
        limit = self.limit or min(stats.limit_at_start[index], stats.limit_at_target[index])
        limit_holds = stats.constant_rate and (self.limit or not stats.stochastic)
        if limit_holds and thresholds.TIMID * self.lr < limit < math.inf:
            return f"The rate is to blame: the curvature allows up to about {number(limit, 2)}."
        return ""

    def clipping(self) -> str:
        """How much it holds back a solver whose step is in proportion to the gradient."""
        if not self.settings.longest_gradient or self.method.rate != "gradient":
            return ""
        factor = self.gradient_length / self.settings.longest_gradient
        if factor < thresholds.CLIPPED_HARD:
            return ""
        return f"Clipping now shortens the gradient {number(rounded(factor))}-fold."

    def how_to_calm(self) -> str:
        if not self.method.rate:
            return "Try larger batches." if self.stats.stochastic else ""
        return (
            "Try a smaller rate." if self.settings.rate_schedule.decays else "Try a smaller or decaying rate."
        )

    def too_steep(self, place: str, limit: float) -> str:
        if not 0 < limit < self.lr or self.stats.stochastic:
            return ""
        written = distinguished(limit, self.lr)[0]
        return f"At {place}, {self.method.noun} is stable only up to {self.notation.lr} = {written}."

    def spikes(self) -> str:
        if self.stats.stability.mean_square and self.limit and self.lr > self.limit:
            return f"{self.rate} is over the mean-square limit of {distinguished(self.limit, self.lr)[0]}."
        return ""
