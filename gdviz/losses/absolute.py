"""The mean absolute error, as PyTorch's L1Loss. The slope at the kink is 0."""

import numpy as np

from gdviz.losses.base import Loss
from gdviz.numerics.arrays import Array


class Absolute(Loss):
    name, title = "mae", "Absolute error"
    formula, latex = "mean |r|", r"\frac{1}{n}\sum \lvert r \rvert"
    convex = bounded_slope = is_absolute = True
    slope_formula = "the sign of r"

    def value(self, u: Array) -> Array:
        return np.abs(u)

    def slope(self, u: Array) -> Array:
        return np.sign(u)

    def curvature(self, u: Array) -> Array:
        return np.zeros_like(u)

    def source(self) -> str:
        return "np.sign(score - y)"
