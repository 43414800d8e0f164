"""A classifier's loss on one feature, at a cost that does not grow with the rows.

Within a class, a row's loss is a smooth function of its x alone. So a few weighted rows, the nodes of a Gauss
rule, give the same sum up to rounding. A steeper slope needs more nodes, and the steepest needs all rows.
"""

import numpy as np

from gdviz.losses.base import Loss
from gdviz.losses.rows import RowLoss, Rows, Term
from gdviz.numerics.arrays import Array
from gdviz.numerics.quadrature import gauss_rule, widest_span

RULE_SIZES = (32, 64, 128, 256)  # nodes for each class
ROWS_PER_NODE = 6  # with fewer, a rule saves nothing


class OneFeatureLoss(RowLoss):
    """The feature is the design's last column, and the only other one is the intercept's."""

    def __init__(self, criterion: Loss, design: Array, y: Array, ridge: Array | None = None) -> None:
        super().__init__(criterion, design, y, ridge)
        self.criterion, self.width = criterion, design.shape[1]
        self.classes = {label: design[y == label, -1] for label in np.unique(y)}
        sizes = [size for size in RULE_SIZES if size * ROWS_PER_NODE <= len(y)]
        span = max(np.ptp(x) for x in self.classes.values())
        # The steepest slope that each rule is exact for.
        widest = np.array([widest_span(size, criterion.analytic_within) for size in sizes])
        self.steepest = widest / (span or 1)
        self.rules = {len(sizes): self.rows}  # by their index in RULE_SIZES; each is made when first needed

    @staticmethod
    def suits(criterion: Loss, rows: int) -> bool:
        return (
            criterion.classifies and criterion.analytic_within > 0 and rows >= RULE_SIZES[0] * ROWS_PER_NODE
        )

    def _summed(self, term: Term, w: Array, width: int = 1) -> Array:
        """Each point has the rule that its own slope needs, so a run is the same alone as in a sweep."""
        indices = self.steepest.searchsorted(np.abs(w[..., -1]))
        first, *others = set(indices.ravel().tolist()) or {0}
        if not others:
            return self._rule(first).summed(term, w, width)
        sums = self._rule(first).summed(term, w[indices == first], width)
        result = np.empty((*indices.shape, *sums.shape[1:]))
        result[indices == first] = sums
        for index in others:
            result[indices == index] = self._rule(index).summed(term, w[indices == index], width)
        return result

    def _rule(self, index: int) -> Rows:
        if index not in self.rules:
            nodes, counts = zip(
                *(gauss_rule(x, RULE_SIZES[index]) for x in self.classes.values()), strict=True
            )
            y = np.repeat(list(self.classes), list(map(len, nodes)))
            design = np.ones((len(y), self.width))
            design[:, -1] = np.concatenate(nodes)
            self.rules[index] = Rows(self.criterion, design, y, np.concatenate(counts))
        return self.rules[index]
