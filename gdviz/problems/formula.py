"""A loss typed as a formula."""

from functools import partial
from itertools import product

import numpy as np
import sympy

from gdviz import limits
from gdviz.errors import InputError
from gdviz.lazy import lazy
from gdviz.numerics import multistart, windows
from gdviz.numerics.arrays import Array, Window
from gdviz.numerics.chunks import chunked
from gdviz.numerics.critical_points import spread
from gdviz.numerics.global_search import GlobalSearch
from gdviz.numerics.objective import Optimum
from gdviz.numerics.quadratic import EPS, Quadratic
from gdviz.numerics.tolerances import DEFAULT_LENGTH, WINDOW_LENGTHS
from gdviz.problems.base import Problem
from gdviz.symbolic import proofs
from gdviz.symbolic.evaluator import Program, derivatives, second_derivatives
from gdviz.symbolic.functions import Call
from gdviz.symbolic.numpy_source import Source
from gdviz.symbolic.parser import Expression, read
from gdviz.symbolic.printing import Latex, labels
from gdviz.text import Notation


class Formula(Problem):
    """The loss in `text`. Its variables, in alphabetical order, are the weights."""

    has_source = True

    @np.errstate(all="ignore")
    def __init__(self, text: str) -> None:
        self.text = text
        self._typed = typed = read(text)
        self._variables = variables = typed.variables
        if not typed.value.free_symbols:
            raise InputError("The formula is a constant. Use a variable, as in x^2.")
        limits.require(
            len(variables), limits.TYPED_WEIGHTS, "variables in the formula", "Replace some with numbers."
        )
        self.variables_found = f"Variable{'s' if self.size > 1 else ''}: {', '.join(map(str, variables))}"
        gradient = derivatives([(typed.value, variable) for variable in variables])
        hessian, self._hessian_indices = second_derivatives(gradient, variables)
        self._loss, self._gradient, self._hessian = (
            Program(outputs, variables, typed.guards) for outputs in ([typed.value], gradient, hessian)
        )
        self._is_polynomial = proofs.degree(typed.value) < np.inf
        self.smooth = proofs.is_smooth(typed.value)
        self.is_quadratic = not typed.guards and _is_quadratic(typed.value, hessian)
        self.is_quadratic &= bool(np.isfinite(self.hessian(np.zeros(self.size))).all())
        self.quadratic = self._find_quadratic() if self.is_quadratic else None
        self.convex = self.quadratic is not None or proofs.is_convex(typed)
        self._search = GlobalSearch(self, _anchors(typed), proofs.bounds(typed.value)[0], self.convex)
        if not len(self._search.points):
            raise InputError(
                "The formula has no finite real value anywhere tried. Check its roots and logarithms."
            )

    @property
    def size(self) -> int:
        return len(self._variables)

    @property
    def cost(self) -> int:
        return self.size + len(self._gradient.steps)

    @property
    def calls(self) -> int:
        return super().calls + self.cost

    def loss(self, w: Array) -> Array:
        return chunked(lambda points: _columns(self._loss, points)[:, 0], w)

    def gradient(self, w: Array) -> Array:
        return chunked(partial(self._derivative, self._gradient), w)

    def hessian(self, w: Array) -> Array:
        hessian, (i, j) = np.zeros((*np.shape(w), self.size)), self._hessian_indices
        hessian[..., i, j] = hessian[..., j, i] = chunked(partial(self._derivative, self._hessian), w)
        return hessian

    def _derivative(self, program: Program, points: Array) -> Array:
        result = _columns(program, points)
        if not self._is_polynomial and np.isnan(result).any():  # in a polynomial, that is only overflow
            again = np.isnan(result).any(axis=1) & np.isfinite(self.loss(points))
            if again.any():
                result[again] = _columns(program, points[again], absorb=True)
        return result

    def names(self, notation: Notation) -> list[str]:
        return list(labels(self._variables, notation).values())

    def latex(self, notation: Notation) -> list[str]:
        """The loss, then each partial derivative."""
        printer = Latex(labels(self._variables, notation))
        return printer.equations(notation.E, self._typed.value, self._variables)

    def source(self) -> tuple[list[str], list[str]]:
        weights = {variable: sympy.Symbol(f"w[{index}]") for index, variable in enumerate(self._variables)}
        partials = [Source().doprint(self._typed.value.diff(u).xreplace(weights)) for u in weights]
        return [], ["return np.array([", *(f"    {line}," for line in partials), "])"]

    def _find_quadratic(self) -> Quadratic | None:
        """The geometry of a quadratic, or None if it is unbounded below."""
        centre = np.zeros(self.size)
        hessian, gradient = self.hessian(centre), self.gradient(centre)
        units = np.where(hessian.diagonal() > 0, np.sqrt(hessian.diagonal()), 1)
        values, vectors = np.linalg.eigh(hessian / units / units[:, None])
        positive = values > 16 * EPS * np.abs(values).max()
        null = vectors[:, ~positive] / units[:, None]
        unbounded = (np.abs(gradient @ null) > 64 * EPS * np.abs(gradient) @ np.abs(null)).any()
        if not positive.any() or unbounded or hessian[hessian.diagonal() <= 0].any() or values[0] < -32 * EPS:
            return None
        axes, roots, flat = vectors[:, positive], np.sqrt(values[positive]), np.linalg.qr(null)[0]
        inverse = axes / roots / units[:, None]
        for _ in range(3):
            centre = centre - inverse @ (inverse.T @ self.gradient(centre))
            centre -= flat @ (flat.T @ centre)
        if not np.isfinite(self.loss(centre)):
            raise InputError("The formula's minimum is too far out to compute with. Use milder numbers.")
        centre = multistart.round_off(self, centre, np.full(self.size, 1e-3))
        return Quadratic((axes * roots).T * units, centre, float(self.loss(centre)), flat)

    def find_optimum(self) -> Optimum:
        if not self.is_quadratic:
            return self._search.find_optimum()
        if not self.quadratic:
            return Optimum("none", note="The loss falls without bound, so no point is lowest.", proved=True)
        best, lowest, free = self.quadratic.minimum, self.quadratic.min_value, self.null_space.shape[1]
        if free:
            note = f"A whole {'line' if free == 1 else 'subspace'} of points shares the lowest loss."
            return Optimum("many", best, lowest, note, proved=True)
        return Optimum("unique", best, lowest, proved=True)

    @lazy
    def _focus(self) -> Array:
        return self.quadratic.minimum if self.quadratic else self._search.focus(self.optimum.weights)

    @lazy
    @np.errstate(all="ignore")
    def window(self) -> Window:
        if self.is_quadratic:
            lengths = np.maximum(DEFAULT_LENGTH, 1e-9 * np.abs(self._focus))
            return windows.window_round(self._focus, WINDOW_LENGTHS * lengths)
        return windows.frame(self, self._focus)

    @lazy
    @np.errstate(all="ignore")
    def default_start(self) -> Array:
        return windows.good_start(self, self.window, self._focus)

    @lazy
    @np.errstate(all="ignore")
    def loss_scale(self) -> float:
        """How far the loss typically is from its value at the focus, within the window."""
        rises = np.abs(self.loss(spread(self.window, 1024)) - self.loss(self._focus))
        rises = rises[np.isfinite(rises) & (rises > 0)]
        return float(np.median(rises)) if len(rises) else np.inf


def _anchors(typed: Expression) -> Array:
    """The origin, and where the linear parts vanish: x − 1000 hints that something happens at 1000."""
    sums = Program([part for part in sympy.preorder_traversal(typed.value) if part.is_Add], typed.variables)
    places = []
    for axis in np.eye(len(typed.variables)):
        at_zero, at_one, at_two = _columns(sums, np.outer([0, 1, 2], axis))
        roots = at_zero / (at_zero - at_one)
        straight = np.isclose(at_two - at_one, at_one - at_zero, rtol=1e-3, atol=0) & np.isfinite(roots)
        places.append(list(dict.fromkeys([0.0, *roots[straight]]))[:6])
    if len(places) > 2:  # all combinations would be too many
        return np.unique([[roots[min(k, len(roots) - 1)] for roots in places] for k in range(6)], axis=0)
    return np.array(list(product(*places)))


def _columns(program: Program, points: Array, absorb: bool = False) -> Array:
    if len(points) == 1:  # a lone run is quicker on numbers than on arrays of one number
        return np.array([program(*points[0], absorb=absorb)], dtype=float)
    return program.stacked(np.ascontiguousarray(points.T), points.shape[:1], absorb)


def _is_quadratic(loss: sympy.Expr, hessian: list[sympy.Expr]) -> bool:
    """Higher powers may cancel, as in (x + 1)³ − x³, so short polynomials are multiplied out."""
    constants = {part: sympy.Dummy() for part in loss.atoms(Call) if not part.free_symbols}
    entries = [entry.xreplace(constants) for entry in hessian]
    if proofs.degree(loss) <= 8 and len(constants) <= 2:
        entries = [sympy.expand(entry) for entry in entries]
    return proofs.degree(loss) < np.inf and not any(
        entry.free_symbols & loss.free_symbols for entry in entries
    )
