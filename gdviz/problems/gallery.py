"""Well-known landscapes, each with a start and a rate that give a telling path."""

from dataclasses import dataclass

from gdviz.numerics.arrays import Window


@dataclass(frozen=True)
class Entry:
    title: str
    text: str
    start: tuple[float, ...]
    lr: float
    steps: int
    window: Window
    log_height: bool = False
    solver: str = "gd"


def _square(reach: float) -> Window:
    return ((-reach, reach), (-reach, reach))


TWO_WELLS = "(w0^2 - 1)^2 + 0.3w0 + w1^2"
ROSENBROCK = "(1 - x)^2 + 100(y - x^2)^2"
HIMMELBLAU = "(x^2 + y - 11)^2 + (x + y^2 - 7)^2"
BEALE = "(1.5 - x + x*y)^2 + (2.25 - x + x*y^2)^2 + (2.625 - x + x*y^3)^2"
RASTRIGIN = "20 + x^2 - 10cos(2pi*x) + y^2 - 10cos(2pi*y)"
GALLERY = {
    "parabola": Entry("A parabola", "5(w - 1)^2 + 3.5", (-3,), 0.02, 50, ((-4, 6),)),
    "tilted": Entry("A tilted bowl", "x1^2 + x1*x2 + 3x2^2", (3, 2), 0.1, 50, _square(4)),
    "sine": Entry("Saddles and no minimum", "x1*sin(x1*x2) + x2^2", (0.5, 2), 0.05, 100, _square(3)),
    "well": Entry("A well in a plain", "1 - exp(-w0^2 - w1^2)", (1.5, 1.2), 0.25, 100, _square(3.5)),
    "two_wells": Entry("Two wells", TWO_WELLS, (1.5, 1), 0.02, 200, ((-1.8, 1.8), (-1.5, 1.5))),
    "saddle": Entry("A saddle", "x^2 - y^2", (-1.8, 0.01), 0.1, 28, _square(2)),
    "valley": Entry("A narrow valley", "x^2 + 25y^2", (-4, 1), 0.036, 120, ((-5, 5), (-2, 2))),
    "rosenbrock": Entry(
        "Rosenbrock's banana", ROSENBROCK, (-1.2, 1), 0.001, 2000, ((-2, 2), (-1, 3)), True, solver="momentum"
    ),
    "himmelblau": Entry("Himmelblau's four minima", HIMMELBLAU, (-0.5, -0.5), 0.01, 100, _square(5), True),
    "beale": Entry("Beale's function", BEALE, (1, 1.5), 0.02, 1500, ((-4.5, 4.5), (-3, 3)), log_height=True),
    "rastrigin": Entry("Rastrigin's egg box", RASTRIGIN, (-2.4, 1.35), 0.001, 50, _square(3.2)),
}
