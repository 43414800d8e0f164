"""Huber's loss (1964), as PyTorch's HuberLoss: squared near zero, and linear further out."""

import numpy as np
from pydantic import Field

from gdviz.frozen import Number
from gdviz.losses.base import Loss
from gdviz.numerics.arrays import Array
from gdviz.text import rounded


class Huber(Loss):
    name, title = "huber", "Huber"
    formula, latex = "mean Huber(r)", r"\frac{1}{n}\sum \operatorname{Huber}_\delta(r)"
    convex = smooth = bounded_slope = True
    max_curvature = 1.0
    slope_symbol, slope_formula = "c", "r clipped to ±δ"

    delta: Number = Field(
        1.0, ge=1e-60, le=1e60, title="Huber's δ", description="Larger residuals count linearly, not squared."
    )

    def value(self, u: Array) -> Array:
        clipped = self.slope(u)
        return clipped * (u - clipped / 2)

    def slope(self, u: Array) -> Array:
        return np.clip(u, -self.delta, self.delta)

    def curvature(self, u: Array) -> Array:
        return (np.abs(u) <= self.delta).astype(float)

    def against_outliers(self, spread: float) -> dict[str, float]:
        """Huber's own choice keeps 95% of the efficiency of least squares on normal noise."""
        return {"delta": rounded(1.345 * spread)}

    def source(self) -> str:
        return f"np.clip(score - y, -{self.delta}, {self.delta})"
