"""The rules that may have made a log, the likeliest first."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from itertools import combinations
from typing import Any

import numpy as np

from gdviz.lazy import lazy
from gdviz.numerics.arrays import Array
from gdviz.problems.base import Problem
from gdviz.problems.build import with_options
from gdviz.replays import mistakes, thresholds
from gdviz.replays.columns import Order, orders
from gdviz.replays.mistakes import Variant
from gdviz.replays.observed import Observed
from gdviz.solvers import SOLVERS, Solver


@dataclass(frozen=True)
class Free:
    """A number that is fitted besides the rate."""

    name: str
    guesses: tuple[float, ...]
    low: float
    high: float


@dataclass(frozen=True)
class Decay:
    """A schedule of the rate, with one number k."""

    formula: str  # with {k}
    factor: Callable[[Any, Any], Any]
    k: Free


MOST_PAIRS = 10
BETA = Free("beta", (0.9, 0.5, 0.8, 0.7, 0.95, 0.3, 0.99), 0.05, thresholds.LARGEST_BETA)
BETA2 = Free("beta2", (0.999, 0.9, 0.99), 0.3, 0.99999)
WEIGHT_DECAY = Free("weight_decay", (0.01,), 1e-7, 1)
DECAY = Free("decay", (0.01,), 1e-7, 100)
POWER = Decay("(t + 1)^−{k}", lambda t, k: (t + 1.0) ** -k, Free("k", (0.25, 0.5), 0.01, 2))
DECAYS = (
    Decay("{k}^t", lambda t, k: k**t, Free("k", (0.99, 0.999, 0.9), 0.3, 0.999999)),
    Decay("1 / (1 + {k} t)", lambda t, k: 1 / (1 + k * t), Free("k", (0.01, 0.1), 1e-6, 10)),
    POWER,
)


@dataclass(frozen=True)
class Candidate:
    solver: str = "gd"
    variant: Variant | None = None
    free: tuple[Free, ...] = ()
    decay: Decay | None = None
    batch_size: int | None = None  # the batches take the rows in their order
    updates: int = 1  # in each step that the log counts
    lead: int = 0  # steps that were taken before the first row, from a start that is fitted
    order: Order | None = None  # if it makes sense for one order of the columns only

    @property
    def mistake(self) -> str | None:
        return self.variant.word if self.variant else None

    def rule(self, values: dict[str, Any]) -> Solver:
        """The update rule, given a value, or a column of values, for each free number."""
        solver = SOLVERS[self.solver]
        solver = solver.model_copy(update={name: values[name] for name in values if name in vars(solver)})
        if not self.variant:
            return solver
        own = {name: values[name] for name in values if name in vars(self.variant)}
        return self.variant.model_copy(update={"meant": solver, **own})

    @lazy
    def default_rule(self) -> Solver:
        """The update rule with its default hyperparameters."""
        return self.rule({})

    @property
    def has_state(self) -> bool:
        """Whether a step depends on more than the weights that it leaves."""
        in_turn = self.batch_size and self.updates == 1
        return bool(self.default_rule.memory != 0 or self.decay or in_turn)


PLAIN = Candidate()
MOMENTUM = Candidate("momentum", free=(BETA,))
NESTEROV = Candidate("nesterov", free=(BETA,))
ADAM = Candidate("adam")
RMSPROP, ADAGRAD = Candidate("rmsprop"), Candidate("adagrad")
ADAPTIVE = (ADAM, RMSPROP, ADAGRAD)
USUAL = (PLAIN, MOMENTUM, ADAM, NESTEROV, RMSPROP, ADAGRAD)
TUNED_ADAPTIVE = (Candidate("adam", free=(BETA, BETA2)), Candidate("rmsprop", free=(BETA2,)))
DECAYING = tuple(Candidate(free=(decay.k,), decay=decay) for decay in DECAYS)
EASY_MISTAKES = (Candidate(variant=mistakes.WrongSign()), Candidate(variant=mistakes.AccumulatedGradient()))


def usual_mistakes(problem: Problem, seen: Observed) -> Iterator[Candidate]:
    """Each mistake, made in plain descent."""
    size, model = problem.size, problem.linear
    yield from _with_any_solver(PLAIN, problem, seen)
    yield Candidate(variant=mistakes.StaleGradient())
    yield Candidate(variant=mistakes.OverwrittenWeights())
    if model:
        fuller = None if model.design.intercept else with_options(model, intercept=True)
        yield Candidate(variant=mistakes.MissingFeature(with_intercept=fuller))
    for groups in _turns(size):
        yield Candidate(variant=mistakes.SequentialUpdate(groups=groups))
    for pair in _pairs(problem, seen):
        yield Candidate(variant=mistakes.SwappedGradients(pair=pair))


def _with_any_solver(base: Candidate, problem: Problem, seen: Observed) -> Iterator[Candidate]:
    """The mistakes that can be made with a library's optimizer."""
    if seen.constant.any():
        for order in orders(problem.size):
            frozen = tuple(np.flatnonzero(seen.ordered(order).constant).tolist())
            yield replace(base, variant=mistakes.FrozenWeight(frozen=frozen), order=order)
    yield replace(base, variant=mistakes.AccumulatedGradient())
    yield replace(base, variant=mistakes.WrongSign())
    model = problem.linear
    if model and (model.criterion.is_quadratic or model.criterion.classifies):  # the gradient is linear in y
        y = model.sample.y
        offset = model.criterion.weight(model.rows) * (y - y.mean()) @ model.design.matrix
        yield replace(base, variant=mistakes.Broadcast(offset=offset))


def _turns(size: int) -> list[tuple[tuple[int, ...], ...]]:
    """One weight at a time, or the intercept and the others as a vector, from either end."""
    if size == 1:
        return []
    singly, others = tuple((index,) for index in range(size)), tuple(range(1, size))
    return list(dict.fromkeys([singly, (*singly[1:], (0,)), (others, (0,)), ((0,), others), singly[::-1]]))


def _pairs(problem: Problem, seen: Observed) -> list[tuple[int, int]]:
    """Every pair of a few weights; of many, those whose swap turns the gradient along the first move."""
    pairs = list(combinations(range(problem.size), 2))
    if len(pairs) <= MOST_PAIRS:
        return pairs
    i, j = np.transpose(pairs)
    likeliest = []
    for order in orders(problem.size):
        first, second = seen.weights[:2, order]
        gradient, move = problem.gradient(first), first - second
        gains = (gradient[i] - gradient[j]) * (move[j] - move[i])
        likeliest += [pairs[index] for index in np.argsort(-gains)[:3]]
    return list(dict.fromkeys(likeliest))


def _other_solvers(problem: Problem) -> list[Candidate]:
    usual = {candidate.solver for candidate in USUAL}
    return [
        Candidate(name)
        for name, solver in SOLVERS.items()
        if solver.iterative
        and not (name in usual or solver.in_turn or solver.batch_size or solver.skip(problem))
    ]


def rarer_rules(problem: Problem) -> Iterator[Candidate]:
    """Correct code with weight decay, other hyperparameters, another solver or a decaying rate."""
    decayed: list[Array | float] = [1.0]
    if problem.linear and problem.linear.design.intercept:
        decayed.append(np.minimum(np.arange(problem.size), 1))
    for base in (PLAIN, MOMENTUM, ADAM):
        for which in decayed:
            yield replace(base, variant=mistakes.WeightDecay(decayed=which), free=(*base.free, DECAY))
    yield Candidate("adamw", free=(WEIGHT_DECAY,))
    yield from TUNED_ADAPTIVE
    yield replace(NESTEROV, variant=mistakes.LookAhead())
    yield from _other_solvers(problem)
    yield from DECAYING
    for base in USUAL[3:]:
        yield replace(base, variant=mistakes.WeightDecay(), free=(*base.free, DECAY))


def rarer_mistakes(problem: Problem, seen: Observed) -> Iterator[Candidate]:
    """The mistakes that are made with other solvers than plain descent."""
    for base in USUAL[1:]:
        yield from _with_any_solver(base, problem, seen)
    for base in _other_solvers(problem):
        if SOLVERS[base.solver].rate == "unit step":
            yield replace(base, variant=mistakes.AccumulatedGradient())


def starts(candidate: Candidate, seen: Observed) -> list[Candidate]:
    """Many loops log after the update, so the row that they call step 0 is not the start."""
    if not candidate.has_state:
        return [candidate]
    first = int(seen.steps[0])
    if not seen.weights[0].any():
        return [candidate]
    leads = [first, first + 1, 0] if first < seen.gaps[0] + 2 else [0]
    return [replace(candidate, lead=lead) for lead in dict.fromkeys(leads)]
