"""The learning-rate slider: where each rate lies on it, and the bands that colour it."""

from itertools import groupby
from typing import Any

import numpy as np

from gdviz.diagnosis.rates import rate_grid
from gdviz.engine.settings import Settings
from gdviz.numerics.arrays import Array
from gdviz.problems.base import Problem
from gdviz.solvers.theory import Stability
from gdviz.text import number

GRID_SIZE = 256
FUTURE_SHARE = 0.4  # of the rates, for the runs that are made again at every pause
NEAR_THE_LIMIT = (0.4, 1.25)  # these multiples of the limit bound the stretch that is magnified
MAGNIFIED = 4.5
NO_COLOURS = "no colours: trying every rate would take too long"

# The short name and the tone of each verdict. Any other is written out, as a warning.
OUTCOMES = {
    "converged": ("converges", "good"),
    "converging": ("slow", "slow"),
    "undecided": ("undecided", "slow"),
    "plateau": ("plateau", "slow"),
    "no_optimum": ("keeps falling", "slow"),
    "noise_floor": ("hovers", "wary"),
    "cycling": ("cycles", "wary"),
    "diverging": ("diverges", "bad"),
}


def outcome(verdict: str, rate: float, known: Stability) -> tuple[str, str]:
    """A word or two for how a run ended, and its tone."""
    if verdict in ("converged", "converging") and rate > (known.smooth_below or np.inf):
        return "zig-zag", "wary"
    return OUTCOMES.get(verdict, (verdict.replace("_", " "), "wary"))


def _slider(
    rates: Array, focus: float | None, bands: list[dict[str, Any]], known: Stability
) -> dict[str, Any]:
    """The scale is logarithmic, and linear in the logarithm between its knots."""
    inner = np.clip(np.multiply(NEAR_THE_LIMIT, focus or 0), rates[0], rates[-1])
    knots = np.log([rates[0], *inner, rates[-1]])
    lengths = np.cumsum([0, *np.diff(knots) * [1, MAGNIFIED, 1]])
    return {
        "rates": rates.tolist(),
        "knots": {"logRates": knots.tolist(), "shares": (lengths / lengths[-1]).tolist()},
        "bands": bands,
        "limit": known.limit and {"at": known.limit, "label": f"limit {number(known.limit)}"},
    }


def before_runs(problem: Problem, settings: Settings, known: Stability) -> dict[str, Any]:
    """What theory alone can say, for use until the runs are ready, or where they would cost too much."""
    rates = rate_grid(problem, settings, known, GRID_SIZE)
    bands = []
    if known.limit:
        above = "spikes" if known.mean_square else "diverges"
        bands = [
            {"to": known.limit, "name": "stable", "tone": "slow"},
            {"to": float(rates[-1]), "name": above, "tone": "bad"},
        ]
    return _slider(rates, known.limit, bands, known) | {"withoutRuns": None if bands else NO_COLOURS}


def from_runs(rates: Array, verdicts: list[str], known: Stability) -> dict[str, Any]:
    """Coloured by the verdict of a real run at each rate."""
    outcomes = [outcome(verdict, rate, known) for verdict, rate in zip(verdicts, rates, strict=True)]
    edges = [*np.sqrt(rates[:-1]) * np.sqrt(rates[1:]), rates[-1]]
    bands = []
    for (name, tone), alike in groupby(zip(outcomes, edges, strict=True), key=lambda pair: pair[0]):
        bands.append({"to": float(list(alike)[-1][1]), "name": name, "tone": tone})
    first_to_diverge = next(
        (rate for rate, (_, tone) in zip(rates, outcomes, strict=True) if tone == "bad"), None
    )
    return _slider(rates, known.limit or first_to_diverge, bands, known)
