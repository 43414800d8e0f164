"""The cross-entropy of logistic regression, its optimum, and the proof that there is none."""

import numpy as np

from gdviz.losses.base import Loss
from gdviz.numerics.arrays import Array
from gdviz.numerics.convex import FOUND, NEWTON_STEPS
from gdviz.numerics.objective import Optimum, sigmoid
from gdviz.numerics.quadratic import EPS, qr_r
from gdviz.progress import pulse

LOG2_E = np.log2(np.e)


class CrossEntropy(Loss):
    name, title = "cross_entropy", "Cross-entropy"
    formula = "−mean(y·ln p + (1 − y)·ln(1 − p))"
    latex = r"-\frac{1}{n}\sum \left(y \ln p + (1 - y) \ln(1 - p)\right)"
    classifies = convex = smooth = bounded_slope = True
    max_curvature, analytic_within = 0.25, np.pi  # 1 + exp(−u) is zero at u = ±iπ
    slope_symbol, slope_formula = "r", ""

    def value(self, u: Array) -> Array:
        """ln(1 + exp(−u)), without overflow."""
        return np.log1p(_smaller_odds(u)) - np.minimum(u, 0)

    def total(self, u: Array, counts: Array | None = None) -> Array:
        return self._total(u, 1 + _smaller_odds(u), counts)

    def slope(self, u: Array) -> Array:
        odds = _smaller_odds(u)
        return _slope(u, odds, 1 + odds)

    def total_and_slope(self, u: Array, counts: Array | None = None) -> tuple[Array, Array]:
        odds = _smaller_odds(u)
        factors = 1 + odds
        return self._total(u, factors, counts), _slope(u, odds, factors)

    def _total(self, u: Array, factors: Array, counts: Array | None) -> Array:
        if counts is None:
            # A sum of logarithms is the logarithm of a product, and multiplying is many times quicker.
            # Each factor is at most 2, so a thousand of them cannot overflow.
            products = np.multiply.reduceat(factors, range(0, u.shape[-1], 1000), axis=-1)
            total, rows = np.log(products).sum(axis=-1) - np.minimum(u, 0).sum(axis=-1), u.shape[-1]
        else:
            total, rows = np.vecdot(np.log(factors) - np.minimum(u, 0), counts), counts.sum()
        if (tiny := total < 1e-3 * rows).any():  # adding 1 has cost these too many digits
            total[tiny] = super().total(u[tiny], counts)
        return total

    def curvature(self, u: Array) -> Array:
        """p(1 − p), without the subtraction."""
        odds = _smaller_odds(u)
        return odds / (1 + odds) ** 2

    def predict(self, scores: Array) -> Array:
        """The probability of the class y = 1."""
        return sigmoid(scores)

    def source(self) -> str:
        return "(1 + np.tanh(score / 2)) / 2 - y"

    def minimize(self, design: Array, y: Array, rounding: float) -> Optimum:
        """Newton's method, until it proves that a minimum exists or that the classes are separable."""
        signed, w = np.ascontiguousarray(design.T * (2 * y - 1)), np.zeros(design.shape[1])
        last_change = np.inf
        for _ in range(NEWTON_STEPS):
            pulse()
            margins = w @ signed
            if (margins > rounding * np.abs(w) @ np.abs(signed)).all():
                return _no_optimum("The classes can be separated perfectly")
            errors = -self.slope(margins)
            root = qr_r((signed * np.sqrt(self.curvature(margins))).T)
            if not root.diagonal().all():
                break
            inverse = np.linalg.inv(root)
            step = inverse @ (inverse.T @ (signed @ errors))
            if not np.isfinite(step).all():
                break
            if _separates(signed, step, rounding):
                return _no_optimum("The classes can be separated, but for rows on the boundary itself")
            # A step that moves every margin by less than 1 yields positive row weights under which the signed
            # rows sum to zero, so no boundary has them all on one side. `doubt` is what rounding could add.
            change = np.abs(step @ signed).max()
            doubt = (EPS * (np.abs(signed) @ errors) @ np.abs(inverse @ (inverse.T @ signed))).max()
            if change + doubt < 0.1 and (change < 1e-9 or change >= last_change / 2):
                return Optimum("numerical", w + step, note=FOUND)
            last_change, highest = change, self.value(margins).sum() * (1 + 8 * EPS)
            while change > 0.5 and not self.value((w + step) @ signed).sum() <= highest:
                step, change = step / 2, change / 2
            w = w + step
        return Optimum("unknown", note="The classes are so nearly separable that rounding hides the answer.")


def _smaller_odds(u: Array) -> Array:
    """exp(−|u|), the odds of the less likely class. Most of a run's time goes here."""
    odds = np.abs(u)
    odds *= -LOG2_E
    return np.exp2(odds, out=odds)  # without AVX-512, np.exp takes twice as long


def _slope(u: Array, odds: Array, factors: Array) -> Array:
    """−sigmoid(−u), from `odds` = exp(−|u|) and `factors` = 1 + odds. It overwrites `odds`."""
    slope = np.maximum(odds, u < 0, out=odds)  # 1 where u is negative; quicker than np.where
    slope /= factors
    return np.negative(slope, out=slope)


def _separates(signed: Array, step: Array, rounding: float) -> bool:
    """Whether a direction close to `step` raises some margins and leaves all the others as they are."""
    change = step @ signed
    level = change < 1e-6 * change.max()
    if change.min() < -1e-6 * change.max() or level.all() or not level.any():
        return False
    _, singular, axes = np.linalg.svd(qr_r(signed[:, level].T))
    free = axes[np.sum(singular > rounding * np.sqrt(level.sum())) :]
    direction = free.T @ (free @ step)
    return bool((direction @ signed[:, ~level] > rounding * np.linalg.norm(step)).all())


def _no_optimum(reason: str) -> Optimum:
    return Optimum(
        "none", note=f"{reason}, so the loss keeps falling as the weights grow and has no minimum."
    )
