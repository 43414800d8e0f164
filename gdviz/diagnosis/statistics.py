"""How each run of a batch moves. Each fact is measured only when a rule asks for it."""

from collections.abc import Iterator

import numpy as np

from gdviz.diagnosis import thresholds
from gdviz.diagnosis.causes import Cause, data_cause
from gdviz.diagnosis.convergence import rounding_at_optimum, rounding_error
from gdviz.diagnosis.targets import Targets
from gdviz.lazy import lazy
from gdviz.numerics.arrays import Array, Indices, Mask
from gdviz.numerics.quadratic import EPS, norm

# Irregular places in a stretch of steps, so that no loop can hide between them.
PLACES = np.sort(np.append(np.arange(1, 64) * 0.6180339887 % 1, 1))


class RunStatistics(Targets):
    """Arrays have one entry for each run."""

    @lazy
    def quarters(self) -> Indices:
        """(4, places, runs): a sample of the steps in each quarter of the run."""
        return np.rint((np.arange(4)[:, None, None] + PLACES[:, None]) / 4 * self.steps).astype(int)

    @property
    def is_long(self) -> Mask:
        return self.steps >= thresholds.LONG

    # The loss

    @lazy
    def gaps(self) -> Array:
        """(steps + 1, runs): the loss above the target's, or else above the lowest that is known."""
        best = self.problem.optimum.loss
        goal = np.where(self.target_is_minimum, self.target_loss, np.nan if best is None else best)
        return self.trace.losses - np.fmin(goal, self.trace.losses.min(axis=0))

    @lazy
    def quarter_gaps(self) -> Array:
        return self.gaps[self.quarters, self.runs]

    @lazy
    def mean_gaps(self) -> Array:
        """(4, runs)."""
        return self.quarter_gaps.mean(axis=1)

    @lazy
    def worst_gaps(self) -> Array:
        """(4, runs), over every step, since a burst can fall between the sampled ones."""
        worst = np.empty((4, len(self.runs)))
        for runs, quarters in self._runs_by_length():
            worst[:, runs] = [self.gaps[first : last + 1, runs].max(axis=0) for first, last in quarters]
        return worst

    def _runs_by_length(self) -> Iterator[tuple[Indices | slice, Indices]]:
        """Each group of equally long runs, with the first and last step of each of their quarters."""
        lengths, examples = np.unique(self.steps, return_index=True)
        for length, example in zip(lengths, examples, strict=True):
            runs = np.flatnonzero(self.steps == length) if len(lengths) > 1 else slice(None)
            yield runs, self.quarters[:, [0, -1], example]

    @lazy
    def typical_gap(self) -> Array:
        """The median of the last quarter."""
        return np.median(self.quarter_gaps[3], axis=0)

    @lazy
    def height(self) -> Array:
        return self.typical_gap / np.maximum(self.gaps[0], self.scale)

    @lazy
    def end_height(self) -> Array:
        return self.gaps[-1] / np.maximum(self.gaps[0], self.scale)

    @lazy
    def falling(self) -> Mask:
        """The loss never rose in the last quarter."""
        rises, last = np.zeros(len(self.runs)), self.trace.losses[-1]
        for runs, quarters in self._runs_by_length():
            late = self.trace.losses[max(quarters[3, 0] - 1, 0) : quarters[3, 1] + 1, runs]
            rises[runs] = np.diff(late, axis=0).max(axis=0, initial=0)
        allowed = thresholds.RISE * np.abs(last) + rounding_error(self.problem, last)
        return (rises <= allowed) & (self.steps > 0)

    @lazy
    def descending(self) -> Mask:
        return self.falling & (self.trace.losses[-1] <= self.trace.losses[0])

    @lazy
    def gaining(self) -> Mask:
        """Though the loss may rise and fall, both its mean and its peaks are coming down."""
        means = self.mean_gaps
        peaks = means if self.stochastic else self.worst_gaps
        clearly = means[3] < thresholds.CLEAR_GAIN * means[:3].min(axis=0)
        clearly &= peaks[3] < peaks[:3].min(axis=0)
        steadily = [(gaps[1:] < thresholds.STEADY_GAIN * gaps[:-1]).all(axis=0) for gaps in (means, peaks)]
        return clearly | np.all(steadily, axis=0)

    @lazy
    def estimated_steps(self) -> Array:
        """The steps still to go: by theory, or else at the pace at which the last quarter closed in."""
        if self.modes and self.constant_rate:
            return self.predicted - self.steps
        first = np.minimum(self.quarters[3, 0], np.maximum(self.steps - 1, 0))
        gained = norm(self.trace.weights[first, self.runs] - self.target) - self.distance
        by_distance = np.where(gained > 0, self.distance / gained, np.inf)
        fall = self.mean_gaps[2] - self.mean_gaps[3]
        by_loss = np.where(fall > 0, self.mean_gaps[3] / fall, np.inf)
        quarters_left = np.where(gained > 0, by_distance, by_loss)
        return np.where(self.target_is_minimum, quarters_left, by_loss) * (self.steps - first)

    @lazy
    def crawling(self) -> Mask:
        return self.estimated_steps > thresholds.CRAWL * np.maximum(self.steps, thresholds.LONG)

    # The weights

    @lazy
    def distance(self) -> Array:
        return norm(self.end - self.target)

    @lazy
    def last_move(self) -> Array:
        return self.end - self.trace.weights[np.maximum(self.steps - 1, 0), self.runs]

    @lazy
    def late_weights(self) -> Array:
        """(places, runs, d), over the whole second half."""
        return self.trace.weights[self.quarters[2:].reshape(-1, len(self.runs)), self.runs]

    @lazy
    def late_errors(self) -> Array:
        """The same, from the target and along its eigenvectors, so that a valley's width hides nothing."""
        if self.problem.quadratic:
            return self.problem.quadratic.components(self.late_weights)
        errors = np.vecmat(self.late_weights - self.target, np.linalg.eigh(self.target_hessians)[1])
        if not self.has_one_target:  # noise wanders along a level valley at no cost
            errors *= np.arange(self.problem.size) >= self.level_axes(self.target)[:, None]
        return errors[..., self.problem.null_space.shape[1] :]

    @lazy
    def to_and_fro(self) -> Mask:
        """In its second half, it crossed its own range several times along some weight."""
        travelled = np.abs(np.diff(self.late_weights, axis=0)).sum(axis=0)
        extent = np.ptp(self.late_weights, axis=0)
        moves = extent > 1e3 * EPS * np.abs(self.end)
        return np.any(moves & (travelled > thresholds.CROSSINGS * extent), axis=1) & self.is_long

    @lazy
    def loop(self) -> Indices:
        """The length of the exact loop that each run ends in, or 0. Its last two points must both recur."""
        lengths = np.arange(1, thresholds.LONGEST_LOOP + 1)
        if batches := self.settings.batches(self.problem.rows):
            lengths = np.array([-(-self.problem.rows // batches.size) if batches.order == "fixed" else 1])
        weights, step = self.trace.weights, norm(self.last_move)
        closed = (step > 1e3 * EPS * norm(self.end)) & (self.steps > lengths[:, None])
        for now in (self.steps, np.maximum(self.steps - 1, 0)):
            before = np.maximum(now - lengths[:, None], 0)
            closed &= (
                norm(weights[before, self.runs] - weights[now, self.runs]) <= thresholds.LOOP_CLOSES * step
            )
        return np.where(closed.any(axis=0), lengths[closed.argmax(axis=0)], 0)

    # Sampling noise

    @lazy
    def noisy(self) -> bool:
        """Batches disagree even at the optimum, unless it fits every row exactly."""
        quadratic, best = self.problem.quadratic, self.problem.optimum.loss
        exact = best is not None and best <= (quadratic.rounding_error if quadratic else 1e-20 * self.scale)
        return self.stochastic and not exact

    @lazy
    def cloud(self) -> Array:
        """The root-mean-square distance from the target, over the second half."""
        return np.sqrt(np.mean(norm(self.late_weights - self.target) ** 2, axis=0))

    @lazy
    def hovering(self) -> Mask:
        """It has forgotten its start, and only sampling noise keeps it from its target."""
        if not self.noisy:
            return self.every(False)
        errors = self.late_errors
        third, last = np.split(errors, 2)
        if self.problem.quadratic and self.method.momentum is not None and not self.settings.clip:
            return self.is_long & (
                self._left_of_start() <= thresholds.FORGOTTEN * np.median(norm(last), axis=0)
            )
        surrounds = (np.abs(errors.mean(axis=0)) <= thresholds.CENTRED * errors.std(axis=0)).all(axis=-1)
        steady = self.typical_gap > thresholds.FORGOTTEN * np.median(self.quarter_gaps[2], axis=0)
        drifts = np.abs(last.mean(axis=0) - third.mean(axis=0)) > thresholds.DRIFT * last.std(axis=0)
        settled = (surrounds & steady) | ((self.loop > 0) & ~drifts.any(axis=-1))
        return self.is_long & settled & self.target_is_minimum

    def _left_of_start(self) -> Array:
        """What the last quarter has left of the start's error. On average, it shrinks as in batch descent."""
        quadratic, beta, steps = self.problem.quadratic, self.method.momentum, self.quarters[3, 0]
        assert quadratic
        share = self.problem.batch_share(self.settings.rows_per_step(self.problem.rows))
        every_step = np.arange(steps.max(initial=0))[:, None]
        total_rate = np.sum(self.trace.rates_at(every_step), axis=0, where=every_step < steps)
        decay = total_rate[:, None] * quadratic.eigenvalues * share / (1 - beta)
        fastest = steps[:, None] * (1 - np.sqrt(beta))  # momentum's own swing dies no faster than this
        return norm(quadratic.components(self.start) * np.exp(-np.minimum(decay, fastest)))

    # For the messages

    @lazy
    def rounding_at_optimum(self) -> float:
        return rounding_at_optimum(self.problem)

    @lazy
    def cause(self) -> Cause | None:
        return data_cause(self.problem)

    @lazy
    def condition(self) -> float | None:
        """The Hessian's condition number at the one optimum, if it has a finite one there."""
        if self.problem.quadratic:
            return self.problem.quadratic.condition
        if not self.has_one_target:
            return None
        # A lasso penalty has its kinks where a weight is zero.
        if not (self.problem.smooth or (self.problem.has_prox and self.target[0].all())):
            return None
        least, most = np.linalg.eigvalsh(self.target_hessians[0])[[0, -1]].tolist()
        return most / least if least > thresholds.LEAST_EIGENVALUE * most else None

    @lazy
    def cause_of_narrowness(self) -> Cause | None:
        """`cause`, unless it is a far row that adds little curvature at the optimum."""
        cause, model = self.cause, self.problem.linear
        if not (cause and model and cause.kind == "row") or self.problem.quadratic:
            return cause
        if not self.has_one_target:
            return None
        row = model.batch(np.flatnonzero(model.sample.positions == cause.row))
        row_curvature = np.trace(row.hessian(self.target[0])) / (model.rows * model.batch_share(1))
        return cause if row_curvature > np.trace(self.target_hessians[0]) / 2 else None

    @lazy
    def limit_at_start(self) -> Array:
        """The rate that the curvature allows there; NaN where the solver declares no such limit."""
        starts = self.start[:1] if (self.start == self.start[0]).all() else self.start
        return self.method.local_limit(self.problem.finite_hessian(starts)) * np.ones(len(self.runs))

    @lazy
    def limit_at_target(self) -> Array:
        return self.method.local_limit(self.target_hessians) * np.ones(len(self.runs))

    @lazy
    def zigzags(self) -> Mask:
        modes = self.modes
        return np.any((modes.factor.real < -0.01) & modes.excited, axis=1) if modes else self.every(False)

    @lazy
    def swings(self) -> Mask:
        """Momentum's own oscillation, rather than the rate, sets the pace along every eigenvector."""
        return self.modes.factor[:, -1].imag != 0 if self.modes else self.every(False)
