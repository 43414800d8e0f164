"""Squared error, with each of the constants that courses put before the residual sum of squares."""

import numpy as np

from gdviz.losses.base import Loss
from gdviz.numerics.arrays import Array


class Squared(Loss):
    convex = smooth = is_quadratic = True
    max_curvature = 1.0
    slope_symbol, slope_formula = "r", ""

    def value(self, u: Array) -> Array:
        return u * u / 2

    def slope(self, u: Array) -> Array:
        return u

    def curvature(self, u: Array) -> Array:
        return np.ones_like(u)

    def source(self) -> str:
        return "score - y"


class SumOfSquares(Squared):
    name, constant, mean = "sse", 2.0, False
    title = formula = "RSS"
    latex = r"\mathrm{RSS}"


class HalfSumOfSquares(Squared):
    name, mean = "half_sse", False
    title = formula = "RSS / 2"
    latex = r"\frac{\mathrm{RSS}}{2}"


class MeanSquare(Squared):
    name, constant = "mse", 2.0
    title = formula = "RSS / n"
    latex = r"\frac{\mathrm{RSS}}{n}"


class HalfMeanSquare(Squared):
    name = "half_mse"
    title = formula = "RSS / 2n"
    latex = r"\frac{\mathrm{RSS}}{2n}"


class QuarterMeanSquare(Squared):
    name, constant = "quarter_mse", 0.5
    title = formula = "RSS / 4n"
    latex = r"\frac{\mathrm{RSS}}{4n}"
