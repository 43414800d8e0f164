"""A loss typed as a formula in one or two variables."""

from functools import partial
from itertools import product

import numpy as np
import sympy

from gdviz.errors import InputError
from gdviz.lazy import lazy
from gdviz.problems import survey
from gdviz.problems.base import Array, Optimum, Problem, Window
from gdviz.problems.bowl import EPS, Bowl
from gdviz.problems.chunks import chunked
from gdviz.problems.expression import read
from gdviz.problems.functions import Call
from gdviz.problems.program import Program, derivatives
from gdviz.problems.search import distinct, grid, landmarks, shapes, sink, stationary
from gdviz.problems.typeset import Line, MathML, labels
from gdviz.text import Notation, listing

PLAIN_REACH = 4.0  # half the window of a landscape that has no length of its own, such as x²


class Formula(Problem):
    def __init__(self, text: str) -> None:
        self.text = text
        self._typed = read(text)
        self._variables = variables = self._typed.variables
        if not self._typed.value.free_symbols:
            raise InputError(
                "The formula is a constant, so there is nothing to descend. Use a variable, as in x^2."
            )
        if len(variables) > 2:
            raise InputError(
                f"The formula has {len(variables)} variables, {listing(map(str, variables))}, and only one or two "
                "can be drawn. Replace the others with numbers."
            )
        self._slopes = derivatives([(self._typed.value, variable) for variable in variables])
        upper = derivatives([(slope, u) for row, slope in enumerate(self._slopes) for u in variables[row:]])
        bends = upper if len(upper) == 1 else [upper[0], upper[1], upper[1], upper[2]]
        self._loss, self._gradient, self._hessian = (
            Program(outputs, variables, self._typed.guards)
            for outputs in ([self._typed.value], self._slopes, bends)
        )
        with np.errstate(all="ignore"):
            self.quadratic = not self._typed.guards and _is_quadratic(self._typed.value, upper)
            self.quadratic &= bool(np.isfinite(self.hessian(np.zeros(self.size))).all())
            self.bowl = self._find_bowl() if self.quadratic else None
            self.convex = self.bowl is not None
            if not len(self._samples[0]):
                raise InputError(
                    "The formula has no finite real value anywhere tried. Check its roots and logarithms."
                )

    @property
    def size(self) -> int:
        return len(self._variables)

    @property
    def cost(self) -> int:
        return self.size + len(self._gradient.steps)

    def loss(self, w: Array) -> Array:
        return chunked(lambda points: _columns(self._loss, points)[:, 0], w)

    def gradient(self, w: Array) -> Array:
        return chunked(partial(self._derivative, self._gradient), w)

    def hessian(self, w: Array) -> Array:
        return chunked(partial(self._derivative, self._hessian), w).reshape(*np.shape(w), self.size)

    def _derivative(self, program: Program, points: Array) -> Array:
        result = _columns(program, points)
        if (undefined := np.isnan(result)).any():
            again = undefined.any(axis=1) & np.isfinite(self.loss(points))
            if again.any():
                result[again] = _columns(program, points[again], absorb=True)
        return result

    def names(self, notation: Notation) -> list[str]:
        return list(labels(self._variables, notation).values())

    def loss_formula(self, notation: Notation) -> str:
        return f"{notation.E} = {Line(labels(self._variables, notation)).write(self._typed.value)}"

    def mathml(self, notation: Notation) -> list[str]:
        """The loss, then each partial derivative."""
        pen = MathML(labels(self._variables, notation))
        return pen.equations(
            notation.E, self._typed.value, dict(zip(self._variables, self._slopes, strict=True))
        )

    def _find_bowl(self) -> Bowl | None:
        """The geometry of a quadratic, unless it bends or slopes downwards for ever."""
        centre = np.zeros(self.size)
        hessian, tilt = self.hessian(centre), self.gradient(centre)
        units = np.where(hessian.diagonal() > 0, np.sqrt(hessian.diagonal()), 1)
        values, vectors = np.linalg.eigh(hessian / units / units[:, None])
        bent = values > 16 * EPS * np.abs(values).max()
        level = vectors[:, ~bent] / units[:, None]
        slopes_away = (np.abs(tilt @ level) > 64 * EPS * np.abs(tilt) @ np.abs(level)).any()
        if not bent.any() or slopes_away or hessian[hessian.diagonal() <= 0].any() or values[0] < -32 * EPS:
            return None
        inverse, flat = vectors[:, bent] / np.sqrt(values[bent]) / units[:, None], np.linalg.qr(level)[0]
        for _ in range(3):
            centre = centre - inverse @ (inverse.T @ self.gradient(centre))
            centre -= flat @ (flat.T @ centre)
        if not np.isfinite(self.loss(centre)):
            raise InputError("The formula's minimum is too far out to compute with. Use milder numbers.")
        centre = survey.tidied(self, centre, np.full(self.size, 1e-3))
        return Bowl(
            (vectors[:, bent] * np.sqrt(values[bent])).T * units, centre, float(self.loss(centre)), flat
        )

    @lazy
    def _anchors(self) -> Array:
        """The origin, and where the formula's linear parts vanish: x − 1000 hints that something happens at 1000."""
        roots: list[list[float]] = [[0.0] for _ in self._variables]
        sums = [part for part in sympy.preorder_traversal(self._typed.value) if part.is_Add]
        parts = Program(sums, self._variables)
        for axis, known in enumerate(roots):
            for at_zero, at_one, at_two in zip(
                *(parts(*(t * np.eye(self.size)[axis])) for t in (0, 1, 2)), strict=True
            ):
                root = at_zero / (at_zero - at_one)
                if np.isclose(at_two - at_one, at_one - at_zero, rtol=1e-3, atol=0) and np.isfinite(root):
                    known.append(float(root) + 0.0)
        return np.array(list(product(*(list(dict.fromkeys(known))[:6] for known in roots))))

    @lazy
    def _samples(self) -> tuple[Array, Array]:
        """Points of the domain at every distance from the anchors, and the scale of each."""
        rng, count = np.random.default_rng(0), 6000
        decades = rng.normal(0.3, 1, (count, 1)) * rng.choice([0.5, 4], (count, 1))
        scales = 10 ** (decades + rng.normal(size=(count, self.size)) * rng.choice([0, 0, 2], (count, 1)))
        points = np.resize(self._anchors, scales.shape) + scales * rng.uniform(-1, 1, scales.shape)
        inside = np.isfinite(self.loss(points))
        return points[inside], scales[inside]

    def _scale_at(self, w: Array, fallback: Array) -> Array:
        """The width of the landscape's features round w."""
        lengths = survey.own_lengths(self, w)
        shared = fallback if np.isnan(lengths).all() else np.nanmax(lengths)
        return np.maximum(np.where(np.isnan(lengths), shared, lengths), 1e-9 * np.abs(w))

    def _descend(self, points: Array, scales: Array) -> tuple[Array, Array, float]:
        """Where the points end, ranked; the scales there; and the difference in loss that counts as a tie."""
        ends = sink(self, points, scales, steps=70)
        scales = np.maximum(scales, 1e-3 * np.abs(ends))
        ends, scales = survey.ranked(self, ends, scales, 0)
        rises = np.abs(
            self.loss(ends[:40, None] + np.eye(self.size) * 1e-6 * scales[:40, None]) - self.loss(ends[0])
        )
        tie = float(np.median(np.nan_to_num(rises[0], posinf=0))) * 1e-3
        ends, scales = survey.ranked(self, ends, scales, tie)
        few = np.union1d(
            distinct(ends, scales[0], 1e-3, most=16),
            [np.nanargmin(np.abs(self.loss(ends) - self.loss(ends[0])))],
        )
        scales = np.array([self._scale_at(ends[at], np.maximum(np.abs(ends[at]), 1)) for at in few])
        return *survey.ranked(self, sink(self, ends[few], scales), scales, tie), tie

    def find_optimum(self) -> Optimum:
        if self.bowl and self.bowl.flat.size:
            return Optimum(
                "many", self.bowl.centre, self.bowl.floor, "A whole line of points shares the lowest loss."
            )
        if self.bowl:
            return Optimum("unique", self.bowl.centre, self.bowl.floor)
        if self.quadratic:
            return Optimum(
                "none", note="The loss falls without bound in some direction, so no point is lowest."
            )
        points, scales = self._samples
        chosen = np.union1d(np.argsort(self.loss(points))[:60], np.arange(min(100, len(points))))
        points, scales = points[chosen], scales[chosen]
        # A best minimum that is beaten further out, again and again, is not the best: x·cos(x) has no lowest point.
        for _ in range(4):
            ends, scales, tie = self._descend(points, scales)
            best = survey.best_minimum(self, ends, scales, tie)
            if best is None:
                return survey.without_minimum(self, ends[0], scales[0])
            w, scale = best
            rng = np.random.default_rng(0)
            reach = (np.abs(w) + scale) * 10 ** rng.uniform(-1, 3, (4000, self.size))
            points = w + reach * rng.uniform(-1, 1, reach.shape)
            loss, floor = self.loss(points), self.loss(w)
            lower = np.flatnonzero(np.isfinite(loss) & (loss < floor - tie - 1e-9 * abs(floor)))
            if not len(lower):
                return survey.found(self, w, scale)
            lower = lower[np.argsort(loss[lower])[:20]]
            points, scales = points[lower], np.tile(scale, (len(lower), 1))
        return survey.ENDLESS

    @lazy
    def _focus(self) -> Array:
        """The point that the picture is built round: the optimum, a stationary point, or a plain point of the domain."""
        if self.optimum.weights is not None:
            return self.optimum.weights
        points, scales = self._samples
        plain = np.argsort(np.abs(np.log(scales)).max(axis=1))
        points = np.concatenate([self._anchors, points[:100], points[plain[:1]]])
        scales = np.concatenate([np.ones_like(self._anchors), scales[:100], scales[plain[:1]]])
        ends = stationary(self, points, 30 * scales)
        still = np.flatnonzero(np.isin(shapes(self, ends, scales), ["minimum", "saddle", "maximum"]))
        if len(still):
            nearest = still[np.abs(ends[still]).sum(axis=1).argmin()]
            return survey.tidied(self, ends[nearest], scales[nearest])
        anchors = self._anchors[::-1]
        usable = np.isfinite(self.loss(anchors) + self.gradient(anchors).sum(axis=1))
        if usable.any():
            return anchors[usable.argmax()]
        return self._samples[0][
            plain[:50][
                np.abs(self.gradient(self._samples[0][plain[:50]]))
                .sum(axis=1)
                .argsort()[len(plain[:50]) // 2]
            ]
        ]

    @lazy
    @np.errstate(all="ignore")
    def window(self) -> Window:
        focus, plain = self._focus, np.full(self.size, PLAIN_REACH / 2.5)
        reach = 2.5 * (
            np.maximum(plain, 1e-9 * np.abs(focus)) if self.quadratic else self._scale_at(focus, plain)
        )
        if self.quadratic:
            return survey.window_of(focus - reach, focus + reach)
        marks = [
            mark.weights for mark in landmarks(self, survey.window_of(focus - 5 * reach, focus + 5 * reach))
        ]
        near = np.array([focus, *sorted(marks, key=lambda w: np.linalg.norm((w - focus) / reach))[:9]])
        low, high = near.min(axis=0), near.max(axis=0)
        half = np.maximum(0.8 * (high - low), reach)
        if half.max() < 4 * half.min():
            half[:] = half.max()  # only with equal scales is the gradient at right angles to the contours
        return survey.inside_domain(self, survey.window_of((low + high) / 2 - half, (low + high) / 2 + half))

    @lazy
    @np.errstate(all="ignore")
    def default_start(self) -> Array:  # type: ignore[override]
        return survey.good_start(self, self.window, self._focus)

    @lazy
    @np.errstate(all="ignore")
    def relief(self) -> float:  # type: ignore[override]
        """How far the loss typically is from its value at the focus, within the window."""
        rises = np.abs(self.loss(grid(self.window, 32)) - self.loss(self._focus))
        rises = rises[np.isfinite(rises) & (rises > 0)]
        return float(np.median(rises)) if len(rises) else np.inf


def _columns(program: Program, points: Array, absorb: bool = False) -> Array:
    outputs = program(*np.ascontiguousarray(points.T), absorb=absorb)
    result = np.empty((len(points), len(outputs)))
    for column, output in enumerate(outputs):
        result[:, column] = output
    return result


def _is_quadratic(loss: sympy.Expr, second_derivatives: list[sympy.Expr]) -> bool:
    """Higher powers may cancel, as in (x + 1)³ − x³, so short polynomials are multiplied out."""
    constants = {part: sympy.Dummy() for part in loss.atoms(Call) if not part.free_symbols}
    bends = [bend.xreplace(constants) for bend in second_derivatives]
    if _degree(loss) <= 8 and len(constants) <= 2:
        bends = [sympy.expand(bend) for bend in bends]
    return _degree(loss) < np.inf and not any(bend.free_symbols & loss.free_symbols for bend in bends)


def _degree(node: sympy.Expr) -> float:
    """An upper bound; infinite for anything but a polynomial."""
    if not node.free_symbols or node.is_Symbol:
        return len(node.free_symbols)
    if node.is_Pow and node.exp > 0:
        return _degree(node.base) * int(node.exp)
    if node.is_Add or node.is_Mul:
        return max(map(_degree, node.args)) if node.is_Add else sum(map(_degree, node.args))
    return np.inf
