"""The pieces that the sentences are made of. A piece that does not apply to a run is empty."""

import math
from collections.abc import Iterable

from gdviz.diagnosis.readings import Readings
from gdviz.text import Notation, apart, number, point, rounded

ROOM = 210  # characters of evidence that can be read on a projector
NARROW = 100  # the condition number from which the valley's shape matters more than the rate


def fitted(parts: Iterable[str]) -> str:
    """The parts that there is room for. The most telling come first."""
    text = ""
    for part in parts:
        if part and (not text or len(text) + len(part) < ROOM):
            text += " " * bool(text) + part
    return text


class Phrases:
    """For one run of a batch."""

    def __init__(self, readings: Readings, run: int, notation: Notation) -> None:
        self.r, self.e, self.i, self.notation = readings, readings.e, run, notation
        self.problem, self.settings, trace = self.e.problem, self.e.settings, self.e.trace
        self.lr, self.steps = float(trace.rates[run]), int(trace.ends[run])
        self.limit, self.stop = self.e.stability.limit, trace.stops[run]
        self.first_loss, self.last_loss = float(trace.losses[0, run]), float(trace.losses[-1, run])

    @property
    def rate(self) -> str:
        return f"{self.notation.lr} = {number(self.lr, 6)}"

    @property
    def spot(self) -> str:
        return point(self.r.spot[self.i], 5)

    def tidy(self, loss: float) -> float:
        """A loss that is only rounding error is written as 0."""
        return 0.0 if abs(loss) < 1e-20 * min(self.e.loss_scale or math.inf, abs(self.first_loss)) else loss

    # What happened

    def stopping(self) -> str:
        if self.stop == "gradient":
            share = number(self.settings.tolerance or 0)
            return f"It stopped at step {self.steps:,}, when the gradient fell to {share} of the start's."
        if not self.settings.patience:
            return ""
        return f"It keeps step {self.e.trace.result_step(self.i):,}, where the validation loss was lowest."

    def overflow(self) -> str:
        return f"The numbers overflow at step {self.steps + 1:,}." if self.stop == "overflow" else ""

    def progress(self) -> str:
        """Without its full stop."""
        if math.isclose(self.first_loss, self.last_loss, rel_tol=1e-9):
            return (
                f"{self.notation.E} {'is still' if self.steps else 'starts at'} {number(self.last_loss, 4)}"
            )
        first, last = apart(self.first_loss, self.tidy(self.last_loss), 4)
        way = "fallen" if self.last_loss < self.first_loss else "risen"
        return f"{self.notation.E} has {way} from {first} to {last}"

    def progress_to_best(self) -> str:
        best = self.problem.optimum.loss
        if best is None:
            return f"{self.progress()}."
        known = "" if self.problem.convex else " known"
        written, gap = number(self.tidy(best), 4), self.last_loss - best
        if written == number(self.last_loss, 4) and gap > 0:
            return f"{self.progress()}, which is {number(gap, 2)} above the best{known}."
        return f"{self.progress()}; the best{known} is {written}."

    def better(self) -> str:
        best = self.problem.optimum.loss
        if best is None:
            return self.problem.optimum.note
        there, here = apart(self.tidy(best), self.last_loss, 4)
        return f"The best minimum known has {self.notation.E} = {there}, against {here} here."

    def schedule(self) -> str:
        if self.e.decaying and self.steps > 1:
            return f"The schedule has brought the rate down to {number(self.e.last_rates[self.i])}."
        return ""

    # Why

    def why_unstable(self) -> str:
        """What makes the limit as low as it is."""
        cause, quadratic = self.r.cause, self.problem.quadratic
        if self.settings.method.rate != "gradient":
            return ""
        if cause and cause.kind == "row" and self.e.stochastic:
            return cause.sentence
        if quadratic and self.lr < (plain_limit := 2 / quadratic.eigenvalues[0]):
            culprit = "Sampling noise" if self.e.stochastic else "Momentum"
            return f"{culprit} is to blame: plain descent is stable up to {number(plain_limit)}."
        return cause.sentence if cause and cause.steep else ""

    def why_narrow(self) -> str:
        """What in the problem keeps any rate from being fast."""
        cause, quadratic = self.r.cause, self.problem.quadratic
        if self.settings.method.rate == "full step" or (quadratic and quadratic.condition < NARROW):
            return ""
        if cause and self.settings.method.rate == "unit step" and cause.kind in ("units", "row"):
            cause = None  # each weight sizes its own step
        if not quadratic:
            return f"The valley is narrow. {cause.sentence}" if cause else ""
        narrow = f"The valley is narrow (κ = {number(rounded(quadratic.condition))})."
        return f"{narrow} {cause.sentence}" if cause else narrow

    def why_slow(self) -> str:
        """Whether the rate is to blame, where theory gives no step count."""
        kind = self.settings.method.rate
        if kind == "unit step" and self.last_loss < self.first_loss and self.e.target_is_minimum[self.i]:
            stride, distance = self.r.stride[self.i], self.r.distance[self.i]
            if 0 < stride * max(self.steps, 100) < distance:
                return f"Its steps are only {number(stride, 2)} long, with {number(distance, 2)} to go."
        if kind == "gradient" and not self.e.decaying:
            limit = self.limit or min(self.r.limit_at_start[self.i], self.r.limit_at_target[self.i])
            if 50 * self.lr < limit < 1e300 and (self.limit or not self.e.stochastic):
                return f"The rate is to blame: {self.rate} could be up to about {number(limit, 2)}."
        return ""

    def too_steep(self, place: str, limit: float) -> str:
        if not 0 < limit < self.lr or self.e.stochastic:
            return ""
        if self.settings.method.rate == "full step":
            return f"{self.e.method.title} can only settle at {self.notation.lr} below 2."
        return f"The curvature at {place} allows {self.notation.lr} only up to {apart(limit, self.lr)[0]}."

    def spikes(self) -> str:
        if self.e.stability.mean_square and self.limit and self.e.last_rates[self.i] > self.limit:
            return f"{self.rate} is over the mean-square limit of {apart(self.limit, self.lr)[0]}."
        return ""

    def overshoot(self) -> str:
        """Why a run does not settle."""
        if self.settings.method.rate == "unit step":
            return f"Its steps do not shrink with the gradient, so at {self.rate} it keeps overshooting."
        sharp = (
            self.too_steep("the minimum", self.r.limit_at_target[self.i]) if self.e.repelled[self.i] else ""
        )
        return sharp or f"At {self.rate} each step overshoots, yet the loss stays bounded."
