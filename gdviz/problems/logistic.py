"""Logistic regression: the mean cross-entropy, its optimum, and the proof that there is none."""

from dataclasses import dataclass

import numpy as np

from gdviz.lazy import lazy
from gdviz.numerics.chunks import summed
from gdviz.numerics.objective import Array, Indices, Objective, Optimum, Window, sigmoid
from gdviz.numerics.quadratic import EPS
from gdviz.problems.fit import LinearModel
from gdviz.problems.linear import qr_r
from gdviz.progress import pulse
from gdviz.text import Notation

LARGEST = np.finfo(float).max
HUGE = 1e150  # weights up to this size cannot overflow a margin
NEWTON_STEPS = 200


class CrossEntropy(Objective):
    """The mean of ln(1 + exp(−margin)). A row's margin is w·x, negated for the class y = 0."""

    def __init__(self, signed: Array) -> None:
        self.signed = np.ascontiguousarray(signed)  # (d, rows)
        self.rows = signed.shape[1]

    @classmethod
    def of(cls, design: Array, y: Array) -> "CrossEntropy":
        return cls(design.T * (2 * y - 1))

    def loss(self, w: Array) -> Array:
        return np.minimum(summed(self._loss, w, self.rows), LARGEST)

    def gradient(self, w: Array) -> Array:
        return summed(self._gradient, w, self.rows)

    def hessian(self, w: Array) -> Array:
        return summed(self._hessian, w, self.rows, len(self.signed))

    def _margins(self, rows: slice, w: Array) -> tuple[Array, Array | None]:
        """The margins, and the factor by which huge weights were shrunk first, if any were."""
        if np.abs(w).max(initial=0) <= HUGE:
            return np.vecmat(w, self.signed[:, rows]), None
        excess = np.maximum(np.abs(w).max(axis=1) / HUGE, 1)
        return np.vecmat(w / excess[:, None], self.signed[:, rows]), excess

    def _loss(self, rows: slice, w: Array) -> Array:
        margins, excess = self._margins(rows, w)
        bend = np.log1p(np.exp(-np.abs(margins))).sum(axis=1) / self.rows
        wrong = -np.minimum(margins, 0, out=margins).sum(axis=1) / self.rows
        return bend + (wrong if excess is None else wrong * excess)

    def _gradient(self, rows: slice, w: Array) -> Array:
        errors = self._margins(rows, w)[0]
        np.exp(errors, out=errors)
        errors += 1
        return np.matvec(self.signed[:, rows], np.reciprocal(errors, out=errors)) / -self.rows

    def _hessian(self, rows: slice, w: Array) -> Array:
        signed = self.signed[:, rows]
        return signed * _variance(self._margins(rows, w)[0])[:, None] @ signed.T / self.rows


def _variance(margins: Array) -> Array:
    """p(1 − p), without the subtraction."""
    odds = np.exp(-np.abs(margins))
    return odds / (1 + odds) ** 2


@dataclass(frozen=True, eq=False, kw_only=True)
class Logistic(LinearModel):
    """The sample's y holds 0 and 1."""

    @lazy
    def _training(self) -> CrossEntropy:
        return CrossEntropy.of(self.matrix, self.sample.y)

    def loss(self, w: Array) -> Array:
        return self._training.loss(w)

    def gradient(self, w: Array) -> Array:
        return self._training.gradient(w)

    def hessian(self, w: Array) -> Array:
        return self._training.hessian(w)

    def batch(self, rows: Indices) -> Objective:
        return CrossEntropy(self._training.signed[:, rows])

    @lazy
    def validation(self) -> Objective | None:
        return CrossEntropy.of(self.design(self.held_out.x), self.held_out.y) if self.held_out else None

    def predict(self, w: Array, x: Array) -> Array:
        """The probability of the class y = 1."""
        with np.errstate(all="ignore"):
            return sigmoid(w @ self.design(x).T)

    @property
    def cost(self) -> int:
        return self.rows * (self.size + 4)

    def loss_formula(self, notation: Notation) -> str:
        return notation.write("{E} = −mean(y·ln p + (1 − y)·ln(1 − p))")

    @lazy
    def loss_scale(self) -> float:
        """The loss of predicting the share of each class."""
        share = float(self.sample.y.mean())
        return float(-share * np.log(share) - (1 - share) * np.log1p(-share) if 0 < share < 1 else np.log(2))

    @lazy
    def _coordinates(self) -> tuple[Array, Array, Array, float]:
        """A standardized design of full rank, its map to the weights, the flat directions, its rounding."""
        # Unlike the mean, the median leaves the other rows their digits when one row is far out.
        shift = np.median(self.matrix, axis=0) * self.intercept
        shift[0] = 0
        centred = self.matrix - shift
        spread = np.sqrt(np.mean(centred**2, axis=0))
        error = EPS * np.sqrt(np.mean(self.raw**2, axis=0)) / self.units[1]
        constant = spread <= 4 * error
        spread[constant], centred[:, constant], error[constant] = 1, 0, 0
        to_weights = np.diag(1 / spread)
        to_weights[0] -= shift / spread
        design, rounding = centred / spread, 8 * float(np.linalg.norm(error / spread) + EPS * self.size)
        _, singular, axes = np.linalg.svd(qr_r(design))
        rank = int(np.sum(singular > rounding * np.sqrt(self.rows)))
        kept = axes[:rank].T if rank < self.size else np.eye(rank)
        redundant = np.where(np.abs(axes[rank:]) > rounding, axes[rank:], 0).T
        return design @ kept, to_weights @ kept, np.linalg.qr(to_weights @ redundant)[0], rounding

    @property
    def null_space(self) -> Array:
        """(d, k): orthonormal directions along which the loss does not change, as columns are redundant."""
        return self._coordinates[2]

    def find_optimum(self) -> Optimum:
        design, to_weights, flat, rounding = self._coordinates
        best = _newton(CrossEntropy.of(design, self.sample.y), rounding)
        if best.weights is None:
            return best
        w = to_weights @ best.weights
        w -= flat @ (flat.T @ w)
        note = " Some columns are redundant, so other weights fit as well; these are the smallest."
        return Optimum("numerical", w, float(self.loss(w)), best.note + note * bool(flat.size))

    @lazy
    def window(self) -> Window:
        """Holds zero and the optimum, with room for a clear change of the probabilities."""
        best, room = self.optimum.weights, np.linalg.norm(self._coordinates[1], axis=1)
        room = np.where(room > 0, room, 1)
        best, margin = (
            (0 * room, 6 * room) if best is None else (best, np.maximum(2 * room, np.abs(best) / 2))
        )
        lows, highs = np.minimum(best, 0) - margin, np.maximum(best, 0) + margin
        return tuple(zip(lows.tolist(), highs.tolist(), strict=True))


def _newton(entropy: CrossEntropy, rounding: float) -> Optimum:
    """Newton's method, until it proves that a minimum exists or that the classes are separable."""
    signed, w = entropy.signed, np.zeros(len(entropy.signed))
    found = "Found by Newton's method. The loss is convex, so no other point is lower."
    if not len(w):
        return Optimum("numerical", w, note=found)
    last_change = np.inf
    for _ in range(NEWTON_STEPS):
        pulse()
        margins = w @ signed
        if (margins > rounding * np.abs(w) @ np.abs(signed)).all():
            return _no_optimum("The classes can be separated perfectly")
        errors = sigmoid(-margins)
        root = qr_r((signed * np.sqrt(_variance(margins))).T)
        if not root.diagonal().all():
            break
        inverse = np.linalg.inv(root)
        step = inverse @ (inverse.T @ (signed @ errors))
        if not np.isfinite(step).all():
            break
        if _separates(signed, step, rounding):
            return _no_optimum("The classes can be separated, but for rows that lie on the boundary itself")
        # A step that moves every margin by less than 1 yields positive row weights under which the signed
        # rows sum to zero, so no boundary has them all on one side. `doubt` is what rounding could add.
        change = np.abs(step @ signed).max()
        doubt = (EPS * (np.abs(signed) @ errors) @ np.abs(inverse @ (inverse.T @ signed))).max()
        if change + doubt < 0.1 and (change < 1e-9 or change >= last_change / 2):
            return Optimum("numerical", w + step, note=found)
        last_change, loss = change, entropy.loss(w)
        while change > 0.5 and not entropy.loss(w + step) <= loss * (1 + 8 * EPS):
            step, change = step / 2, change / 2
        w = w + step
    return Optimum("unknown", note="The classes are so nearly separable that rounding hides the answer.")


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
