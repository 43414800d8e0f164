"""Each rule's verdict in words: a plain headline, then the evidence, with this run's numbers."""

import math

from gdviz.diagnosis.phrases import Phrases, fitted
from gdviz.text import apart, count, number, point, rounded

Words = tuple[str, list[str]]

CALM_IT = "A smaller or decaying rate would calm it."


class Speaker(Phrases):
    """Has one method for each rule, by the same name."""

    def say(self, rule: str) -> tuple[str, str]:
        headline, evidence = getattr(self, rule)()
        if self.stop == "patience":  # the run was not meant to arrive, so how it ended is the news
            return f"Patience ran out at step {self.steps:,}.", fitted([self.stopping(), headline, *evidence])
        return headline, fitted([self.stopping(), *evidence])

    # No optimum

    def separable(self) -> Words:
        return "No learning rate can reach a minimum here.", [
            self.problem.optimum.note,
            f"{self.progress()}.",
        ]

    def bottomless(self) -> Words:
        return "There is no lowest point to reach.", [
            self.problem.optimum.note,
            self.overflow() or f"{self.progress()}.",
        ]

    falling_for_ever = bottomless

    # Diverging

    def over_limit(self) -> Words:
        rate, growth = float(self.e.last_rates[self.i]), float(self.r.growth[self.i])
        headline = f"{self.rate} is unstable."
        if self.limit and rate > self.limit:
            written, limit = apart(rate, self.limit)
            times = rate / self.limit
            excess = f"{number(times)}× the" if times >= 2 else f"{number(100 * (times - 1), 2)}% over the"
            excess = excess if times < 1e100 else "far over the"
            headline = f"{self.notation.lr} = {written} is {excess} limit of {limit}."
        factor = apart(growth, 1)[0] if growth < 1e40 else "over 1e40"
        grows = f"Each step overshoots, and multiplies the miss by {factor}."
        if self.e.stochastic:
            grows = f"Single batches overshoot, and each epoch multiplies the miss by {factor}."
        hidden = ""
        if self.r.seeded_by_rounding[self.i]:
            hidden = "The start had no error across the valley, but rounding seeded one."
        elif self.last_loss < self.first_loss and not self.e.decaying:
            hidden = "The loss is still below its start, but the run is doomed."
        late = "The schedule has not yet brought the rate under the limit." if self.e.decaying else ""
        return headline, [grows, self.why_unstable(), hidden, self.overflow(), late]

    def over_limit_on_a_saddle(self) -> Words:
        return f"{self.rate} overshoots the rising sides.", [
            self.too_steep("the sides", self.r.limit_at_target[self.i]),
            self.overflow(),
            self.problem.optimum.note,
        ]

    def overflowed(self) -> Words:
        rise, kind = self.overflow() or f"{self.progress()}.", self.settings.method.rate
        if kind is None:
            return "The weights run away.", [rise]
        why = self.e.method.why_it_runs_away(self.lr) or self.spikes()
        why = why or self.too_steep("the start", self.r.limit_at_start[self.i])
        if not why and self.e.stochastic and (safe := self.e.stability.safe_below):
            why = f"Single batches overshoot; below {self.notation.lr} = {number(safe)} none can."
        return f"{self.rate} is too large here.", [rise, self.why_unstable(), why]

    exploding = overflowed

    def diverged_before_decay(self) -> Words:
        return f"It blew up while the rate was near {number(self.lr)}.", [
            f"{self.progress()}, and the schedule has left too little rate to come back with.",
            self.why_unstable(),
        ]

    # Converged

    def arrived(self) -> Words:
        optimum, at = self.problem.optimum, int(self.e.settled_at[self.i])
        if not self.e.method.iterative:
            smallest = "This is the one of least norm." if optimum.kind == "many" else ""
            return "Solved in one jump, with no descent.", [f"{self.progress()}.", optimum.note, smallest]
        goal = "the optimum" if self.problem.convex else "the best minimum known"
        headline = f"It reaches {goal} in {count(at, 'step')}." if at else f"It starts at {goal}."
        peak, stays = self.r.peak[self.i], self.e.predicted[self.i]
        return headline, [
            self._margin(),
            f"{optimum.note} The start decides which one is found." if optimum.kind == "many" else "",
            f"It will swing out again, and stay from step {number(stays)}."
            if self.steps < stays < 1e9
            else "",
            "It zig-zags across the valley on the way." if at > 1 and self.r.zigzags[self.i] else "",
            f"On the way the loss rose {number(peak, 2)}-fold." if at and 2 < peak < math.inf else "",
        ]

    def _margin(self) -> str:
        if not self.problem.convex:
            return f"It rests at {self.spot}. A search found nothing lower, which is not a proof."
        if not self.limit or self.e.decaying:
            return f"{self.progress()}."
        limit = apart(self.limit, self.lr)[0] if self.lr != self.limit else number(self.limit)
        if self.lr < self.limit:
            return f"{self.rate} is under the limit of {limit}."
        if self.e.modes:
            return f"{self.rate} is not under the limit of {limit}, but the start has no error to amplify."
        return self.spikes() or f"{self.progress()}."

    # Converging

    def under_limit(self) -> Words:
        needed = float(self.e.predicted[self.i])
        if not math.isfinite(needed):
            return self.improving()
        headline = f"It needs about {number(rounded(needed))} steps."
        if self.steps < needed < 1e6:
            more = f": {number(needed - self.steps)} more" if self.steps else ""
            headline = f"It needs {count(needed, 'step')}{more}."
        narrow = self.why_narrow()
        return headline, [self._pace(bool(narrow)), narrow]

    def _pace(self, narrow: bool) -> str:
        """Whether the rate, the momentum or the valley's shape takes the time."""
        best, limit = self.e.stability.best or self.lr, self.limit or math.inf
        zigzags = self.r.zigzags[self.i]
        if self.r.swings[self.i]:
            return "Momentum carries it past the optimum, and β sets how fast the swing dies away."
        if zigzags and self.lr > max(best, 0.8 * limit):
            return f"{self.rate} is near the limit of {apart(limit, self.lr)[0]}, so it zig-zags for long."
        if self.lr < best / 3:
            blame = "partly to blame" if narrow else "to blame"
            return f"The rate is {blame}: {self.rate} is far below the limit of {number(limit)}."
        if zigzags:
            return "It zig-zags across the valley while it moves along it."
        if narrow:
            return "No stable rate is fast here."
        return f"{self.rate} is a sound rate, under the limit of {number(limit)}. It only needs more steps."

    def improving(self) -> Words:
        goal = "down"
        if self.e.target_is_minimum[self.i]:
            best = "the optimum" if self.problem.convex else "the best minimum known"
            goal = f"to {best if self.e.target_is_best[self.i] else 'a local minimum'}"
        reasons = [self._why_higher(), self.schedule(), self.why_narrow(), self.why_slow()]
        return f"It is on its way {goal}.", [self.progress_to_best(), *reasons]

    calming_down = improving

    def _why_higher(self) -> str:
        if self.last_loss <= self.first_loss:
            return ""
        if self.e.stochastic:
            return "Single batches can raise the loss; on average they lower it."
        return (
            self.e.method.why_it_converges(self.problem)
            or "Its first steps overshot, and it has yet to come back."
        )

    # Cycling

    def on_limit(self) -> Words:
        return f"{self.rate} is exactly the limit.", [
            "Each step crosses the valley and comes no closer, for ever.",
            f"The loss stays bounded, but the gradient is {number(self.r.slope[self.i], 2)}, not 0.",
        ]

    def in_a_loop(self) -> Words:
        return f"It repeats a loop of {self.e.loop[self.i]} points.", self.bouncing()[1]

    def bouncing(self) -> Words:
        cause = "" if self.settings.method.rate == "unit step" else self.why_unstable()
        return "It keeps bouncing and does not settle.", [self.overshoot(), cause, CALM_IT]

    def noise_dominated(self) -> Words:
        cause = self.r.cause
        return "Sampling noise keeps throwing it about.", [
            f"At {self.rate} each batch pulls it so far that the loss stays near or above its start.",
            cause.sentence if cause and cause.steep else "",
            self.spikes(),
            CALM_IT,
        ]

    # Stopped short

    def in_the_noise(self) -> Words:
        loop = self.e.loop[self.i]
        shape = f"a loop of {loop:,} points" if loop else "a cloud"
        outlook = "Waiting will not help; a smaller or decaying rate will."
        if self.e.decaying or self.e.method.steps_shrink:
            outlook = "That shrinks as its steps do."
        return f"It hovers about {number(self.r.cloud[self.i], 2)} from the optimum.", [
            f"Each batch pulls its own way, so sampling noise keeps it in {shape}.",
            self.spikes(),
            outlook,
        ]

    def trapped(self) -> Words:
        return f"It is trapped at {self.spot}.", ["Every small step from here goes uphill.", self.better()]

    def trapped_in_the_noise(self) -> Words:
        return f"It is trapped near {point(self.e.target[self.i], 3)}.", [
            "Sampling noise shakes it, but has not thrown it out.",
            self.better(),
        ]

    def on_saddle(self) -> Words:
        shape = "a peak" if self.e.resting_on[self.i] == "maximum" else "a saddle"
        why = self.e.method.why_it_rests("saddle") or "A nudge would free it."
        return f"It has stopped on {shape} at {self.spot}.", [
            "The ground is level here, but some directions lead down.",
            why,
        ]

    def on_plateau(self) -> Words:
        slope = number(self.r.slope[self.i], 2)
        return "The ground is almost flat here.", [
            f"At {point(self.r.spot[self.i], 3)} the gradient is {slope}, tiny for this landscape.",
            self.better(),
        ]

    # Undecided

    def left_domain(self) -> Words:
        return f"Step {self.steps + 1:,} leaves the loss's domain.", [
            f"From {point(self.e.end[self.i])} it lands where the formula has no value, so the run ends."
        ]

    def held_by_decay(self) -> Words:
        return "The solver keeps it from the optimum.", [str(self.e.method.obstacle(self.e.target[self.i]))]

    def stalled(self) -> Words:
        why = self.e.method.why_it_rests("slope")
        return "It has stopped short of a minimum.", [why, self.progress_to_best()]

    def too_sharp(self) -> Words:
        return f"The minimum ahead is too sharp for {self.rate}.", [
            self.too_steep("that minimum", self.r.limit_at_target[self.i]),
            "It cannot come to rest there, and may bounce or leave.",
        ]

    def unclear(self) -> Words:
        if not self.steps:
            return "It has not taken a step yet.", [f"{self.progress()}."]
        heading = {"saddle": "a saddle", "flat": "flat ground"}.get(self.e.target_kind[self.i])
        return f"{count(self.steps, 'step')} cannot tell how this ends.", [
            self.progress_to_best(),
            f"Straight downhill lies {heading}, not a minimum." if heading else "",
            self.spikes() or "More steps may tell.",
        ]
