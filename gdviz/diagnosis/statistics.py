"""How each run of a batch moves. Each fact is measured only when a rule asks for it."""

import numpy as np

from gdviz.diagnosis.targets import Targets, level_axes
from gdviz.lazy import lazy
from gdviz.numerics.arrays import Array, Indices, Mask
from gdviz.numerics.quadratic import EPS, norm

# Irregular places in a stretch of steps, so that no loop can hide between them.
PLACES = np.sort(np.append(np.arange(1, 64) * 0.6180339887 % 1, 1))
LONG = 30  # steps that it takes to tell a habit from a passing phase
LONGEST_LOOP = 32


class RunStatistics(Targets):
    """Arrays have one entry per run. Each quarter of a run is sampled, so a long run costs no more."""

    @lazy
    def quarters(self) -> Indices:
        """(4, places, runs): the sampled steps."""
        return np.rint((np.arange(4)[:, None, None] + PLACES[:, None]) / 4 * self.trace.ends).astype(int)

    @property
    def late_steps(self) -> Indices:
        return self.quarters[2:]

    # The loss

    @lazy
    def quarter_gaps(self) -> Array:
        return self.gaps(self.quarters)

    @lazy
    def mean_gaps(self) -> Array:
        """(4, runs)."""
        return self.quarter_gaps.mean(axis=1)

    @lazy
    def typical_gap(self) -> Array:
        return np.median(self.quarter_gaps[3], axis=0)

    @lazy
    def height(self) -> Array:
        """The last quarter's typical gap, against the start's; or against the relief, from a low start."""
        return self.typical_gap / np.maximum(self.start_gap, self.loss_scale)

    @lazy
    def trend(self) -> Array:
        """The typical gap of the last quarter, over that of the quarter before."""
        return self.typical_gap / np.median(self.quarter_gaps[2], axis=0)

    @lazy
    def falling(self) -> Mask:
        """The loss never rose in the last quarter."""
        steps = np.vstack([np.maximum(self.quarters[3, :1] - 1, 0), self.quarters[3]])
        losses = self.trace.losses[steps, self.runs]
        never_rose = (np.diff(losses, axis=0) <= 16 * EPS * np.abs(losses[1:])).all(axis=0)
        return never_rose & (self.trace.ends > 0)

    @lazy
    def descending(self) -> Mask:
        return self.falling & (self.trace.losses[-1] <= self.trace.losses[0])

    @lazy
    def gaining(self) -> Mask:
        """Though it may rise and fall, the loss is clearly lower in the last quarter than in any other."""
        gaps = self.mean_gaps
        clearly = gaps[3] < 0.7 * gaps[:3].min(axis=0)
        if self.settings.method.rate != "gradient" or self.stochastic:
            return clearly
        # Close to a minimum that can hold it, any steady gain goes on to the end.
        steadily = (np.diff(gaps, axis=0) < 0).all(axis=0) & (self.height < 0.01) & ~self.repelled
        return clearly | steadily

    # The weights

    @lazy
    def late_weights(self) -> Array:
        """(places, runs, d), over the whole second half."""
        return self.trace.weights[self.late_steps.reshape(-1, len(self.runs)), self.runs]

    @lazy
    def late_errors(self) -> Array:
        """The same, from the target and along its axes, so that a valley's walls do not hide its floor."""
        if quadratic := self.problem.quadratic:
            return quadratic.components(self.late_weights)
        errors = np.vecmat(self.late_weights - self.target, self.curvature[1])
        if self.stochastic and not self.problem.convex:  # noise wanders along a level valley at no cost
            errors *= np.arange(self.problem.size) >= level_axes(self.problem, self.target)[:, None]
        return errors[..., self.problem.null_space.shape[1] :]

    @lazy
    def _centres(self) -> tuple[Array, Array, Array]:
        """The mean error of the third and of the last quarter, and the scatter of the last."""
        third, last = np.split(self.late_errors, 2)
        return third.mean(axis=0), last.mean(axis=0), last.std(axis=0)

    @lazy
    def drifting(self) -> Mask:
        third, last, scatter = self._centres
        return np.any(np.abs(last - third) > 1.5 * scatter, axis=-1)

    @lazy
    def creeping(self) -> Mask:
        """Under its zig-zag, it drifts towards the target."""
        third, last, _ = self._centres
        return self.drifting & (norm(last) < norm(third))

    @lazy
    def to_and_fro(self) -> Mask:
        """In its second half, it crossed its own range several times."""
        travelled = norm(np.diff(self.late_weights, axis=0)).sum(axis=0)
        return (travelled > 3 * norm(np.ptp(self.late_weights, axis=0))) & (self.trace.ends >= LONG)

    @lazy
    def last_move(self) -> Array:
        return self.end - self.trace.weights[np.maximum(self.trace.ends - 1, 0), self.runs]

    @lazy
    def loop(self) -> Indices:
        """The length of the exact loop that each run ends in, or 0. Its last two points must both recur."""
        lengths = np.arange(1, LONGEST_LOOP + 1)
        if self.stochastic:
            epoch = -(-self.problem.rows // self.settings.rows_per_step(self.problem.rows))
            lengths = np.array([epoch if self.settings.order == "fixed" else 1])
        weights, step = self.trace.weights, norm(self.last_move)
        closed = (step > 1e3 * EPS * norm(self.end)) & (self.trace.ends > lengths[:, None])
        for now in (self.trace.ends, np.maximum(self.trace.ends - 1, 0)):
            before = np.maximum(now - lengths[:, None], 0)
            closed &= norm(weights[before, self.runs] - weights[now, self.runs]) <= 1e-5 * step
        return np.where(closed.any(axis=0), lengths[closed.argmax(axis=0)], 0)

    # Sampling noise

    @lazy
    def noisy(self) -> bool:
        """Batches disagree even at the optimum, unless it fits every row exactly."""
        quadratic, best = self.problem.quadratic, self.problem.optimum.loss
        exact = best is not None and best <= (
            quadratic.rounding_error if quadratic else 1e-20 * self.loss_scale
        )
        return self.stochastic and not exact

    @lazy
    def hovering(self) -> Mask:
        """It has lost the memory of its start, and only sampling noise keeps it from its target."""
        if not self.noisy:
            return self.everyone(False)
        errors, long = self.late_errors, self.trace.ends >= LONG
        if self.problem.quadratic and self.method.momentum is not None:
            return long & (self._left_of_start() <= 0.3 * np.median(norm(errors[len(PLACES) :]), axis=0))
        surrounds = (np.abs(errors.mean(axis=0)) <= 2 * errors.std(axis=0)).all(axis=-1)
        settled = (surrounds & (self.trend > 0.3)) | ((self.loop > 0) & ~self.drifting)
        return long & settled & self.target_is_minimum

    def _left_of_start(self) -> Array:
        """What the last quarter has left of the start's error. On average, it shrinks as in batch descent."""
        quadratic, settings = self.problem.quadratic, self.settings
        assert quadratic
        share = self.problem.batch_share(settings.rows_per_step(self.problem.rows))
        beta, steps = self.method.momentum, self.quarters[3, 0]
        total_rate = self.trace.rates * np.append(0, np.cumsum(settings.rate_factors()))[steps]
        decay = total_rate[:, None] * quadratic.eigenvalues * share / (1 - beta)
        fastest = steps[:, None] * (1 - np.sqrt(beta))  # momentum's own swing dies no faster than this
        return norm(quadratic.components(self.start) * np.exp(-np.minimum(decay, fastest)))
