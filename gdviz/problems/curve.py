"""Least squares for a typed model, such as tanh(w0·x) + tanh(w1·x)."""

from dataclasses import dataclass, replace

import numpy as np

from gdviz import limits
from gdviz.errors import InputError
from gdviz.lazy import lazy
from gdviz.numerics import multistart, windows
from gdviz.numerics.arrays import Array, Indices, Window
from gdviz.numerics.chunks import chunked
from gdviz.numerics.critical_points import distinct
from gdviz.numerics.objective import Objective, Optimum
from gdviz.numerics.quadratic import Quadratic
from gdviz.numerics.trust_region import minimize
from gdviz.problems.fit import Fit
from gdviz.problems.least_squares import LeastSquares
from gdviz.problems.nonlinear import NonlinearLeastSquares
from gdviz.problems.options import Options
from gdviz.symbolic.model import TypedModel
from gdviz.symbolic.printing import Latex, labels
from gdviz.text import Notation

SEARCH_ROWS = 200  # the search runs on this many rows, and its best results are polished on all
GUESSES = 3000
STARTS = 40  # the best guesses, from which descents are made
RESTARTS = 3


@dataclass(frozen=True, eq=False, kw_only=True)
class Curve(Fit):
    """In the typed text, x or a column's own name is the data, and every other variable is a weight."""

    has_residuals = True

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

    def residuals(self, w: Array) -> tuple[Array, Array]:
        return self._training.residuals(w)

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
        return self._model.smooth

    @property
    def variables_found(self) -> str:  # type: ignore[override]
        weights, columns = (
            ", ".join(map(str, names)) for names in (self._model.weights, self._model.columns)
        )
        return f"Weight{'s' if self.size > 1 else ''}: {weights}. Data: {columns}"

    def latex(self, notation: Notation) -> list[str]:
        """The model ŷ, then its partial derivative by each weight."""
        model = self._model
        printer = Latex(labels(list(model.columns), Notation("w", "", "")) | labels(model.weights, notation))
        return printer.equations(r"\hat{y}", model.value, model.weights)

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

    def _random_weights(self, count: int, rng: np.random.Generator) -> Array:
        """Each weight is drawn as a plain number, a rate, a width, a position or a height of the data."""
        few, shape = self._some_rows(SEARCH_ROWS // 2), (count, self.size)
        x = few.x[rng.integers(len(few.y), size=shape), rng.integers(few.x.shape[1], size=shape)]
        span = rng.choice(np.where(np.ptp(few.x, axis=0) > 0, np.ptp(few.x, axis=0), 1), shape)
        size = 10 ** rng.uniform(-1, 1, shape) * rng.choice([1, 1, -1], shape)
        height = rng.choice(few.y, shape)
        rates = [size / span, 10 * size / span, size / span**2, size / x]
        choices = [size, size, *rates[:2], size * span / 5, x, *rates[2:], height]
        return np.choose(rng.integers(len(choices), size=shape), choices)

    def _best_first(self, guesses: Array) -> Array:
        """The guesses that have a loss, in its order, with the weights that enter linearly solved for."""
        few = self._some_rows(SEARCH_ROWS // 2)
        w = few.with_best_linear(guesses[np.isfinite(guesses).all(axis=1)])
        loss = np.where(self._model.aliased(w, few.x, self.rows), 1e6, 1) * few.loss(w)
        return w[np.argsort(loss)[: np.isfinite(loss).sum()]]

    @lazy
    def _guesses(self) -> Array:
        count = GUESSES if len(self._model.linear) < self.size else 1
        return self._best_first(self._random_weights(count, np.random.default_rng(0)))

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

    def _varied(self, guesses: Array) -> Array:
        """The best guesses that differ from each other."""
        w = guesses[: 10 * STARTS]
        scale = np.abs(w[0]) + self._scales(w[:1])[0]
        return w[distinct(w, scale, 0.02, most=STARTS if self.size <= 10 else STARTS // 2)]

    def _descend(self, starts: Array, steps: int) -> Array:
        """The lowest ends, ranked, of descents on a sample of the rows."""
        few = self._some_rows(SEARCH_ROWS)
        w = few.variable_projection(starts, steps, self.rows)
        return w[multistart.ranking(few, w, self.loss_scale)[:12]]

    def find_optimum(self) -> Optimum:
        if self._linear:
            return self._linear.optimum
        few, rng = self._some_rows(SEARCH_ROWS), np.random.default_rng(1)
        starts = self._varied(self._guesses)
        w = self._descend(starts, 100)
        # A sum of several peaks or waves is rarely guessed whole, so guess again at part of the best fit.
        for _ in range(RESTARTS if 4 <= self.size - len(self._model.linear) <= 8 else 0):
            fresh = self._random_weights(GUESSES // 3, rng)
            kept = w[rng.integers(min(3, len(w)), size=len(fresh))]
            rescaled = kept * 10 ** rng.uniform(-0.7, 0.7, fresh.shape)
            guesses = np.choose(rng.integers(3, size=fresh.shape), [kept, rescaled, fresh])
            w = self._descend(np.vstack([w, self._best_first(np.vstack([guesses, w]))[: 8 * STARTS : 8]]), 30)
        rounds = [(few, 12, 60)]
        if self.rows > SEARCH_ROWS:
            rounds += [(self._some_rows(5000), 4, 40), (self._training, 1, 20)]
        for rows, most, steps in rounds:
            w = minimize(rows, w[:most], 4 * self._scales(w[:most]), steps)
            w = w[multistart.ranking(rows, w, self.loss_scale)]
        return multistart.conclude(self._training, w, self._scales(w), self.loss_scale, starts)

    @lazy
    def _focus(self) -> Array:
        return self._guesses[0] if self.optimum.weights is None else self.optimum.weights

    @lazy
    @np.errstate(all="ignore")
    def window(self) -> Window:
        reach = 1.5 * self._scales(self._focus[None])[0]
        return windows.window_round(self._focus, reach)

    @lazy
    @np.errstate(all="ignore")
    def default_start(self) -> Array:
        return windows.good_start(self._some_rows(SEARCH_ROWS), self.window, self._focus)
