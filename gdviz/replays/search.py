"""Which rule made a log. A mistake is named only if no correct rule fits."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field, replace
from itertools import product, zip_longest

import numpy as np

from gdviz import limits
from gdviz.numerics.arrays import Array
from gdviz.problems.base import Problem
from gdviz.replays import batches, candidates, fitting, thresholds
from gdviz.replays.candidates import ADAPTIVE, EASY_MISTAKES, MOMENTUM, PLAIN, USUAL, Candidate
from gdviz.replays.columns import Order, Scaling, orders, scalings
from gdviz.replays.fitting import Fit
from gdviz.replays.mistakes import WrongSign
from gdviz.replays.observed import Observed
from gdviz.replays.simulation import OutOfWork, Simulation, Work

STRIDES = (10, 100, 5, 20, 50, 2, 25)  # of a log that skips steps without numbering its rows


@dataclass(frozen=True, eq=False)
class Match:
    """A rule that explains the log or, without `candidate`, the likeliest reading of a log that none does."""

    scaling: Scaling
    order: Order
    candidate: Candidate | None = None
    rate: float = 0.0
    values: dict[str, float] = field(default_factory=dict)
    fit: Fit | None = None  # None for shuffled batches, which cannot be run again
    estimated: bool = False  # it was found by statistics, and not step by step
    also: tuple[str, ...] = ()  # other mistakes that fit too
    complete: bool = True  # every rule was tried

    @classmethod
    def of(cls, scaling: Scaling, fit: Fit) -> "Match":
        return cls(scaling, fit.order, fit.simulation.candidate, fit.rate, fit.values, fit)

    @property
    def mistake(self) -> str | None:
        return self.candidate.mistake if self.candidate else "unexplained"

    @property
    def factors(self) -> Array | None:
        """On the rate after each row, if it changes in no known way."""
        return self.fit.simulation.factors if self.fit else None


@np.errstate(all="ignore")
def find(problem: Problem, seen: Observed) -> Match:
    return Search(problem, seen).run()


class Search:
    def __init__(self, problem: Problem, seen: Observed) -> None:
        self.problem, self.seen, self.work = problem, seen, Work(thresholds.SEARCH)
        self.scalings = list(scalings(problem))
        self.given = self.scalings[0]
        self.plain: dict[Scaling, Fit] = {}  # how near plain descent comes, under each scaling
        self.misfits: dict[Scaling, float] = {}  # and how near any rule
        # Results of batches.noisy_steps, which two stages of the search both need.
        self.noisy: dict[tuple[Scaling, Order, bool], batches.Shuffled | None] = {}
        self.faults: list[Match] = []
        self.complete = True

    def run(self) -> Match:
        with self._at_most(stages=np.inf):
            for match in filter(None, self._attempts()):
                if match.mistake:
                    if self._is_credible(match):
                        self.faults.append(match)
                    continue
                match = self._closest_adaptive(match)
                self.faults += self._mistakes_like(match)
                if not any(self._is_far_closer(fault, match) for fault in self.faults):
                    return self._with_doubts(match)
                if match.candidate is PLAIN:
                    return self._with_doubts(min(self.faults, key=self._miss))
        if self.faults:
            return self._with_doubts(self.faults[0])
        return replace(self._likeliest_reading(), complete=self.complete)

    @contextmanager
    def _at_most(self, stages: float) -> Iterator[None]:
        """What is inside may use the work of so many stages. The search goes on without the rest of it."""
        for_size = 1 + self.problem.cost / thresholds.SMALL_PROBLEM
        for_gaps = min(self.seen.gaps[0], thresholds.THINNED)
        kept = max(0, self.work.left - stages * thresholds.STAGE * for_size * for_gaps)
        self.work.left -= kept
        try:
            yield
        except OutOfWork:
            self.complete = False
        finally:
            self.work.left += kept

    def _bounded(self, attempts: Iterator[Match | None], stages: float = 1) -> Iterator[Match | None]:
        with self._at_most(stages):
            yield from attempts

    def _closest_adaptive(self, match: Match) -> Match:
        """Adaptive solvers begin alike, so on a short log the first that fits need not be the best."""
        if not (match.fit and match.candidate) or replace(match.candidate, lead=0) not in ADAPTIVE:
            return match
        if len(self.seen.steps) > thresholds.CHECKS[0]:
            return match
        rivals = [replace(rule, lead=match.candidate.lead) for rule in ADAPTIVE]
        fits = [match]
        with self._at_most(stages=1):
            fits += filter(None, (self._attempt(match.scaling, rule) for rule in rivals))
        return min(fits, key=self._miss)

    def _is_credible(self, fault: Match) -> bool:
        """Some batch fits any step near the rounding, and a descent may climb under the wrong columns."""
        if not (fault.candidate and fault.candidate.batch_size):
            return True
        climbs = isinstance(fault.candidate.variant, WrongSign)
        descends = any(self._share_left(scaling) < 1 for scaling in self.scalings)
        return bool(self.seen.clear.mean() > 1 / 2 and not (climbs and descends))

    def _miss(self, match: Match) -> float:
        """The typical miss, in units of the log's precision."""
        if not match.fit or match.factors is not None:
            return np.inf
        seen = self.seen.ordered(match.order).head(thresholds.CHECKS[0])
        misses = match.fit.simulation.unlimited().misses(match.fit.parameters[None], seen.weights, seen.gaps)
        return float(np.sqrt(np.mean((misses[-len(seen.gaps) :, 0] / seen.error[1:]) ** 2)))

    def _is_far_closer(self, fault: Match, correct: Match) -> bool:
        """A correct rule may fit only by the allowance for float32, which a log in float64 does not need."""
        return thresholds.FAR_CLOSER * max(self._miss(fault), thresholds.FLOAT32) < self._miss(correct)

    def _with_doubts(self, match: Match) -> Match:
        rivals = [fault for fault in self.faults if not self._is_far_closer(match, fault)]
        words = dict.fromkeys(str(fault.mistake) for fault in rivals if fault.mistake != match.mistake)
        return replace(match, also=tuple(words))

    def _attempts(self) -> Iterator[Match | None]:
        """From the likeliest explanation to the loosest. A correct rule overrules a mistake."""
        for scaling in self.scalings:
            yield self._attempt(scaling, PLAIN)
        likely = list(dict.fromkeys([self.given, self._nearest_scalings()[0], *self.scalings[1:2]]))
        plausible = self._plausible_scalings()
        few = [scaling for scaling in likely if scaling in plausible or scaling is self.given]
        others = [scaling for scaling in plausible if scaling not in likely]
        exact = [
            self._bounded(self._changing_rates(few, [] if self.seen.is_straight else [PLAIN]), stages=2),
            self._bounded(self._usual(others), stages=1.5),
            self._bounded(self._rarer_rules(plausible), stages=3.5),
            self._bounded(self._rarer_mistakes(plausible), stages=3.5),
            self._bounded(self._skipped_steps(few)),
            self._bounded(self._changing_rates(few, [*USUAL, *EASY_MISTAKES])),
        ]
        batched = [
            self._noisy_steps(likely, [False, True] if self._starts_evenly() else [False], small_only=True),
            self._epochs(few),
            self._noisy_steps(likely, [False, True]),
        ]
        # Statistics would accept many a smooth log too, and no exact rule is likely to fit a rough one.
        stages = [self._usual(likely), self._single_batches(likely)]
        if self.seen.is_rough or self._starts_evenly():  # an adaptive solver jitters without any batches
            stages.append(self._bounded(self._tuned_adaptive(few), stages=2))
        if self.seen.is_rough and not self._starts_evenly():
            stages += batched + exact
        else:
            stages += exact + batched
        for stage in stages:
            with suppress(np.linalg.LinAlgError):  # numbers that extreme are none of this stage's runs
                yield from stage
            if self.faults:
                scaling = self.faults[0].scaling
                self.work.left = min(self.work.left, thresholds.SECOND_OPINION)
                yield from self._each(scaling, candidates.rarer_rules(scaling.problem))
                return

    def _nearest_scalings(self) -> list[Scaling]:
        return sorted(self.misfits, key=self.misfits.__getitem__)

    def _plausible_scalings(self) -> list[Scaling]:
        """Those under which the log ends about as low as under any, if it arrives at all; else all."""
        shares = {scaling: self._share_left(scaling) for scaling in self._nearest_scalings()}
        lowest = min(shares.values())
        if not lowest < thresholds.ARRIVED:
            return list(shares)
        highest = max(lowest / thresholds.ARRIVED, thresholds.AT_REST)
        return [scaling for scaling, share in shares.items() if share <= highest]

    def _share_left(self, scaling: Scaling) -> float:
        """The gap at the last row against that at the first, in the better order of the columns."""
        problem, ends = scaling.problem, self.seen.weights[[0, -1]]
        first, last = problem.gap(ends[:, orders(problem.size)[:2]])
        return float(np.nan_to_num(last / first, nan=np.inf).min())

    def _usual(self, scalings: list[Scaling]) -> Iterator[Match | None]:
        for scaling in scalings:
            # A weight may stand still for other reasons under other columns, so those are named too.
            if not self.faults or self.seen.constant.any():
                yield from self._each(scaling, candidates.usual_mistakes(scaling.problem, self.seen))
            if not self.faults or scaling is self.faults[0].scaling or self.seen.is_coarse:
                yield from self._each(scaling, USUAL[1:])

    def _tuned_adaptive(self, scalings: list[Scaling]) -> Iterator[Match | None]:
        for scaling in scalings:
            yield from self._each(scaling, candidates.TUNED_ADAPTIVE)

    def _rarer_scalings(self, plausible: list[Scaling]) -> list[Scaling]:
        nearest = [scaling for scaling in self._nearest_scalings() if scaling in plausible]
        first = [self.given] if self.given in plausible else []
        return list(dict.fromkeys([*first, *nearest[:2], self.given]))

    def _rarer_rules(self, plausible: list[Scaling]) -> Iterator[Match | None]:
        for scaling in self._rarer_scalings(plausible):
            yield from self._each(scaling, candidates.rarer_rules(scaling.problem))

    def _rarer_mistakes(self, plausible: list[Scaling]) -> Iterator[Match | None]:
        # A mistake need not end low, so the given columns come first wherever it ends.
        for scaling in dict.fromkeys([self.given, *self._rarer_scalings(plausible)]):
            if not self.faults:
                yield from self._each(scaling, candidates.rarer_mistakes(scaling.problem, self.seen))

    def _each(self, scaling: Scaling, rules: Iterable[Candidate]) -> Iterator[Match | None]:
        """A rule that needs no fitted start goes before any that does."""
        for round_ in zip_longest(*(candidates.starts(rule, self.seen) for rule in rules)):
            yield from (self._attempt(scaling, candidate) for candidate in round_ if candidate)

    def _attempt(self, scaling: Scaling, candidate: Candidate) -> Match | None:
        if (self.seen.steps[-1] - self.seen.steps[0]) * candidate.updates > limits.STEPS:
            return None
        fit = self._nearest(scaling, candidate)
        if candidate is PLAIN:
            self.plain[scaling] = fit
        self.misfits[scaling] = min(fit.misfit, self.misfits.get(scaling, np.inf))
        exact = fitting.confirmed(fit, self.seen)
        either_order = fit.misfit < thresholds.EITHER_ORDER and self._starts_evenly() and not candidate.order
        for order in orders(self.problem.size)[:2] if either_order else ():
            if not exact and order != fit.order:
                exact = fitting.confirmed(self._nearest(scaling, replace(candidate, order=order)), self.seen)
        return Match.of(scaling, exact) if exact else None

    def _nearest(self, scaling: Scaling, candidate: Candidate) -> Fit:
        return fitting.search(Simulation(candidate, scaling.problem, self.work), self.seen)

    def _single_batches(self, likely: list[Scaling]) -> Iterator[Match | None]:
        """A log of every step, made from batches that can be identified."""
        for scaling, order in product(likely, orders(self.problem.size)[:2]):
            model, seen = scaling.problem.linear, self.seen.ordered(order)
            if not model or seen.gaps[0] > 1:
                return
            for size in dict.fromkeys(batches.sizes_in_order(model, seen)):
                rules = (PLAIN, MOMENTUM, *EASY_MISTAKES)
                yield from self._each(
                    scaling, [replace(rule, batch_size=size, order=order) for rule in rules]
                )
            if batches.single_rows(model, seen.head(thresholds.HEAD)) and (
                found := batches.single_rows(model, seen)
            ):
                yield _shuffled(scaling, order, found)

    def _skipped_steps(self, likely: list[Scaling]) -> Iterator[Match | None]:
        if self.seen.gaps.max() == 1:
            for scaling in likely:
                yield from self._each(scaling, [Candidate(updates=stride) for stride in STRIDES])

    def _changing_rates(self, likely: list[Scaling], rules: list[Candidate]) -> Iterator[Match | None]:
        for candidate in rules:
            for scaling in likely:
                near = self._nearest(scaling, candidate)
                for order in dict.fromkeys([near.order, *orders(self.problem.size)[:2]]):
                    if fit := fitting.with_changing_rate(replace(near, order=order), self.seen):
                        if candidate is PLAIN:  # a schedule that has a formula says more
                            yield from self._each(scaling, candidates.DECAYING)
                        yield Match.of(scaling, fit)

    def _starts_evenly(self) -> bool:
        """An adaptive solver's first step is equally long in every weight."""
        first = np.abs(self.seen.weights[1] - self.seen.weights[0])
        return bool(first.min() > 0.9 * first.max())

    def _noisy_steps(
        self, likely: list[Scaling], kinds: list[bool], small_only: bool = False
    ) -> Iterator[Match | None]:
        """`small_only`: not batches of half the rows or more, which a log of epochs can resemble."""
        found = []
        for scaling, adaptive in product(likely, kinds):
            for order in orders(self.problem.size)[:2]:
                model, reading = scaling.problem.linear, (scaling, order, adaptive)
                if model and reading not in self.noisy:
                    self.noisy[reading] = batches.noisy_steps(model, self.seen.ordered(order), adaptive)
                if noisy := self.noisy.get(reading):
                    found.append((noisy.likelihood, _shuffled(scaling, order, noisy)))
        if found:
            best = max(found, key=lambda pair: pair[0])[1]
            is_small = best.candidate and 2 * (best.candidate.batch_size or 1) < self.problem.rows
            yield best if is_small or not small_only else None

    def _epochs(self, likely: list[Scaling]) -> Iterator[Match | None]:
        """Rows that are many batches apart: first with the rows in order, which is exact, then shuffled."""
        if not self.problem.linear:
            return
        likely = sorted(filter(self._descends, likely), key=self._share_left)
        likely = [scaling for scaling in likely if scaling in (likely[0], self.given)]
        rules = list(batches.epochs(self.problem.linear, self.seen))
        in_order = [
            replace(rule, batch_size=size) for rule, sizes in rules for size in sizes if rule.solver == "gd"
        ]
        stages = 6 if self.seen.is_rough else 2  # a rough log is most likely one of these
        with self._at_most(stages):
            for rule, scaling in product(in_order, likely):
                yield from self._each(scaling, [rule])
        if self.seen.is_smooth:
            return
        for solver in dict.fromkeys(candidate.solver for candidate, _ in rules):
            found = []
            with self._at_most(stages if solver == "gd" else stages / 3):
                for (candidate, sizes), scaling in product(rules, likely):
                    if candidate.solver == solver:
                        fit = self._nearest(scaling, candidate)
                        for size in sizes:
                            if spread := batches.within_spread(fit, self.seen, size):
                                found.append((spread.likelihood, _shuffled(scaling, fit.order, spread)))
            if found:
                yield max(found, key=lambda pair: pair[0])[1]

    def _descends(self, scaling: Scaling) -> bool:
        """Whether the log gets well down under these columns, or begins much like plain descent."""
        return self._share_left(scaling) < 1 / 2 or self.plain[scaling].misfit < thresholds.FAR

    def _mistakes_like(self, match: Match) -> Iterator[Match]:
        """The mistakes that fit a log of plain descent too, at the same rate."""
        if match.candidate is not PLAIN or not match.fit or match.factors is not None:
            return
        problem, work = match.scaling.problem, Work(thresholds.SECOND_OPINION / 4)
        seen = self.seen.ordered(match.order).head(thresholds.CHECKS[0])
        with suppress(OutOfWork):
            for candidate in candidates.usual_mistakes(problem, self.seen):
                fit = replace(match.fit, simulation=Simulation(candidate, problem, work))
                if candidate.order in (None, match.order) and fitting.reproduces(fit, seen):
                    yield Match.of(match.scaling, fit)

    def _likeliest_reading(self) -> Match:
        """The given columns, in the order in which the log ends lowest."""
        tried = orders(self.problem.size)[:2]
        losses = self.problem.loss(self.seen.weights[-1, tried])
        nearer = self.plain.get(self.given)
        if nearer and nearer.order in tried and not losses.min() < self.problem.loss(self.seen.weights[0]):
            return Match(self.given, nearer.order)
        return Match(self.given, tried[int(losses[-1] < losses[0] / 2)] if len(tried) > 1 else tried[0])


def _shuffled(scaling: Scaling, order: Order, found: batches.Shuffled) -> Match:
    return Match(scaling, order, found.candidate, found.rate, found.values, estimated=not found.exact)
