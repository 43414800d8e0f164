"""A linear model: a design, a loss on each row and a penalty."""

from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np

from gdviz.errors import InputError
from gdviz.lazy import lazy
from gdviz.losses.lasso import WithLasso
from gdviz.losses.quadrature import OneFeatureLoss
from gdviz.losses.rows import RowLoss, SquaredError
from gdviz.numerics import convex
from gdviz.numerics.arrays import Array, Indices, Window
from gdviz.numerics.chunks import BLOCK_ROWS, blocks
from gdviz.numerics.objective import Objective, Optimum
from gdviz.numerics.quadratic import EPS, qr_r, squared_norm
from gdviz.problems.design import Design, require_squarable
from gdviz.problems.fit import Fit
from gdviz.text import Notation


@dataclass(frozen=True, eq=False, kw_only=True)
class LinearModel(Fit):
    """Works for any loss. For a loss that classifies, the sample's y holds 0 and 1."""

    def __post_init__(self) -> None:
        require_squarable(self.sample.y_name, max(-self.sample.y.min(), self.sample.y.max()))
        if not self.options.allow_lost_digits:
            self.design.require_distinct_powers()
        if not self.design.extremes.any() and not self.options.ridge:
            raise InputError("Every x is 0 and there is no intercept, so no weight changes the fit.")

    @property
    def linear(self) -> "LinearModel":
        return self

    @lazy
    def design(self) -> Design:
        return Design(self.sample, self.options.scaling, self.options.intercept, self.options.degree)

    @lazy
    def ridge(self) -> Array:
        """The penalty on each weight. The intercept is free."""
        return np.where(np.arange(self.size) < self.design.intercept, 0.0, self.options.ridge)

    @lazy
    def lasso(self) -> Array:
        return np.where(np.arange(self.size) < self.design.intercept, 0.0, self.options.lasso)

    @property
    def penalized(self) -> bool:
        return bool(self.options.ridge or self.options.lasso)

    @property
    def predicts_linearly(self) -> bool:
        return not self.criterion.classifies

    def rescaled(self, scaling: str) -> Self:
        return replace(self, options=self.options.replace(scaling=scaling))

    @property
    def size(self) -> int:
        return len(self.design.terms)

    @property
    def cost(self) -> int:
        return self.rows * (self.size + 4)

    def coefficients(self, w: Array) -> Array:
        return self.design.coefficients(w)

    def weights_for(self, coefficients: Array) -> Array:
        return self.design.weights_for(coefficients)

    @np.errstate(all="ignore")
    def predict(self, w: Array, x: Array) -> Array:
        return self.criterion.predict(w @ self.design.at(x).T)

    # The loss

    def _penalized(self, kind: type[RowLoss], design: Array, y: Array) -> Objective:
        loss = kind(self.criterion, design, y, self.ridge if self.options.ridge else None)
        return WithLasso(loss, loss.weight * len(y) * self.lasso) if self.options.lasso else loss

    @lazy
    def training(self) -> Objective:
        has_one_feature = self.size - self.design.intercept == 1
        by_quadrature = has_one_feature and OneFeatureLoss.suits(self.criterion, self.rows)
        kind = OneFeatureLoss if by_quadrature else RowLoss
        return self._penalized(kind, self.design.matrix, self.sample.y)

    def loss(self, w: Array) -> Array:
        return self.training.loss(w)

    def gradient(self, w: Array) -> Array:
        return self.training.gradient(w)

    def hessian(self, w: Array) -> Array:
        return self.training.hessian(w)

    def loss_before_step(self, w: Array) -> Array:
        return self.training.loss_before_step(w)

    def smooth_gradient(self, w: Array) -> Array:
        return self.training.smooth_gradient(w)

    def prox(self, w: Array, lr: Array) -> Array:
        return self.training.prox(w, lr)

    def batch(self, rows: Indices) -> Objective:
        return self._penalized(RowLoss, self.design.matrix[rows], self.sample.y[rows])

    @lazy
    def validation(self) -> Objective | None:
        held = self.held_out
        return RowLoss(self.criterion, self.design.at(held.x), held.y) if held else None

    # Theory, all of it from what the loss declares

    @property
    def convex(self) -> bool:  # type: ignore[override]
        return self.criterion.convex

    @property
    def smooth(self) -> bool:  # type: ignore[override]
        return self.criterion.smooth and not self.options.lasso

    @property
    def has_prox(self) -> bool:  # type: ignore[override]
        return bool(self.options.lasso)

    @property
    def bounded_gradient(self) -> bool:  # type: ignore[override]
        return self.criterion.bounded_slope and not self.options.ridge

    @lazy
    def max_curvature(self) -> float | None:
        if self.quadratic or self.criterion.max_curvature is None:
            return super().max_curvature
        squares = self.criterion.max_curvature * (self.design.matrix.T @ self.design.matrix)
        hessian = self.criterion.weight(self.rows) * (squares + self.rows * np.diag(self.ridge))
        return float(np.linalg.eigvalsh(hessian)[-1])

    def max_batch_curvature(self, size: int) -> float | None:
        """That of a batch whose rows are all like the longest."""
        if self.criterion.max_curvature is None:
            return None
        row = self.criterion.max_curvature * float(squared_norm(self.design.matrix).max())
        return size * self.criterion.weight(size) * (row + self.options.ridge)

    @lazy
    def loss_scale(self) -> float:
        """The loss of predicting the mean of y or, for classes, the share of each."""
        y, mean = self.sample.y, float(self.sample.y.mean())
        if not np.ptp(y):
            return float(np.log(2)) if self.criterion.classifies else np.inf

        def total(y: Array) -> float:
            u = (2 * y - 1) * np.log(mean / (1 - mean)) if self.criterion.classifies else mean - y
            return float(self.criterion.value(u).sum())

        return self.criterion.weight(self.rows) * sum(total(y[part]) for part in blocks(len(y), BLOCK_ROWS))

    # The optimum

    @lazy
    def _coordinates(self) -> tuple[Array, Array, Array, float]:
        """A standardized design of full rank, a map to the weights, the null space, and rounding error."""
        matrix = self.design.matrix
        # Unlike the mean, the median leaves the other rows their digits when one row is far out.
        shift = np.median(matrix, axis=0) * self.design.intercept
        shift[0] = 0
        centred = matrix - shift
        spread = np.sqrt(np.mean(centred**2, axis=0))
        error = EPS * np.sqrt(np.mean(self.design.raw**2, axis=0)) / self.design.units[1]
        constant = spread <= 4 * error
        spread[constant], centred[:, constant], error[constant] = 1, 0, 0
        to_weights = np.diag(1 / spread)
        to_weights[0] -= shift / spread
        design, rounding = centred / spread, 8 * float(np.linalg.norm(error / spread) + EPS * self.size)
        _, singular, axes = np.linalg.svd(qr_r(design))
        rank = self.size if self.penalized else int(np.sum(singular > rounding * np.sqrt(self.rows)))
        kept = axes[:rank].T if rank < self.size else np.eye(rank)
        redundant = np.where(np.abs(axes[rank:]) > rounding, axes[rank:], 0).T
        return design @ kept, to_weights @ kept, np.linalg.qr(to_weights @ redundant)[0], rounding

    @property
    def null_space(self) -> Array:
        return self.quadratic.null_space if self.quadratic else self._coordinates[2]

    def find_optimum(self) -> Optimum:
        if not (self.convex and (self.criterion.smooth or self.criterion.is_absolute)):
            return Optimum("unknown", note="This loss is not declared convex, so no optimum is claimed.")
        design, to_weights, null_space, rounding = self._coordinates
        own = None if self.penalized else self.criterion.minimize(design, self.sample.y, rounding)
        best = own or self._minimize(design, to_weights)
        if best.weights is None:
            return best
        w = to_weights @ best.weights
        if self.options.lasso:
            w[(self.lasso > 0) & (np.abs(best.weights) <= 1e-12 * self._spread)] = 0
        w -= null_space @ (null_space.T @ w)
        note = best.note
        if null_space.size:
            note += " Some columns are redundant, so other weights fit as well; these are the smallest."
        return Optimum("numerical", w, float(self.loss(w)), note)

    @lazy
    def _spread(self) -> float:
        """A usual size of the residuals or margins."""
        y = self.sample.y
        return 1.0 if self.criterion.classifies else float(np.abs(y - np.median(y)).mean() or abs(y[0]) or 1)

    def _minimize(self, design: Array, to_weights: Array) -> Optimum:
        """In standardized coordinates, from the least-squares fit."""
        y, loss, gram = self.sample.y, self.criterion, design.T @ design
        total = loss.weight(self.rows) * self.rows
        kinked = np.flatnonzero(self.lasso)
        units = to_weights[kinked, kinked]
        kinks = convex.Kinks(
            np.eye(len(gram))[kinked], np.zeros(len(kinked)), total * self.lasso[kinked] * units
        )
        ridge = self.ridge @ to_weights**2
        smooth: Objective = RowLoss(loss, design, y, ridge)
        if loss.is_absolute:
            costs = np.append(kinks.costs, np.full(self.rows, loss.weight(self.rows)))
            kinks = convex.Kinks(np.vstack([kinks.rows, design]), np.append(kinks.offsets, y), costs)
            smooth = SquaredError(np.diag(np.sqrt(total * ridge)), np.zeros(len(gram)))
        start: Any = np.zeros(len(gram)) if loss.classifies else np.linalg.lstsq(gram, y @ design)[0]
        return convex.minimize(smooth, kinks, start, gram, self._spread)

    @lazy
    def window(self) -> Window | None:
        """Holds zero and the optimum, with room for a clear change of the predictions."""
        if self.quadratic:
            return None
        room = np.linalg.norm(self._coordinates[1], axis=1)
        room = np.where(room > 0, room, 1) * (1 if self.criterion.classifies else self.sample.y.std() or 1)
        best = self.optimum.weights
        if best is None:
            best, margin = np.zeros_like(room), 6 * room
        else:
            margin = np.maximum(2 * room, np.abs(best) / 2)
        lows, highs = np.minimum(best, 0) - margin, np.maximum(best, 0) + margin
        return tuple(zip(lows.tolist(), highs.tolist(), strict=True))

    # In writing

    def names(self, notation: Notation) -> list[str]:
        return [notation.weight(index + (not self.design.intercept)) for index in range(self.size)]

    @property
    def loss_latex(self) -> str:
        total = self.criterion.weight(self.rows) * self.rows
        constants = {r"\w_j^2": total * self.options.ridge / 2, r"|\w_j|": total * self.options.lasso}
        # The sums leave out the intercept, which is weight 0.
        terms = [
            rf" + \num{{{value:.6g}}} \sum_{{j > 0}} {term}" for term, value in constants.items() if value
        ]
        return super().loss_latex + "".join(terms)

    @property
    def has_source(self) -> bool:  # type: ignore[override]
        return self.criterion.source() is not None

    def source(self) -> tuple[list[str], list[str]]:
        penalties = ((self.ridge, "w"), (self.lasso, "np.sign(w)"))
        terms = [f" + len(y) * np.array({each.tolist()}) * {pull}" for each, pull in penalties if each.any()]
        total = f"(X.T @ slope{''.join(terms)})" if terms else "X.T @ slope"
        if self.criterion.constant != 1:
            total = f"{self.criterion.constant:g} * {total}"
        if self.criterion.mean:
            total += " / len(y)"
        return self.design.source(), [
            "score = X @ w",
            f"slope = {self.criterion.source()}",
            f"return {total}",
        ]
