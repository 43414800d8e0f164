"""Each rule's verdict in words: a plain headline, then the evidence, with this run's numbers."""

import numpy as np

from gdviz.analysis.causes import Cause
from gdviz.analysis.evidence import Evidence, norm
from gdviz.text import Notation, apart, count, number, point

Words = tuple[str, str]


class Speaker:
    """Has one method for each rule, by the same name."""

    def __init__(self, evidence: Evidence, run: int, cause: Cause | None, notation: Notation) -> None:
        self.e, self.i, self.cause, self.notation = evidence, run, cause, notation
        self.lr = float(evidence.trace.rates[run])
        self.steps = int(evidence.trace.ends[run])
        self.limit = evidence.stability.limit
        self.rate = f"{notation.lr} = {number(self.lr, 6)}"

    def say(self, rule: str) -> Words:
        headline, evidence = getattr(self, rule)()
        return headline, " ".join(part for part in (self.stopping(), *evidence) if part)

    # Pieces

    def stopping(self) -> str:
        settings, stop = self.e.settings, self.e.trace.stops[self.i]
        if stop == "gradient":
            return f"The stopping rule fired at step {self.steps:,}: the gradient fell to {number(settings.tolerance or 0)} of the start's."
        if settings.patience:
            best = f"the validation loss was lowest at step {self.e.trace.result_step(self.i):,}, whose weights are kept."
            return (
                f"Patience ran out at step {self.steps:,}: {best}" if stop == "patience" else f"So far {best}"
            )
        return ""

    def overflow(self) -> str:
        return (
            f"The numbers overflow at step {self.steps + 1:,}."
            if self.e.trace.stops[self.i] == "overflow"
            else ""
        )

    def blame(self) -> str:
        """What makes the limit as low as it is."""
        bowl, settings = self.e.problem.bowl, self.e.settings
        if self.cause and settings.rule.rate == "gradient":
            return self.cause.sentence
        if bowl and settings.rule.rate == "gradient" and self.lr * bowl.curvatures[0] < 2:
            culprit = "Sampling noise" if self.e.stochastic else "Momentum"
            return f"{culprit} is to blame: plain descent is stable up to {number(2 / bowl.curvatures[0])}."
        return ""

    def zigzag(self) -> bool:
        modes = self.e.modes
        return bool(modes and modes.excited[self.i, 0] and modes.factor[self.i, 0].real < -1e-6)

    def spot(self) -> str:
        return point(
            np.round(self.e.end[self.i], 12 - int(np.log10(norm(self.e.start[self.i]) + 1e-200)) - 8), 5
        )

    def better(self) -> str:
        optimum = self.e.problem.optimum
        if optimum.weights is None or optimum.loss is None:
            return optimum.note
        return f"The best minimum known has {self.notation.E} = {number(optimum.loss, 4)}, against {number(self.e.trace.losses[-1, self.i], 4)} here."

    def local_load(self, w: np.ndarray) -> str:
        if self.e.settings.solver not in ("gd", "sgd") or self.e.problem.quadratic:
            return ""
        hessian = self.e.problem.hessian(w)
        load = self.lr * np.linalg.eigvalsh(hessian)[-1] if np.isfinite(hessian).all() else 0
        return (
            f"The local {self.notation.lr}·λmax is {number(load)}, and only below 2 does a step not overshoot."
            if load > 2
            else ""
        )

    # One for each rule

    def separable(self) -> tuple[str, list[str]]:
        return "The classes are separable.", [
            "Larger weights always give a lower loss, so they grow for ever at any rate."
        ]

    def left_domain(self) -> tuple[str, list[str]]:
        return f"Step {self.steps + 1:,} leaves the loss's domain.", [
            f"From {point(self.e.end[self.i])} it lands where the formula has no value, so the run ends there."
        ]

    def over_limit(self) -> tuple[str, list[str]]:
        e, i, modes = self.e, self.i, self.e.modes
        rate, limit = apart(self.lr, self.limit or 0, 3)
        times = self.lr / (self.limit or self.lr)
        excess = (
            f"{number(times)}× the limit" if times >= 2 else f"{number(100 * (times - 1), 2)}% over the limit"
        )
        headline = (
            f"{self.notation.lr} = {rate} is {excess} of {limit}."
            if self.limit
            else f"{self.rate} is unstable."
        )
        growth = float(np.abs(modes.factor[i]).max() if modes else e.radius[i])
        every = "an epoch" if e.stability.span > 1 else "a step"
        grows = f"Each step overshoots the valley, and the miss grows {apart(growth, 1)[0]}× {every}."
        if not np.isfinite(growth):
            grows = "Each step overshoots the valley by more than the last."
        hidden = ""
        if modes and not (modes.over & modes.excited)[i].any():
            hidden = "The start had no error across the valley; rounding seeded one."
        elif e.trace.losses[-1, i] < e.trace.losses[0, i]:
            hidden = "The loss is still below its start, but the run is doomed."
        late = "The schedule has not yet brought the rate under the limit." if e.decaying else ""
        return headline, [grows, hidden, late, self.overflow(), self.blame()]

    def over_limit_on_a_saddle(self) -> tuple[str, list[str]]:
        return f"{self.rate} overshoots the rising sides.", [self.overflow(), self.e.problem.optimum.note]

    def fell_for_ever(self) -> tuple[str, list[str]]:
        return "The loss falls without end.", [self.e.problem.optimum.note, self.overflow()]

    falling_for_ever = fell_for_ever

    def overflowed(self) -> tuple[str, list[str]]:
        if self.e.settings.rule.rate is None:
            return "The weights run away.", [self.overflow()]
        decay = self.lr * self.e.settings.knobs.get("weight_decay", 0)
        why = f"The weight decay multiplies each weight by {number(1 - decay)} a step." if decay > 2 else ""
        start, end = (number(self.e.trace.losses[step, self.i]) for step in (0, -1))
        limit = f"The limit is {number(self.limit)}." if self.limit and self.lr > self.limit else ""
        rise = self.overflow() or f"{self.notation.E} has risen from {start} to {end}."
        return f"{self.rate} is too large here.", [
            rise,
            limit,
            why or self.local_load(self.e.start[self.i]),
            self.blame(),
        ]

    exploding = overflowed

    def arrived(self) -> tuple[str, list[str]]:
        e, optimum = self.e, self.e.problem.optimum
        if e.settings.solver == "closed_form":
            return "Solved in one jump, with no descent.", [optimum.note]
        goal = "the optimum" if e.problem.convex else "the best minimum known"
        at = int(e.settled_at[self.i])
        headline = f"It reaches {goal} in {count(at, 'step')}." if at else f"It starts at {goal}."
        peak = e.trace.losses[:, self.i].max() / e.trace.losses[0, self.i]
        parts = [
            "It crosses the valley at every step, yet each miss is smaller."
            if self.zigzag() and at > 1
            else "",
            f"On the way the loss rose {number(peak, 2)}-fold."
            if at and 2 < peak < np.inf and e.problem.rows
            else "",
            f"{optimum.note} The start decides which one is found." if optimum.kind == "many" else "",
        ]
        if self.limit and self.lr > self.limit and e.modes:
            parts.append(
                f"{self.rate} is over the limit of {number(self.limit)}: only a start with no error across the valley survives."
            )
        elif self.limit and self.lr < self.limit:
            parts.append(f"{self.rate} is under the limit of {apart(self.limit, self.lr)[0]}.")
        elif not e.problem.convex:
            parts.append(f"It rests at {self.spot()}. A search found nothing lower, which is not a proof.")
        return headline, parts

    def on_limit(self) -> tuple[str, list[str]]:
        slope = number(float(norm(self.e.problem.gradient(self.e.end[self.i]))), 2)
        return f"{self.rate} is exactly the limit.", [
            f"Each step crosses the valley to the same height, for ever. The loss levels off, but the gradient is {slope}, not 0."
        ]

    def under_limit(self) -> tuple[str, list[str]]:
        e, bowl, needed = self.e, self.e.problem.bowl, float(self.e.predicted[self.i])
        assert bowl
        narrow = (
            f"The valley is narrow (κ = {number(bowl.condition)}), so no rate is fast."
            if bowl.condition > 100
            else ""
        )
        shape = [narrow, self.cause.sentence if self.cause and narrow else ""]
        if e.settings.schedule != "constant":
            grew = e.trace.losses[:, self.i].max() > 10 * e.trace.losses[0, self.i]
            return "It is closing in, but has not arrived.", [
                f"The schedule has {'brought the rate down' if e.decaying else 'set the rate'} to {number(e.last_rates[self.i])}.",
                "It blew up first, while the rate was over the limit." if grew else "",
                *shape,
            ]
        if not np.isfinite(needed):
            return self.improving()[0], [*self.improving()[1][:1], *shape]
        more = max(needed - self.steps, 1)
        headline = (
            f"It needs {count(needed, 'step')}: {number(more)} more."
            if needed < 1e6
            else f"It needs about {number(needed, 2)} steps."
        )
        best, swings = e.stability.best or self.lr, e.modes and e.modes.factor[self.i].imag.any()
        if self.lr > best and self.zigzag():
            why = f"{self.rate} is close to the limit of {apart(self.limit or 0, self.lr)[0]}, so it zig-zags across the valley and shrinks slowly."
        elif swings and not narrow:
            why = "Momentum carries it past the optimum, and the swing dies away slowly. A smaller β would damp it."
        elif self.lr < best / (20 if narrow else 3) and e.settings.rule.rate == "gradient":
            why = f"The rate is to blame: {self.rate} is small, and the limit is {number(self.limit or 0)}."
        elif self.zigzag():
            why = "It zig-zags across the valley while it moves along it."
        else:
            why = (
                "" if narrow else f"{self.rate} is safe; the shallow direction of the valley takes the time."
            )
        return headline, [why, *shape]

    def trapped(self) -> tuple[str, list[str]]:
        return f"It is trapped at {self.spot()}.", ["Every small step from here goes uphill.", self.better()]

    def on_saddle(self) -> tuple[str, list[str]]:
        shape = "a peak" if self.e.resting_on[self.i] == "maximum" else "a saddle"
        return f"It has stopped on {shape} at {self.spot()}.", [
            "The gradient is zero, but some directions lead down. A nudge would free it."
        ]

    def on_plateau(self) -> tuple[str, list[str]]:
        slope = number(float(norm(self.e.problem.gradient(self.e.end[self.i]))), 2)
        return "The ground is almost flat here.", [
            f"The gradient is only {slope}, so it barely moves at any usual rate.",
            self.better(),
        ]

    def in_the_noise(self) -> tuple[str, list[str]]:
        e, i = self.e, self.i
        radius = number(float(np.sqrt(np.mean(norm(e.late_weights[:, i] - e.target[i]) ** 2))), 2)
        shape = f"a loop of {e.loop[i]} points" if e.loop[i] else "a cloud"
        cure = (
            "It shrinks as the rate decays."
            if e.decaying
            else "Waiting will not help; a smaller or decaying rate will."
        )
        spikes = e.stability.mean_square and self.limit and self.lr > self.limit
        return f"It hovers about {radius} from the optimum.", [
            f"Each batch pulls its own way, so sampling noise keeps it in {shape}.",
            f"{self.rate} is over the mean-square limit of {number(self.limit or 0)}, so expect spikes."
            if spikes
            else cure,
        ]

    def in_a_loop(self) -> tuple[str, list[str]]:
        return f"It repeats a loop of {self.e.loop[self.i]} points.", self.bouncing()[1]

    def bouncing(self) -> tuple[str, list[str]]:
        if self.e.stochastic:
            why = f"At {self.rate}, sampling noise throws it about as far as it started."
        elif self.e.settings.rule.adaptive:
            why = f"Its steps do not shrink with the gradient, so at {self.rate} it keeps overshooting."
        else:
            why = (
                self.local_load(self.e.target[self.i]) or "Each step overshoots, but the loss stays bounded."
            )
        return "It keeps bouncing and does not settle.", [why, "A smaller or decaying rate would calm it."]

    def held_by_decay(self) -> tuple[str, list[str]]:
        reach = number(1 / self.e.settings.knobs["weight_decay"])
        return "Weight decay keeps it from the optimum.", [
            f"The decay outweighs AdamW's step at weights above about {reach}, and the optimum lies beyond."
        ]

    def improving(self) -> tuple[str, list[str]]:
        e, i = self.e, self.i
        start, end = apart(e.trace.losses[0, i], e.trace.losses[-1, i], 4)
        goal = (
            "a local minimum"
            if e.target_is_minimum[i] and not e.target_is_best[i]
            else "the optimum"
            if e.problem.convex
            else ""
        )
        best = (
            f"; the best{'' if e.problem.convex else ' known'} is {number(e.problem.optimum.loss, 4)}"
            if e.problem.optimum.loss is not None
            else ""
        )
        slow = self.cause.sentence if self.cause and e.settings.rule.rate == "gradient" else ""
        return f"It is on its way{f' to {goal}' if goal else ' down'}.", [
            f"{self.notation.E} has gone from {start} to {end}{best}.",
            slow,
        ]

    descending = improving

    def unclear(self) -> tuple[str, list[str]]:
        start, end = (number(self.e.trace.losses[step, self.i], 4) for step in (0, -1))
        spikes = (
            self.limit
            and self.lr > self.limit
            and f"{self.rate} is over the limit of {number(self.limit)}, so it spikes."
        )
        return f"{count(self.steps, 'step')} cannot tell how this ends.", [
            f"{self.notation.E} has gone from {start} to {end}, with no steady trend.",
            spikes or "More steps may settle it.",
        ]
