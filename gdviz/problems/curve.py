"""Least squares for a typed model, such as tanh(w0·x) + tanh(w1·x)."""

from dataclasses import dataclass, replace

import numpy as np
from latex2mathml.converter import convert

from gdviz import limits
from gdviz.errors import InputError
from gdviz.lazy import lazy
from gdviz.losses import Loss
from gdviz.numerics import multistart
from gdviz.numerics.arrays import Array, Indices, Window
from gdviz.numerics.chunks import chunked, summed
from gdviz.numerics.critical_points import distinct
from gdviz.numerics.objective import Objective, Optimum
from gdviz.numerics.quadratic import Quadratic
from gdviz.numerics.trust_region import minimize
from gdviz.problems.fit import Fit
from gdviz.problems.least_squares import LeastSquares
from gdviz.problems.options import Options
from gdviz.symbolic.model import TypedModel
from gdviz.symbolic.printing import Latex, labels
from gdviz.text import Notation

SEARCH_ROWS = 200  # the search runs on this many rows, and its best results are polished on all


class NonlinearLeastSquares(Objective):
    """A convention's multiple of the residual sum of squares, on some rows."""

    def __init__(self, model: TypedModel, x: Array, y: Array, criterion: Loss) -> None:
        self.model, self.x, self.y = model, x, y
        self.factor = criterion.weight(len(y)) / 2

    def loss(self, w: Array) -> Array:
        return summed(self._loss, w, len(self.y))

    def gradient(self, w: Array) -> Array:
        return summed(self._gradient, w, len(self.y))

    def hessian(self, w: Array) -> Array:
        return summed(self._hessian, w, len(self.y), self.model.size)

    def _loss(self, rows: slice, w: Array) -> Array:
        errors = self.model.evaluate(w, self.x[rows])[:, 0] - self.y[rows]
        return self.factor * np.vecdot(errors, errors)

    def _gradient(self, rows: slice, w: Array) -> Array:
        table = self.model.evaluate(w, self.x[rows], order=1)
        return 2 * self.factor * np.vecdot(table[:, 1:], table[:, :1] - self.y[rows])

    def _hessian(self, rows: slice, w: Array) -> Array:
        table, d = self.model.evaluate(w, self.x[rows], order=2), self.model.size
        jacobian, (i, j) = table[:, 1 : d + 1], self.model.hessian_indices
        hessian = jacobian @ jacobian.mT
        hessian[:, i, j] += np.vecdot(table[:, d + 1 :], table[:, :1] - self.y[rows])
        hessian[:, j, i] = hessian[:, i, j]
        return 2 * self.factor * hessian


@dataclass(frozen=True, eq=False, kw_only=True)
class Curve(Fit):
    """In the typed text, x or a column's own name is the data, and every other variable is a weight."""

    def __post_init__(self) -> None:
        remedy = "Use fewer rows, or a shorter model."
        limits.require(self.rows * self._model.cost, limits.DESIGN, "rows × operations in the model", remedy)
        if not 1e-100 < self._spread < 1e100:
            raise InputError(
                f"The values of {self.sample.y_name} are too extreme to square. Change its units."
            )
        with np.errstate(all="ignore"):
            if not np.isfinite(self._training.loss(self._guesses[:8])).any():
                raise InputError(
                    f"The model has no finite value on some rows of {', '.join(self.sample.x_names)}, for "
                    "any weights tried. Check its roots, logarithms and divisions against the data."
                )

    @lazy
    def _model(self) -> TypedModel:
        return TypedModel(self.options.text, self.sample.x_names)

    @lazy
    def _training(self) -> NonlinearLeastSquares:
        return self._on_rows(self.sample.x, self.sample.y)

    def _on_rows(self, x: Array, y: Array) -> NonlinearLeastSquares:
        return NonlinearLeastSquares(self._model, x, y, self.criterion)

    @lazy
    @np.errstate(all="ignore")
    def _linear(self) -> LeastSquares | None:
        """The same problem as plain least squares, if the model is linear in its weights."""
        if len(self._model.linear) < self.size:
            return None
        offset, *terms = self._model.evaluate(np.zeros((1, self.size)), self.sample.x, order=1)[0]
        names = tuple(f"the term of {weight}" for weight in self._model.weights)
        sample = replace(self.sample, x=np.transpose(terms), y=self.sample.y - offset, x_names=names)
        return LeastSquares(sample=sample, options=Options(loss=self.options.loss, intercept=False))

    @property
    def is_quadratic(self) -> bool:  # type: ignore[override]
        return self._linear is not None

    @property
    def convex(self) -> bool:  # type: ignore[override]
        return self.is_quadratic

    @lazy
    def quadratic(self) -> Quadratic | None:
        return self._linear.quadratic if self._linear else None

    @property
    def size(self) -> int:
        return self._model.size

    @property
    def cost(self) -> int:
        return self._linear.cost if self._linear else self.rows * self._model.cost

    @property
    def calls(self) -> int:
        return super().calls + (0 if self._linear else self._model.cost)

    def loss(self, w: Array) -> Array:
        return (self._linear or self._training).loss(w)

    def gradient(self, w: Array) -> Array:
        return (self._linear or self._training).gradient(w)

    def hessian(self, w: Array) -> Array:
        return (self._linear or self._training).hessian(w)

    def batch(self, rows: Indices) -> Objective:
        if self._linear:
            return self._linear.batch(rows)
        return self._on_rows(self.sample.x[rows], self.sample.y[rows])

    @lazy
    def validation(self) -> Objective | None:
        return self._on_rows(self.held_out.x, self.held_out.y) if self.held_out else None

    @np.errstate(all="ignore")
    def predict(self, w: Array, x: Array) -> Array:
        return chunked(lambda points: self._model.evaluate(points, x)[:, 0], w, len(x))

    @np.errstate(all="ignore")
    def parts(self, w: Array, x: Array) -> Array:
        """(..., terms, m): the model's units, if it is a sum of two to four of them."""
        return chunked(lambda points: self._model.parts(points, x), w, len(x))

    def names(self, notation: Notation) -> list[str]:
        return list(labels(self._model.weights, notation).values())

    @property
    def smooth(self) -> bool:  # type: ignore[override]
        return not self._model.kinked

    def latex(self, notation: Notation) -> list[str]:
        """The model ŷ, then its partial derivative by each weight."""
        model = self._model
        printer = Latex(labels(list(model.columns), Notation("w", "", "")) | labels(model.weights, notation))
        return printer.equations(r"\hat{y}", model.value, model.weights)

    def mathml(self, notation: Notation) -> list[str]:
        return [convert(line, display="block") for line in self.latex(notation)]

    @lazy
    @np.errstate(all="ignore")
    def _spread(self) -> float:
        """A large error, in the units of y."""
        y = self.sample.y
        return float(y.std() if np.ptp(y) else abs(y[0]) or 1)

    @property
    def loss_scale(self) -> float:
        """The loss of predicting the mean."""
        return self._training.factor * self.rows * self._spread**2

    def _some_rows(self, count: int) -> NonlinearLeastSquares:
        """A fixed random choice of rows, with the extremes of x, where the domain is likeliest to end."""
        if self.rows <= count:
            return self._training
        chosen = np.random.default_rng(0).choice(self.rows, count, replace=False)
        rows = np.unique([*chosen, *self.sample.x.argmin(axis=0), *self.sample.x.argmax(axis=0)])
        return self._on_rows(self.sample.x[rows], self.sample.y[rows])

    @lazy
    def _guesses(self) -> Array:
        """Starts in the data's units, best first. Weights that enter linearly are solved for, not guessed."""
        model, few, rng = self._model, self._some_rows(SEARCH_ROWS // 2), np.random.default_rng(0)
        shape = (3000 if len(model.linear) < model.size else 1, model.size)
        x = few.x[rng.integers(len(few.y), size=shape), rng.integers(few.x.shape[1], size=shape)]
        span = rng.choice(np.where(np.ptp(few.x, axis=0) > 0, np.ptp(few.x, axis=0), 1), shape)
        size = 10 ** rng.uniform(-1, 1, shape) * rng.choice([1, 1, -1], shape)
        height = rng.choice(few.y, shape)
        rates = [size / span, 10 * size / span, size / span**2, size / x]
        choices = [size, size, *rates[:2], size * span / 5, x, *rates[2:], height]
        w = np.choose(rng.integers(len(choices), size=shape), choices)
        w = chunked(lambda points: model.solve_linear(points, few.x, few.y), w, len(few.y))
        loss = np.where(model.aliased(w, few.x, self.rows), 1e6, 1) * few.loss(w)
        return w[np.argsort(loss)[: np.isfinite(loss).sum()]]

    def _scales(self, w: Array) -> Array:
        """How far each weight must move to change the predictions by about the spread of y."""
        x = self._some_rows(SEARCH_ROWS).x
        table = self._model.evaluate(w, x, order=1)
        scales = self._spread / np.sqrt(np.mean(table[:, 1:] ** 2, axis=-1))
        # A saturated unit has hardly any slope, though its weight matters.
        change = self.predict(w[:, None] * (1 - np.eye(self.size)), x) - table[:, :1]
        matters = np.sqrt(np.mean(change**2, axis=-1)) > 0.1 * self._spread
        matters[:, self._model.linear] = False
        scales = np.where(matters, np.minimum(scales, 1.5 * np.abs(w)), scales)
        return np.where(np.isfinite(scales) & (scales > 0), scales, np.where(w == 0, 1, np.abs(w)))

    @lazy
    def _ends(self) -> tuple[Array, Array]:
        """The lowest points that descents from the best guesses reach, with their scales."""
        few, tie = self._some_rows(SEARCH_ROWS), 1e-12 * self.loss_scale
        w = self._guesses[:200]
        w = w[distinct(w, np.abs(w[0]) + self._scales(w[:1])[0], 0.02, most=40 if self.size <= 6 else 16)]
        rounds = [(few, 40, 40), (few, 12, 150)]
        rounds += [(self._some_rows(5000), 4, 40), (self._training, 1, 20)] if self.rows > SEARCH_ROWS else []
        for rows, kept, steps in rounds:
            w = minimize(rows, w[:kept], 4 * self._scales(w[:kept]), steps)
            w, scales = multistart.ranked(rows, w, self._scales(w), tie)
        return w, scales

    def find_optimum(self) -> Optimum:
        if self._linear:
            return self._linear.optimum
        return multistart.conclude(self._training, *self._ends, 1e-12 * self.loss_scale, self._model.kinked)

    @lazy
    def _focus(self) -> Array:
        return self._guesses[0] if self.optimum.weights is None else self.optimum.weights

    @lazy
    @np.errstate(all="ignore")
    def window(self) -> Window:
        reach = 1.5 * self._scales(self._focus[None])[0]
        return multistart.window_round(self._focus, reach)

    @lazy
    @np.errstate(all="ignore")
    def default_start(self) -> Array:
        return multistart.good_start(self._some_rows(SEARCH_ROWS), self.window, self._focus)
