"""Schedules: the factor on the learning rate at step t, counted from 0.

An exported script holds a copy of the function's source, so it may use only its arguments and NumPy.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np


def constant(t: np.ndarray, period: int, steps: int) -> np.ndarray:
    return np.ones_like(t)


def step(t: np.ndarray, period: int, steps: int) -> np.ndarray:
    return 0.5 ** (t // period)


def inverse(t: np.ndarray, period: int, steps: int) -> np.ndarray:
    return 1 / (1 + t / period)


def cosine(t: np.ndarray, period: int, steps: int) -> np.ndarray:
    return (1 + np.cos(np.pi * t / max(steps, 1))) / 2


def warmup(t: np.ndarray, period: int, steps: int) -> np.ndarray:
    return np.minimum(1, (t + 1) / period)


def warmup_cosine(t: np.ndarray, period: int, steps: int) -> np.ndarray:
    falling = (1 + np.cos(np.pi * (t - period) / max(steps - period, 1))) / 2
    return np.where(t < period, (t + 1) / period, falling)


def growing(t: np.ndarray, period: int, steps: int) -> np.ndarray:
    return 2.0 ** np.minimum(t / period, 1000)


@dataclass(frozen=True)
class Schedule:
    title: str
    factor: Callable[..., Any]
    has_period: bool = True
    decays: bool = False  # the rate goes to zero
    grows: bool = False  # without bound
    runs_out: bool = False  # the sum of all its rates is finite, so the run can only go so far
    spans_the_run: bool = False  # another number of steps gives other rates


SCHEDULES = {
    "constant": Schedule("Constant", constant, has_period=False),
    "step": Schedule("Halve every period", step, decays=True, runs_out=True),
    "inverse": Schedule("1 / (1 + t/period)", inverse, decays=True),
    "cosine": Schedule(
        "Cosine, down to 0", cosine, has_period=False, decays=True, runs_out=True, spans_the_run=True
    ),
    "warmup": Schedule("Warm up for a period", warmup),
    "warmup_cosine": Schedule(
        "Warm up, then cosine", warmup_cosine, decays=True, runs_out=True, spans_the_run=True
    ),
    "growing": Schedule("Double every period", growing, grows=True),
}
