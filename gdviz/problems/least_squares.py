"""Least squares.

One QR factorisation of the standardized columns compresses all the rows into a small square factor. The loss,
the gradient and the closed form come from that factor, so a step costs the same for any number of rows.
"""

from dataclasses import dataclass

import numpy as np

from gdviz import budgets
from gdviz.lazy import lazy
from gdviz.losses.lasso import WithLasso
from gdviz.losses.rows import SquaredError
from gdviz.numerics.arrays import Array, Indices
from gdviz.numerics.objective import Optimum
from gdviz.numerics.quadratic import EPS, Quadratic, qr_r, qr_r_of_rows
from gdviz.problems.linear import LinearModel
from gdviz.text import listing


@dataclass(frozen=True, eq=False, kw_only=True)
class LeastSquares(LinearModel):
    """The fast path of a linear model whose loss is quadratic."""

    is_quadratic = has_residuals = True

    def residuals(self, w: Array) -> tuple[Array, Array]:
        return self.training.residuals(w)

    @property
    def cost(self) -> int:
        return self.size * (2 + self.size // 8)

    def rss(self, w: Array) -> Array:
        squares = 2 * self.loss(w) / self.criterion.weight(self.rows)
        return np.maximum(0.0, squares - self.rows * (w**2 @ self.ridge) if self.options.ridge else squares)

    @lazy
    def validation(self) -> SquaredError | None:
        if self.held_out is None:
            return None
        columns = np.column_stack([self.design.at(self.held_out.x), self.held_out.y])
        factor = np.sqrt(self.criterion.weight(len(columns))) * qr_r(columns)
        return SquaredError(factor[:, :-1], factor[:, -1])

    def batch(self, rows: Indices) -> SquaredError:
        if self.options.ridge:
            return self.on_rows(self.design.matrix[rows], self.sample.y[rows])
        chosen = self._rows.take(rows, axis=0)
        chosen *= self.criterion.weight(len(rows)) ** 0.5
        return SquaredError(chosen[:, :-1], chosen[:, -1])

    @lazy
    def _rows(self) -> Array:
        """The design beside y, so that SGD picks a batch with one call."""
        return np.column_stack([self.design.matrix, self.sample.y])

    def on_rows(self, design: Array, y: Array) -> SquaredError:
        return self._weigh(design, y, len(y))

    def _weigh(self, design: Array, target: Array, rows: int, rest: float = 0.0) -> SquaredError:
        """Apply the convention and the ridge penalty to the residuals of so many rows."""
        if self.options.ridge:
            penalty = np.diag(np.sqrt(rows * self.ridge))[int(self.design.intercept) :]
            design, target = np.vstack([design, penalty]), np.append(target, np.zeros(len(penalty)))
        weight = self.criterion.weight(rows)
        return SquaredError(weight**0.5 * design, weight**0.5 * target, weight * rest / 2)

    @lazy
    def _y_shift(self) -> float:
        return float(self.sample.y.mean()) * self.design.intercept

    @lazy
    def _factor(self) -> Array:
        """R of [standardized terms, centred y]."""
        shift, scale = self.design.standard

        def standardized(rows: slice) -> Array:
            y = self.sample.y[rows]
            columns = np.empty((len(y), self.size + 1), order="F")
            np.subtract(self.design.raw[rows], shift, out=columns[:, :-1])
            columns[:, :-1] /= scale
            np.subtract(y, self._y_shift, out=columns[:, -1])
            return columns

        return qr_r_of_rows(standardized, self.rows, self.size + 1)

    @lazy
    def _solution(self) -> tuple[Array, Array, float]:
        """Least-squares coefficients, the directions that do not change the fit, and the RSS."""
        (shift, scale), factor, target = self.design.standard, self._factor[:-1, :-1], self._factor[:-1, -1]
        lengths = np.linalg.norm(factor, axis=0)
        lengths[lengths == 0] = 1
        left, singular, right = np.linalg.svd(factor / lengths)
        # A column far from zero has fewer digits left after centring, so its twin looks less exactly alike.
        noise = 1e-14 * np.linalg.norm(right * np.hypot(1, shift / scale), axis=1)
        kept = singular > np.minimum(noise, 1e-3)
        directions = right.T / (lengths * scale)[:, None]
        directions[:, ~kept] *= np.abs(right[~kept].T) > 1e-8  # columns that take no part in the redundancy
        if self.design.intercept:
            directions[0] -= shift @ directions
        whitening = directions[:, kept] / singular[kept]
        coefficients = whitening @ (target @ left[:, kept])
        coefficients[0] += self._y_shift
        rss = self._factor[-1, -1] ** 2 + np.sum((target @ left[:, ~kept]) ** 2)

        if self.design.raw.size <= budgets.REFINED_CELLS:
            terms = self.design.expand(self.sample.x.astype(np.longdouble))
            precise = coefficients.astype(np.longdouble)
            whitened = terms @ whitening
            for _ in range(2):
                precise += whitening @ ((self.sample.y - terms @ precise) @ whitened)
            coefficients = precise.astype(float)
        null_space = np.linalg.qr(directions[:, ~kept]).Q
        return coefficients - null_space @ (coefficients @ null_space), null_space, float(rss)

    @lazy
    def training(self) -> SquaredError:
        """The whole loss, written with d rows."""
        (mean, spread), (shift, scale) = self.design.standard, self.design.units
        to_standard = np.diag(spread / scale)
        to_standard[0] += (mean - shift) / scale
        design = self._factor[:-1, :-1] @ to_standard
        target = self._factor[:-1, -1] + self._factor[:-1, 0] * self._y_shift
        error = self._weigh(design, target, self.rows, self._factor[-1, -1] ** 2)
        if self.options.ridge:
            return error
        # A run that starts at the optimum should find no gradient there, not a rounding error to amplify.
        fitted = self.weights_for(self._solution[0]).dot(error.design.T)
        same = np.abs(fitted - error.target) <= 16 * EPS * np.linalg.norm(error.target)
        return SquaredError(error.design, np.where(same, fitted, error.target), error.rest)

    @lazy
    def quadratic(self) -> Quadratic:
        design, target = self.training.design, self.training.target
        if self.options.ridge:
            factor = qr_r(np.column_stack([design, target]))
            minimum = np.linalg.solve(factor[:-1, :-1], factor[:-1, -1]).astype(float)
            return Quadratic(design, minimum, float(self.loss(minimum)), np.zeros((self.size, 0)))
        coefficients, null_space, rss = self._solution
        min_value = rss * self.criterion.weight(self.rows) / 2
        return Quadratic(
            design,
            self.weights_for(coefficients),
            min_value,
            np.linalg.qr(self.weights_for(null_space.T).T).Q,
        )

    def find_optimum(self) -> Optimum:
        quadratic = self.quadratic
        if not quadratic.null_space.size:
            return Optimum("unique", quadratic.minimum, quadratic.min_value)
        shape = "line" if quadratic.null_space.shape[1] == 1 else "plane"
        return Optimum(
            "many",
            quadratic.minimum,
            quadratic.min_value,
            f"A whole {shape} of optima exists: {self._redundancy()}.",
        )

    def _redundancy(self) -> str:
        if self.rows < self.size:
            return f"there are fewer rows ({self.rows}) than weights ({self.size})"
        shares = np.abs(self._solution[1]) * np.maximum(np.abs(self.design.raw).max(axis=0), 1e-60)[:, None]
        involved = (shares > 1e-7 * shares.max(axis=0)).any(axis=1)
        first = int(self.design.intercept)
        names = [name for name, yes in zip(self.design.terms[first:], involved[first:], strict=True) if yes]
        return f"{names[0]} is constant" if len(names) == 1 else f"{listing(names)} repeat each other"


@dataclass(frozen=True, eq=False, kw_only=True)
class Lasso(LinearModel):
    """Least squares with a lasso penalty. It is not quadratic, but its steps use the same small factor."""

    @lazy
    def _unpenalized(self) -> LeastSquares:
        return LeastSquares(sample=self.sample, options=self.options.replace(lasso=0))

    @lazy
    def training(self) -> WithLasso:
        return WithLasso(
            self._unpenalized.training, self.criterion.weight(self.rows) * self.rows * self.lasso
        )

    @property
    def cost(self) -> int:
        return self._unpenalized.cost + 2 * self.size

    def rss(self, w: Array) -> Array:
        return self._unpenalized.rss(w)
