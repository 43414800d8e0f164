"""Least squares.

One QR factorisation of the standardized columns squeezes all the rows into a small square factor. The loss,
the gradient and the closed form come from that factor, so a step costs the same for any number of rows.
"""

from dataclasses import dataclass

import numpy as np

from gdviz.errors import InputError
from gdviz.lazy import lazy
from gdviz.numerics.chunks import BLOCK_ROWS
from gdviz.numerics.objective import Array, Indices, Objective, Optimum
from gdviz.numerics.quadratic import EPS, Quadratic, squared_norm
from gdviz.problems.fit import CONVENTIONS, LinearModel
from gdviz.text import Notation, listing, number

REFINED_CELLS = 100_000  # extended precision is slow, and its last digits matter on small tables


@dataclass(frozen=True, eq=False)
class SquaredError(Objective):
    """E(w) = ½‖design · w − target‖² + rest."""

    design: Array
    target: Array
    rest: float = 0.0
    is_quadratic = True

    def loss(self, w: Array) -> Array:
        residuals = self.design @ w.reshape(-1, w.shape[-1]).T - self.target[:, None]
        return squared_norm(residuals.T).reshape(w.shape[:-1]) / 2 + self.rest

    def gradient(self, w: Array) -> Array:
        return (w.dot(self.design.T) - self.target).dot(self.design)

    def hessian(self, w: Array) -> Array:
        return np.broadcast_to(self.design.T @ self.design, (*w.shape, w.shape[-1]))

    def newton_step(self, w: Array) -> Array:
        return (w @ self.design.T - self.target) @ np.linalg.pinv(self.design, rtol=1e-13).T


def qr_r(columns: Array) -> Array:
    """The square R of a QR factorisation, found block by block."""
    width = columns.shape[1]
    blocks = [np.linalg.qr(columns[i : i + BLOCK_ROWS], mode="r") for i in range(0, len(columns), BLOCK_ROWS)]
    return np.asarray(np.linalg.qr(np.vstack([*blocks, np.zeros((width, width))]), mode="r"))


@dataclass(frozen=True, eq=False, kw_only=True)
class Linear(LinearModel):
    convention: str = "half_mse"
    ridge: float = 0.0  # adds n · ridge · ‖w‖² to the RSS, so that the convention does not move the optimum
    is_quadratic = True

    def __post_init__(self) -> None:
        super().__post_init__()
        largest = np.abs(self.sample.y).max()
        if not (largest == 0 or 1e-60 < largest < 1e60):
            raise InputError(
                f"The values of {self.sample.y_name} are too extreme to square. Change its units."
            )
        if not self.intercept and not self.ridge and not self.raw.any():
            raise InputError("Every x is 0 and there is no intercept, so no weight changes the fit.")

    @property
    def cost(self) -> int:
        return self.size * (2 + self.size // 8)

    def loss(self, w: Array) -> Array:
        return self.squeezed.loss(w)

    def gradient(self, w: Array) -> Array:
        return self.squeezed.gradient(w)

    def hessian(self, w: Array) -> Array:
        return self.squeezed.hessian(w)

    def predict(self, w: Array, x: Array) -> Array:
        return w @ self.design(x).T

    def batch(self, rows: Indices) -> SquaredError:
        return self._weigh(self.matrix[rows], self.sample.y[rows], len(rows))

    def batch_share(self, rows: int) -> float:
        return 1.0 if CONVENTIONS[self.convention].mean else rows / self.rows

    def loss_formula(self, notation: Notation) -> str:
        formula = CONVENTIONS[self.convention].formula
        if self.ridge:
            formula = formula.replace("RSS", f"(RSS + {number(self.ridge)}·n‖{notation.w}‖²)")
        return f"{notation.E} = {formula}"

    def rss(self, w: Array) -> Array:
        penalty = self.rows * squared_norm(w @ self._penalty.T) if self.ridge else 0
        return np.maximum(0.0, self.loss(w) / CONVENTIONS[self.convention].factor(self.rows) - penalty)

    @lazy
    def total_squares(self) -> float:
        """The RSS of predicting the mean."""
        return float(self.sample.y.var() * self.rows) if np.ptp(self.sample.y) else 0.0

    @property
    def loss_scale(self) -> float:
        return self.total_squares * CONVENTIONS[self.convention].factor(self.rows) or np.inf

    @lazy
    def validation(self) -> SquaredError | None:
        if self.held_out is None:
            return None
        weight = np.sqrt(2 * CONVENTIONS[self.convention].factor(len(self.held_out.y)))
        factor = weight * qr_r(np.column_stack([self.design(self.held_out.x), self.held_out.y]))
        return SquaredError(factor[:, :-1], factor[:, -1])

    @lazy
    def _penalty(self) -> Array:
        return np.sqrt(self.ridge) * np.eye(self.size)[int(self.intercept) :]

    def _weigh(self, design: Array, target: Array, rows: int, rest: float = 0.0) -> SquaredError:
        """Apply the convention and the ridge penalty to the residuals of so many rows."""
        if self.ridge:
            design = np.vstack([design, np.sqrt(rows) * self._penalty])
            target = np.append(target, np.zeros(len(self._penalty)))
        factor = CONVENTIONS[self.convention].factor(rows)
        weight = (2 * factor) ** 0.5
        return SquaredError(weight * design, weight * target, factor * rest)

    @lazy
    def _y_shift(self) -> float:
        return float(self.sample.y.mean()) * self.intercept

    @lazy
    def _factor(self) -> Array:
        """R of [standardized terms, centred y]."""
        shift, scale = self.standard
        columns = np.empty((self.rows, self.size + 1), order="F")
        np.subtract(self.raw, shift, out=columns[:, :-1])
        columns[:, :-1] /= scale
        columns[:, -1] = self.sample.y - self._y_shift
        return qr_r(columns)

    @lazy
    def _solution(self) -> tuple[Array, Array, float]:
        """Least-squares coefficients, the directions that do not change the fit, and the RSS."""
        (shift, scale), factor, target = self.standard, self._factor[:-1, :-1], self._factor[:-1, -1]
        lengths = np.linalg.norm(factor, axis=0)
        lengths[lengths == 0] = 1
        left, singular, right = np.linalg.svd(factor / lengths)
        # A column far from zero has fewer digits left after centring, so its twin looks less exactly alike.
        noise = 1e-14 * np.linalg.norm(right * np.hypot(1, shift / scale), axis=1)
        kept = singular > np.minimum(noise, 1e-3)
        directions = right.T / (lengths * scale)[:, None]
        directions[:, ~kept] *= np.abs(right[~kept].T) > 1e-8  # columns that take no part in the redundancy
        if self.intercept:
            directions[0] -= shift @ directions
        whitening = directions[:, kept] / singular[kept]
        coefficients = whitening @ (target @ left[:, kept])
        coefficients[0] += self._y_shift
        rss = self._factor[-1, -1] ** 2 + np.sum((target @ left[:, ~kept]) ** 2)

        if self.raw.size <= REFINED_CELLS:
            terms = self.expand(self.sample.x.astype(np.longdouble))
            precise = coefficients.astype(np.longdouble)
            whitened = terms @ whitening
            for _ in range(2):
                precise += whitening @ ((self.sample.y - terms @ precise) @ whitened)
            coefficients = precise.astype(float)
        flat = np.linalg.qr(directions[:, ~kept]).Q
        return coefficients - flat @ (coefficients @ flat), flat, float(rss)

    @lazy
    def squeezed(self) -> SquaredError:
        """The whole loss, written with d rows."""
        (mean, spread), (shift, scale) = self.standard, self.units
        to_standard = np.diag(spread / scale)
        to_standard[0] += (mean - shift) / scale
        design = self._factor[:-1, :-1] @ to_standard
        target = self._factor[:-1, -1] + self._factor[:-1, 0] * self._y_shift
        error = self._weigh(design, target, self.rows, self._factor[-1, -1] ** 2)
        if self.ridge:
            return error
        # A run that starts at the optimum should find no gradient there, not a rounding error to amplify.
        fitted = self.weights_for(self._solution[0]).dot(error.design.T)
        same = np.abs(fitted - error.target) <= 16 * EPS * np.linalg.norm(error.target)
        return SquaredError(error.design, np.where(same, fitted, error.target), error.rest)

    @lazy
    def quadratic(self) -> Quadratic:
        design, target = self.squeezed.design, self.squeezed.target
        if self.ridge:
            factor = qr_r(np.column_stack([design, target]))
            centre = np.linalg.solve(factor[:-1, :-1], factor[:-1, -1]).astype(float)
            return Quadratic(design, centre, float(self.loss(centre)), np.zeros((self.size, 0)))
        coefficients, flat, rss = self._solution
        floor = rss * CONVENTIONS[self.convention].factor(self.rows)
        return Quadratic(
            design, self.weights_for(coefficients), floor, np.linalg.qr(self.weights_for(flat.T).T).Q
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
        shares = np.abs(self._solution[1]) * np.maximum(np.abs(self.raw).max(axis=0), 1e-60)[:, None]
        involved = (shares > 1e-7 * shares.max(axis=0)).any(axis=1)
        first = int(self.intercept)
        names = [name for name, yes in zip(self.terms[first:], involved[first:], strict=True) if yes]
        return f"{names[0]} is constant" if len(names) == 1 else f"{listing(names)} repeat each other"
